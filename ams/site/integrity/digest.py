"""The digest of what a page shows. assets/check.js works out the same one from the page in a browser.

It covers, in order, the text inside `.ams-page` and every attribute that draws, links or hides something. It leaves
out the inside of elements marked `data-live`, which scripts fill in. It shows damage: it is no signature.
"""

import re
from hashlib import sha256

from selectolax.lexbor import LexborHTMLParser, LexborNode

BLANK = 'data-digest=""'
ATTRIBUTES = (
    *("href", "src", "download", "alt", "hidden", "style", "data-label", "data-sha256", "data-file", "data-facts"),
    *("data-kind", "data-target", "data-about", "data-origin", "data-tree", "data-contact", "data-repository"),
    *("x", "y", "x1", "x2", "y1", "y2", "cx", "cy", "d", "points", "viewBox"),
)
_WITH_ATTRIBUTES = ",".join(f"[{name}]" for name in ATTRIBUTES)
_APART = "\x1f"
_AROUND_PIECES, _BLANK_LINES = re.compile(f"[ \n]*{_APART}[ \n{_APART}]*"), re.compile(r"\n[ \n]*\n")
_CLAIMED = re.compile(r'data-digest="([0-9a-f]{64})"')


def with_digest(html: str) -> str:
    return html.replace(BLANK, f'data-digest="{digest_of(html)}"', 1)


def claimed_digest(html: str) -> str | None:
    return found[1] if (found := _CLAIMED.search(html)) else None


def digest_of(html: str) -> str:
    return sha256(_APART.join(pieces_of(html)).encode(errors="replace")).hexdigest()


def pieces_of(html: str, *, with_live: bool = False) -> list[str]:
    """The texts and attributes that the digest covers. There are none if the page has no generated part."""
    parts = LexborHTMLParser(html).css(".ams-page")
    return "\n".join(_shown(part, with_live) for part in parts).split(_APART) if parts else []


def _shown(part: LexborNode, with_live: bool) -> str:
    for live in () if with_live else reversed(part.css("[data-live]")):
        for child in list(live.iter(include_text=True)):
            child.decompose()
    # Site builders add and drop white space between tags, and blank lines.
    text = _BLANK_LINES.sub("\n", _AROUND_PIECES.sub(_APART, f"{_APART}{part.text(separator=_APART)}{_APART}"))
    every = (node.attributes for node in part.css(f":is({_WITH_ATTRIBUTES})"))
    return text + _APART.join(f"{name}={given[name] or ''}" for given in every for name in ATTRIBUTES if name in given)
