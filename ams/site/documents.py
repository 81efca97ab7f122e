"""The files of a plan or a result as a page shows them: listed, readable where they can be, and compared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from markupsafe import Markup

from ams.errors import BadInputError
from ams.formats.front_matter import is_markdown, split_front_matter
from ams.formats.text import as_utf8
from ams.registry.verifying.documents import Document
from ams.site import addresses
from ams.site.prose import Target, difference, render_markdown
from ams.site.view import File

# The most that a page shows of a main file, of any other, and of all the others together.
MAX_MAIN_BYTES, MAX_OTHER_BYTES, MAX_ALL_OTHERS_BYTES = 200_000, 50_000, 200_000
PAGE_TO_ROOT = "../" * addresses.preregistration("any").count("/")
_PICTURES = (b"\x89PNG\r\n", b"\xff\xd8\xff", b"GIF8")
# A browser or a desktop would run some other kinds of file on a click.
_KEPT_SUFFIXES = re.compile(
    r"\.(bib|csv|do|docx|dta|gif|gz|ipynb|jl|jpe?g|jsonl?|m|markdown|md|od[st]|parquet|pdf|png|py|qmd|r|rds|rmd|sav"
    r"|sps|sql|stan|tex|toml|tsv|txt|xlsx|ya?ml|zip)",
    re.IGNORECASE,
)


def download_name(prefix: str, name: str, *, is_text: bool) -> str:
    plain = re.sub(r"[^\w.-]+", "-", name).strip(".-")[-80:] or "file"
    kept = _KEPT_SUFFIXES.fullmatch(PurePosixPath(plain).suffix)
    return f"{prefix}-{plain}{'' if kept else '.txt' if is_text else '.bin'}"


def _text(data: bytes, name: str) -> str | None:
    if len(data) > MAX_MAIN_BYTES or data.startswith((b"%PDF", *_PICTURES)):
        return None
    try:
        text = as_utf8(data, name).decode()
    except BadInputError:
        return None
    return None if "\0" in text else text


@dataclass
class Listed:
    name: str
    digest: str
    size: int
    address: str
    saved_as: str
    text: str | None
    picture: bool
    shown: bool = False
    as_planned: bool = False

    @property
    def front_matter(self) -> str:
        return split_front_matter(self.text)[0] if self.text and is_markdown(self.name) else ""

    @property
    def size_text(self) -> str:
        return f"{self.size:,} byte{'s' * (self.size != 1)}"


class Change(NamedTuple):
    name: str
    what: str
    lines: list[tuple[str, str]]


class DocumentView:
    """A revealed plan's files are stored only within its archive, so the site gives each an address of its own."""

    def __init__(self, document: Document, study: str, prefix: str, *, in_archive: bool = False) -> None:
        self.cover, self._document, self._in_archive = document.cover, document, in_archive
        self.files: list[Listed] = []
        room = MAX_ALL_OTHERS_BYTES
        for name, digest in document.hashes.items():
            data = document.read(name)
            text, picture = _text(data, name), data.startswith(_PICTURES)
            address = addresses.of_study(study, "files", digest) if in_archive else addresses.stored(digest)
            saved_as = download_name(prefix, name, is_text=text is not None)
            listed = Listed(name, digest, len(data), address, saved_as, text, picture)
            if self.files and text and len(data) <= min(room, MAX_OTHER_BYTES):
                listed.shown, room = True, room - len(data)
            self.files.append(listed)
        self.main = self.files[0]

    @cached_property
    def _targets(self) -> dict[str, Target]:
        return {each.name: Target(PAGE_TO_ROOT + each.address, each.saved_as, each.picture) for each in self.files}

    def rendered(self, file: Listed) -> Markup | None:
        """None if it is not Markdown."""
        if file.text is None or not is_markdown(file.name):
            return None
        return render_markdown(split_front_matter(file.text)[1], file.name, self._targets)

    def own_files(self) -> Iterator[File]:
        if self._in_archive:
            yield from {each.address: self._document.read(each.name) for each in self.files}.items()

    def changes_from(self, earlier: "DocumentView") -> list[Change]:
        old, new = ({each.name: each for each in view.files} for view in (earlier, self))
        if self.main.name not in old and earlier.main.name not in new:
            old[self.main.name] = old.pop(earlier.main.name)
        changes, room = [], MAX_MAIN_BYTES + MAX_ALL_OTHERS_BYTES
        if lines := difference(earlier._cover_text, self._cover_text):
            changes.append(Change("Title, authors, abstract or commit", "changed", lines))
        for name in new | old:
            was, now = old.get(name), new.get(name)
            if not (was and now):
                changes.append(Change(name, "added" if now else "removed", []))
            elif was.digest == now.digest:
                continue
            elif was.text is None or now.text is None or max(was.size, now.size) > room:
                changes.append(Change(name, "changed; it is too large to compare here, or is not text", []))
            else:
                lines, room = difference(was.text, now.text), room - max(was.size, now.size)
                changes.append(Change(name, "changed" if lines else "changed in its line endings or encoding", lines))
        return changes

    @property
    def _cover_text(self) -> str:
        cover = self.cover
        authors = ["; ".join(filter(None, (each.name, each.affiliation, each.orcid))) for each in cover.authors]
        fields = [("Title", cover.title), *(("Author", each) for each in authors)]
        fields += [("Abstract", cover.abstract), ("Commit", cover.commit)]
        return "\n".join(f"{label}: {value}" for label, value in fields if value)
