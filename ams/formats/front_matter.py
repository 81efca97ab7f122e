"""The title, authors and abstract of a Markdown file, from YAML at its head as Pandoc and Quarto write it.

---
title: Does sleep help recall?
authors:
  - name: First Author
    affiliation: A university
    orcid: 0000-0000-0000-0001
abstract: We will test it.
---
"""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

import msgspec

from ams.errors import BadInputError
from ams.records.kinds.registrations import Author

MARKDOWN = (".md", ".markdown", ".qmd", ".rmd")
MAX_FRONT_MATTER_CHARACTERS = 200_000
_BLOCK = re.compile(r"\A\s*^---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_KNOWN_FIELD = re.compile(r"^(title|authors?|abstract)[ \t]*:", re.MULTILINE | re.IGNORECASE)
_HEADING = re.compile(r"\A\s*^# +(\S.{0,299})$", re.MULTILINE)
_ORCID = re.compile(r"(?:(?:https?://)?(?:www\.)?orcid\.org/)?(\d{4})-?(\d{4})-?(\d{4})-?(\d{3}[\dX])/?", re.I | re.A)


@dataclass(frozen=True)
class FrontMatter:
    title: str = ""
    authors: tuple[Author, ...] = ()
    abstract: str = ""


def is_markdown(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in MARKDOWN


def split_front_matter(text: str) -> tuple[str, str]:
    """The YAML, and the rest. Text between two rules is YAML only if it gives a title, an author or an abstract."""
    text = re.sub(r"\r\n?", "\n", text)
    if (block := _BLOCK.match(text)) and _KNOWN_FIELD.search(block[1]):
        return block[1], text[block.end() :]
    return "", text


def read_front_matter(text: str, where: object) -> FrontMatter:
    """With no title in the YAML, a heading that opens the text is the title."""
    head, rest = split_front_matter(text)
    fields = _fields(_load(head, where)) if head else {}
    listed = fields.get("authors") or fields.get("author") or []
    authors = [_author(each, where) for each in (listed if isinstance(listed, list) else [listed]) if each]
    title = " ".join(_text(fields, "title", where).split())
    if not title and (heading := _HEADING.match(rest)):
        title = heading[1].strip()
    return FrontMatter(title, tuple(authors), _text(fields, "abstract", where).strip())


def _load(head: str, where: object) -> object:
    import yaml

    if len(head) > MAX_FRONT_MATTER_CHARACTERS:
        raise BadInputError(where, "its front matter has more than 200,000 characters, the limit", "Shorten it.")
    try:
        # This loader makes only text, lists and tables, so that a name such as "No" stays as it is written.
        # Text pasted from a word processor has no-break spaces, which YAML does not take for spaces.
        return yaml.load(head.replace("\xa0", " "), yaml.BaseLoader)
    except RecursionError:
        raise BadInputError(where, "its front matter is nested too deeply", "Simplify it.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{where}, line {mark.line + 2}" if mark else where
        remedy = 'Indent with spaces, and put a value that has a colon in quotes: title: "Sleep: a test".'
        raise BadInputError(place, f"it is not YAML ({getattr(error, 'problem', 'a bad character')})", remedy) from None


def _fields(table: object) -> dict[str, object]:
    return {name.lower(): value for name, value in table.items()} if isinstance(table, dict) else {}


def _text(fields: dict[str, object], name: str, where: object) -> str:
    if not isinstance(value := fields.get(name, ""), str):
        raise BadInputError(where, f"`{name}` in its front matter is not plain text", "Put it in quotes.")
    return value


def _author(given: object, where: object) -> Author:
    if isinstance(given, str):
        return make_author(given, "", "", where)
    fields = _fields(given)
    if parts := _fields(fields.get("name")):
        fields["name"] = _text(parts, "literal", where) or " ".join(_text(parts, n, where) for n in ("given", "family"))
    places = fields.get("affiliation") or fields.get("affiliations") or []
    named = [_fields(each) or {"name": each} for each in (places if isinstance(places, list) else [places])]
    affiliation = "; ".join(filter(None, (_text(each, "name", where) for each in named)))
    return make_author(_text(fields, "name", where), affiliation, _text(fields, "orcid", where), where)


def parse_author(text: str) -> Author:
    """From `NAME; AFFILIATION; ORCID`, of which either of the last two may be left out."""
    name, *rest = (part.strip() for part in text.split(";"))
    orcid = rest.pop() if rest and re.search(r"\d{4}-\d|\d{15}|orcid\.org", rest[-1]) else ""
    return make_author(name, "; ".join(filter(None, rest)), orcid, "--author")


def make_author(name: str, affiliation: str, orcid: str, where: object) -> Author:
    fields = {"name": " ".join(name.split()), "affiliation": " ".join(affiliation.split())}
    try:
        return msgspec.convert(fields | {"orcid": _checked_orcid(orcid.strip(), where)}, Author)
    except msgspec.ValidationError:
        cause = "an author needs a `name` of up to 100 characters, and an affiliation may have up to 300"
        raise BadInputError(where, cause, "List the authors one by one.") from None


def _checked_orcid(given: str, where: object) -> str:
    """Its last character is a check digit (ISO 7064, MOD 11-2), which catches a slip that could never be mended."""
    if not given:
        return ""
    if found := _ORCID.fullmatch(given):
        orcid, total = "-".join(found.groups()).upper(), 0
        for digit in orcid.replace("-", "")[:-1]:
            total = (total + int(digit)) * 2
        if orcid[-1] == "0123456789X"[(12 - total % 11) % 11]:
            return orcid
    raise BadInputError(where, f"{given!r:.60} is not an ORCID iD, or has a wrong digit", "Copy it from orcid.org.")
