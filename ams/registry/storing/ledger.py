"""A ledger whose entries are signed, admitted and under a signed checkpoint. Its files are checked as they are read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec

from ams.errors import BadInputError, CheckFailedError
from ams.formats.archive import Archive, Content
from ams.formats.toml import parse_toml
from ams.records.entry import Entry
from ams.records.kinds import AnyBody, Body, Register
from ams.records.predictions import Predictions
from ams.records.protocol import Protocol
from ams.records.state import State
from ams.registry.storing import home
from ams.registry.storing.source import CHECKPOINT, RESTORE, Source, entries_paths, file_path
from ams.tlog.checkpoint import Checkpoint, parse_checkpoint
from ams.tlog.encoding import FormatError
from ams.tlog.identity import parse_vkey
from ams.tlog.merkle import Tree
from ams.tlog.note import parse_note

T = TypeVar("T")


@contextmanager
def blaming(where: object, remedy: str = RESTORE) -> Iterator[None]:
    """Evidence that cannot be read has failed its check, at this place."""
    try:
        yield
    except FormatError as error:
        raise CheckFailedError(where, str(error), remedy) from None
    except BadInputError as error:
        raise CheckFailedError(where, f"{error.where}: {error.cause}", remedy) from None


@dataclass
class Ledger:
    """`private` lets sealed archives be read from the private home; a verifier never sets it."""

    source: Source
    state: State
    signed_checkpoint: bytes
    root_at: Callable[[int], bytes]
    private: bool = False
    unwritten: dict[str, Content] = field(default_factory=dict)
    files_read: set[str] = field(default_factory=set)
    _parsed: dict[tuple[str, object], Any] = field(default_factory=dict)

    @property
    def checkpoint(self) -> Checkpoint:
        return parse_checkpoint(parse_note(self.signed_checkpoint))

    def check_checkpoint(self, signed: bytes) -> Checkpoint:
        """Check that a signed checkpoint is the publisher's, and of this history."""
        note = parse_note(signed)
        checkpoint = parse_checkpoint(note)
        note.check_alone(parse_vkey(self.state.publisher_at(checkpoint.size)).renamed(self.state.origin))
        if note.text != self.checkpoint_at(checkpoint.size).text():
            raise FormatError(f"it is not the checkpoint of this ledger's first {checkpoint.size} entries")
        return checkpoint

    def checkpoint_at(self, size: int) -> Checkpoint:
        return Checkpoint(self.state.origin, size, self.root_at(size))

    def stored_files(self) -> set[str]:
        """The hash of every file that the ledger must hold."""
        state = self.state
        words = {words for comment, (_, words) in state.comments.items() if comment not in state.removed}
        return words.union(*(entry.body.files() for entry in state.entries.values()))

    def paths(self) -> list[str]:
        """Everything that belongs in ledger/."""
        return [CHECKPOINT, *entries_paths(self.checkpoint.size), *map(file_path, sorted(self.stored_files()))]

    def read(self, digest: str) -> bytes:
        if (content := self.unwritten.get(digest)) is not None:
            return content if isinstance(content, bytes) else content.read_bytes()
        data = self.source.read(file_path(digest))
        if home.file_hash(data) != digest:
            raise CheckFailedError(self.source.where(file_path(digest)), "it does not match its hash", RESTORE)
        self.files_read.add(digest)
        return data

    def read_json(self, digest: str, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self.read(digest), type=shape)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise CheckFailedError(self.source.where(file_path(digest)), f"it cannot be read ({error})") from None

    def can_open(self, sealed: str) -> bool:
        return sealed in self.state.revealed or (self.private and home.kept(sealed) is not None)

    def open(self, sealed: str) -> Archive:
        if sealed in self.state.revealed:
            return Archive(self.read(sealed), self.source.where(file_path(sealed)))
        if not self.private or not (path := home.kept(sealed)):
            remedy = "Use `ams doctor`, or have its holder send `ams handover`, and use `ams receive`."
            raise BadInputError(f"sealed archive {sealed[:12]}", "it is not revealed, nor in the private home", remedy)
        if home.file_hash(path) != sealed:
            raise BadInputError(path, "it no longer matches its commitment", "Restore it from a backup.")
        return Archive(path, path)

    def once(self, digest: str, what: object, make: Callable[[], T]) -> T:
        """Many entries rest on one file, which is then read once."""
        if (digest, what) not in self._parsed:
            self._parsed[digest, what] = make()
        made: T = self._parsed[digest, what]
        return made

    def _document(self, rule: Entry[Register], shape: type[T]) -> T:
        digest = rule.body.document
        return self.once(digest, shape, lambda: parse_toml(self.read(digest), shape, rule.body.file_name))

    def protocol(self, rule: Entry[Register]) -> Protocol:
        return self._document(rule, Protocol)

    def predictions(self, rule: Entry[Register]) -> Predictions:
        return self._document(rule, Predictions)

    def place(self, entry: Entry[Body]) -> str:
        return f"entry {entry.index} ({entry.body.kind})"


@dataclass
class WholeLedger(Ledger):
    """Read from its first entry to its last, and so able to prove any of them."""

    tree: Tree = field(default_factory=Tree)
    entries: list[Entry[AnyBody]] = field(default_factory=list)
    notes: list[bytes] = field(default_factory=list)

    def find(self, reference: str) -> Entry[AnyBody]:
        """An entry by its position, by the start of its id, or by the name of the study that it registers."""
        if reference in self.state.studies:
            return self.state.study(reference).entries[0]
        if reference.isascii() and reference.isdigit() and len(reference) < 8:
            found = self.entries[int(reference) : int(reference) + 1]
        else:
            found = [entry for entry in self.entries if len(reference) >= 8 and entry.id.startswith(reference)]
        if len(found) != 1:
            remedy = "Give a position or an id from `ams log` (8 or more digits), or a study's name."
            raise BadInputError(reference, "it names no one entry", remedy)
        return found[0]
