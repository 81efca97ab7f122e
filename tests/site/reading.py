"""Read built pages as a browser with no JavaScript would."""

import re
from html.parser import HTMLParser
from urllib.parse import urldefrag


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.ids, self._pieces = [], [], [], []
        self.feed(html)
        self.exact = "".join(self._pieces)
        self.text = " ".join(self.exact.split())

    def handle_starttag(self, tag, attributes):
        named = dict(attributes)
        self.tags.append((tag, *sorted(named)))
        self.links += [named[name] for name in ("href", "src") if name in named]
        self.ids += [named["id"]] if "id" in named else []
        if tag in ("td", "th", "dd", "dt", "li", "br") or named.get("class") in ("value", "detail"):
            self._pieces.append(" ")

    def handle_data(self, data):
        self._pieces.append(data)


def page(site, *parts):
    return Page(site.joinpath(*(("generated", *parts) if parts else ()), "index.html").read_text("utf-8"))


def pages(site):
    found = [site / "index.html", *sorted((site / "generated").rglob("index.html"))]
    return {path.relative_to(site).as_posix(): Page(path.read_text("utf-8")) for path in found}


def broken_links(site):
    every, broken = pages(site), []
    for name, each in every.items():
        for link in each.links:
            if link.startswith(("https://", "data:")):
                continue
            address, anchor = urldefrag(link)
            target = ((site / name).parent / address).resolve() if address else site / name
            known = every.get(target.relative_to(site).as_posix())
            if not target.exists() or (anchor and known and anchor not in known.ids):
                broken.append((name, link))
    return broken


def one_of_each_kind(site):
    """The addresses of the generated pages, without those that have nothing which another lacks."""
    return [
        name
        for name in pages(site)
        if not re.search(r"/(idle|index~md|1\.0|u|flag-nothing)/|/(sealed|graded|t|g)/prereg", name)
    ]
