"""Registered text on a page: Markdown that runs nothing and fetches nothing, and two texts' difference."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from difflib import unified_diff
from functools import cache
from html.parser import HTMLParser
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from markupsafe import Markup, escape

from ams.site.environment import as_typed

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token
    from nh3 import Cleaner

MAX_COMPARED_LINES = 5_000
_TAGS = "a blockquote br code div em h3 h4 h5 h6 hr img li ol p pre s span strong table tbody td th thead tr ul"
_ATTRIBUTES = {
    "a": {"href", "download"},
    "img": {"src", "alt"},
    "ol": {"start"},
    "div": {"class", "tabindex"},
    "pre": {"tabindex"},
    "table": {"class"},
    "td": {"class"},
    "th": {"class"},
}


class Target(NamedTuple):
    """Where a link to another file of the same document leads."""

    address: str
    saved_as: str
    picture: bool


def render_markdown(text: str, name: str = "", files: Mapping[str, Target] | None = None) -> Markup:
    """Raw HTML shows as typed, so that nothing registered is hidden. Only a picture among `files` is loaded."""

    def find(link: str) -> Target | None:
        path = posixpath.join(posixpath.dirname(name), unquote(link.partition("#")[0]))
        return (files or {}).get(posixpath.normpath(path))

    html = _markdown().render(text, {"find": find, "links": []})
    return _Inert(_cleaner().clean(html)).markup


@cache
def _cleaner() -> "Cleaner":
    from nh3 import Cleaner

    def local_pictures(tag: str, attribute: str, value: str) -> str | None:
        return value if attribute != "src" or value.startswith("../") else None

    return Cleaner(
        tags=set(_TAGS.split()),
        attributes=_ATTRIBUTES | {"*": set()},
        attribute_filter=local_pictures,
        url_schemes={"https"},
        link_rel="nofollow noreferrer",
    )


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    markdown = MarkdownIt("commonmark", {"html": False, "maxNesting": 40, "inline_definitions": True})
    markdown.enable(["table", "strikethrough"])
    markdown.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False)
    for kind, rule in _RULES.items():
        markdown.add_render_rule(kind, lambda _, tokens, at, __, env, rule=rule: rule(tokens[at], env))
    return markdown


def _heading(token: "Token", env: dict[str, Any]) -> str:
    """The page's own headings are the first two levels."""
    env.setdefault("top", int(token.tag[1]))
    return f"<{'/' * (token.nesting < 0)}h{min(max(int(token.tag[1]) - env['top'], 0) + 3, 6)}>"


def _link_open(token: "Token", env: dict[str, Any]) -> str:
    link = str(token.attrs["href"])
    if link.startswith("https://"):
        opening, closing = f'<a href="{escape(link)}">', "</a>"
    elif target := env["find"](link):
        opening, closing = f'<a href="{escape(target.address)}" download="{escape(target.saved_as)}">', "</a>"
    else:
        opening, closing = "", "" if token.markup == "autolink" else f" ({escape(unquote(link))})"
    env["links"].append(closing)
    return opening


def _image(token: "Token", env: dict[str, Any]) -> str:
    link = str(token.attrs["src"])
    if (target := env["find"](link)) and target.picture:
        return f'<img src="{escape(target.address)}" alt="{escape(token.content or link)}">'
    return f"[Picture, not loaded: {escape(token.content)} ({escape(unquote(link)[:300])})]"


def _cell(token: "Token", env: dict[str, Any]) -> str:
    return f'<{token.tag} class="{escape(str(token.attrs.get("style", "")).removeprefix("text-align:"))}">'


def _block(text: str) -> str:
    return f'<pre tabindex="0"><span>{escape(text)}</span></pre>'


_RULES: dict[str, Callable[["Token", dict[str, Any]], str]] = {
    "heading_open": _heading,
    "heading_close": _heading,
    "link_open": _link_open,
    "link_close": lambda token, env: env["links"].pop(),
    "image": _image,
    # A footnote, or a note disguised as a link's definition, would otherwise vanish.
    "definition": lambda token, env: "<p>[{}]: {} {}</p>".format(
        *(escape(unquote(token.meta[part])) for part in ("label", "url", "title"))
    ),
    "table_open": lambda token, env: '<div class="ams-scroll" tabindex="0"><table class="ams-table">',
    "table_close": lambda token, env: "</table></div>",
    "th_open": _cell,
    "td_open": _cell,
    "fence": lambda token, env: _block(token.content),
    "code_block": lambda token, env: _block(token.content),
    "math_inline": lambda token, env: f"<code>${escape(token.content)}$</code>",
    "math_block": lambda token, env: _block(f"$${token.content}$$"),
}


class _Inert(HTMLParser):
    """Sanitised HTML, spelled so that the site's own Markdown and theme, which read it next, find no syntax in it."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self.feed(html)
        self.close()
        self.markup = Markup("".join(self._pieces))

    def handle_starttag(self, tag: str, attrs: Sequence[tuple[str, str | None]]) -> None:
        spelled = "".join(f' {name}="{as_typed(value or "")}"' for name, value in attrs)
        self._pieces.append(f"<{tag}{spelled}>")

    def handle_endtag(self, tag: str) -> None:
        self._pieces.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        self._pieces.append(as_typed(data))


def difference(old: str, new: str) -> list[tuple[str, str]]:
    """Lines of a unified diff, as (mark, text); the mark "@" parts two distant changes."""
    before, after = (text.replace("\r\n", "\n").split("\n") for text in (old, new))
    if max(len(before), len(after)) > MAX_COMPARED_LINES:  # Comparing takes quadratic time.
        return [*(("-", line) for line in before), *(("+", line) for line in after)]
    return [(line[0], line[1:]) for line in islice(unified_diff(before, after, lineterm="", n=2), 3, None)]
