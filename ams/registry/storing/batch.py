"""Entries on their way into a ledger: signed and admitted, but not yet written."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TypeVar, cast

from ams.errors import BadInputError
from ams.formats.archive import Content
from ams.formats.disk import MAX_FILE_BYTES
from ams.records.admission import admit
from ams.records.entry import Entry, read_entry, sign_entry
from ams.records.kinds import AnyBody, Body, Comment
from ams.registry.storing.gate import Gate, files_within, public_name, size_of
from ams.registry.storing.home import file_hash
from ams.registry.storing.ledger import Ledger
from ams.registry.storing.reading import MAX_ENTRIES
from ams.tlog.encoding import FormatError
from ams.tlog.identity import Identity
from ams.tlog.merkle import Tree

B = TypeVar("B", bound=Body)


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def named_files(body: Body) -> tuple[str, ...]:
    return (body.words,) if isinstance(body, Comment) else body.files()


@dataclass
class Batch:
    """With `appending` off the entries are for a statement, and each has seen only the ledger as it stands."""

    ledger: Ledger
    tree: Tree
    author: Identity
    gate: Gate
    appending: bool = True
    entries: list[Entry[AnyBody]] = field(default_factory=list)
    notes: list[bytes] = field(default_factory=list)

    def add(self, body: B, files: Iterable[Content] = ()) -> Entry[B]:
        saw = (len(self.tree), self.tree.root(len(self.tree)))
        note = sign_entry(cast(AnyBody, body), self.author, origin=self.ledger.state.origin, saw=saw, time=now())
        return cast(Entry[B], self.add_signed(note, files, f"the {body.kind} entry"))

    def add_signed(self, note: bytes, files: Iterable[Content], where: object) -> Entry[AnyBody]:
        given = {file_hash(content): content for content in files}
        try:
            entry = read_entry(note, len(self.tree) + (0 if self.appending else len(self.entries)))
            if entry.index >= MAX_ENTRIES:
                raise FormatError(f"the ledger has {MAX_ENTRIES:,} entries, the limit; start another registry")
            for digest in named_files(entry.body):
                content = given.get(digest)
                if content is None:
                    raise FormatError(f"the file {digest[:12]} that it names is missing or changed")
                if size_of(content) > MAX_FILE_BYTES:
                    raise FormatError("one of its files is larger than 512 MiB, the limit")
            admit(self.ledger.state, entry, self.ledger.root_at)
        except FormatError as error:
            raise BadInputError(where, f"it is refused: {error}", "Nothing was recorded.") from None
        named = {digest: given[digest] for digest in named_files(entry.body)}
        self.ledger.unwritten.update(named)
        self.gate.check_entry(entry, note, named)
        if self.appending:
            self.tree.append(bytes.fromhex(entry.id))
        self.entries.append(entry)
        self.notes.append(note)
        return entry

    def public_files(self) -> list[tuple[str, int]]:
        """Every file that these entries would make public, with its size, and the files in each archive."""
        return [
            (name, len(data))
            for entry in self.entries
            for digest in dict.fromkeys(named_files(entry.body))
            for name, data in files_within(public_name(entry, digest), self.ledger.read(digest))
        ]


class DryRunEnded(Exception):
    """Raised in place of recording, with what would have been recorded."""

    def __init__(self, batch: Batch) -> None:
        super().__init__()
        self.entries, self.files = batch.entries, batch.public_files()
