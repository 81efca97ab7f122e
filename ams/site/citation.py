"""How to cite a preregistration: as a sentence, for BibTeX, and in the tags that reference managers read."""

import re
from dataclasses import dataclass
from datetime import UTC

from markupsafe import Markup

from ams.records.entry import Entry
from ams.records.kinds import Register
from ams.records.kinds.registrations import Cover
from ams.site.environment import as_typed

# BibTeX counts braces even after a backslash, so they are written as words.
_TEX = {ord(mark): f"\\{mark}" for mark in "#$%&_"} | {
    ord(mark): f"\\text{word}{{}}"
    for mark, word in {
        "\\": "backslash", "{": "braceleft", "}": "braceright", "~": "asciitilde", "^": "asciicircum",
        "<": "less", ">": "greater",
    }.items()
}  # fmt: skip


def _tex(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split()).translate(_TEX)


def _tex_name(name: str) -> str:
    """Braces keep BibTeX from splitting a name that it would take for two, or could not parse."""
    whole = re.search(r"\band\b", name, re.IGNORECASE) or name.count(",") > 1
    return f"{{{_tex(name)}}}" if whole else _tex(name)


@dataclass(frozen=True)
class Citation:
    """Of one version of a plan, and dated as that version is. `url` is empty if the site's address is not known."""

    cover: Cover
    rule: Entry[Register]
    version: int
    registry: str
    url: str

    @property
    def _day(self) -> str:
        return f"{self.rule.time.astimezone(UTC):%Y-%m-%d}"

    @property
    def _kind(self) -> str:
        return f"Preregistration{f', version {self.version}' * (self.version > 1)}"

    @property
    def _place(self) -> str:
        return f"{self.rule.origin}, entry {self.rule.index} ({self.rule.id[:16]})"

    @property
    def text(self) -> str:
        *others, last = [author.name for author in self.cover.authors] or [self.registry]
        between = "; " if any("," in name for name in (*others, last)) else ", "
        names = f"{between.join(others)} and {last}" if others else last
        return f"{names} ({self._day}). {self.cover.title} [{self._kind}]. {self._place}. {self.url}".rstrip()

    @property
    def bibtex(self) -> str:
        names = " and ".join(_tex_name(author.name) for author in self.cover.authors)
        fields = {
            "author": names or f"{{{_tex(self.registry)}}}",
            "title": f"{{{_tex(self.cover.title)}}}",
            "year": self._day[:4],
            "date": self._day,
            "howpublished": _tex(f"{self._kind}, {self._place}"),
            "url": self.url,
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@misc{{{self.rule.body.study}-{self.rule.id[:8]},\n{lines}}}\n"

    @property
    def tags(self) -> Markup:
        pairs = [("title", self.cover.title)]
        for author in self.cover.authors:
            orcid = author.orcid and f"https://orcid.org/{author.orcid}"
            pairs += [("author", author.name), ("author_institution", author.affiliation), ("author_orcid", orcid)]
        pairs += [
            ("publication_date", self._day.replace("-", "/")),
            ("technical_report_institution", self.registry),
            ("technical_report_number", f"{self._kind}, entry {self.rule.index}"),
            ("abstract", self.cover.abstract),
            ("public_url", self.url),
        ]
        tags = "".join(f'<meta name="citation_{name}" content="{as_typed(of)}">' for name, of in pairs if of)
        # They reach the theme through YAML, which cannot read JSON's spelling of the rarer characters.
        return Markup(tags.encode("ascii", "xmlcharrefreplace").decode())
