"""A generated page as a file for MkDocs: all front matter, which the theme prints.

The page is finished HTML. As the body of a Markdown file it would be parsed twice more, which took two fifths of a
build, and a publisher's Markdown extensions could change what it shows.
"""

import json
import re

# YAML takes some of these for line breaks and refuses others. Zensical would look for a link after a bracket.
_ESCAPED = re.compile("[\\[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_HTML = "\ngenerated: "


def page_source(title: str, head: str, html: str) -> bytes:
    texts = {"title": title, "head": head, "generated": html}
    lines = "".join(f"{name}: {json.dumps(text, ensure_ascii=False)}\n" for name, text in texts.items())
    escaped = _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", lines)
    return f"---\nhide: [navigation, toc]\nsearch: {{exclude: true}}\n{escaped}---\n".encode()


def html_in(source: str) -> str:
    """The page that a source holds."""
    return str(json.loads(source.partition(_HTML)[2].partition("\n")[0]))
