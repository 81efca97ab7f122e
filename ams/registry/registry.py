"""A registry to record in. The publisher appends to it; everyone else writes a statement for the publisher."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from ams.errors import BadInputError
from ams.formats.archive import Content
from ams.formats.disk import write_file
from ams.records.entry import Entry
from ams.records.kinds import AnyBody, Body, Remove
from ams.records.state import State
from ams.registry import home, memory, snapshot, vcs
from ams.registry.batch import Batch
from ams.registry.identities import Keyring
from ams.registry.journal import Journal, at_rest, git_folder
from ams.registry.ledger import Ledger, WholeLedger, blaming
from ams.registry.reading import read_ledger
from ams.registry.settings import Settings, read_settings
from ams.registry.source import CHECKPOINT, ENTRIES_PER_FILE, Folder, entries_path, file_path, is_url, open_source
from ams.registry.statements import is_statement, statement_bytes
from ams.tlog.checkpoint import parse_checkpoint
from ams.tlog.identity import Identity, fingerprint
from ams.tlog.merkle import Tree
from ams.tlog.note import parse_note

B = TypeVar("B", bound=Body)


def read_whole(location: str | Path) -> WholeLedger:
    source = open_source(location)
    if not isinstance(source, Folder):
        return read_ledger(source)
    with at_rest(source.ledger.parent):
        return read_ledger(source)


class Registry(ABC):
    """Use it in a `with` block. `warn` hears of what went wrong without stopping the work."""

    def __init__(
        self, location: str | Path, *, identity: str | None, keyring: Keyring | None, warn: Callable[[str], None] | None
    ) -> None:
        self.location, self.identity, self.keyring = location, identity, keyring or Keyring()
        self.warn = warn or (lambda text: None)
        self.recorded: list[Entry[AnyBody]] = []

    def __enter__(self) -> "Registry":
        return self

    @abstractmethod
    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None: ...

    @property
    @abstractmethod
    def ledger(self) -> Ledger: ...

    @abstractmethod
    def batch(self) -> AbstractContextManager[Batch]:
        """All of a batch's entries are recorded, or none."""

    @property
    def state(self) -> State:
        return self.ledger.state

    @cached_property
    def settings(self) -> Settings:
        return Settings() if is_url(self.location) else read_settings(Path(self.location))

    def keep_out_of_git(self, paths: Iterable[Path]) -> None:
        if not is_url(self.location):
            vcs.keep_out(Path(self.location), paths, self.warn)

    def record(self, body: B, files: Iterable[Content] = ()) -> Entry[B]:
        with self.batch() as batch:
            return batch.add(body, files)


class Publisher(Registry):
    """Each batch is on disk when it ends. Leaving the `with` block makes one git commit of them all."""

    def __init__(
        self,
        location: str | Path,
        *,
        identity: str | None = None,
        keyring: Keyring | None = None,
        warn: Callable[[str], None] | None = None,
        assume_current: bool = False,
    ) -> None:
        super().__init__(location, identity=identity, keyring=keyring, warn=warn)
        if is_url(location):
            raise BadInputError(location, "nothing can be appended to a URL", "Write a statement with --out FILE.")
        self.root = Path(location)
        self.source = Folder(self.root)
        home.require_outside(self.root)
        if not (git := git_folder(self.root)):
            raise BadInputError(location, "it is not a git repository", "Record in a clone, or use --out FILE.")
        self.journal = Journal(self.root, git)
        self._assume_current = assume_current
        self._loaded: tuple[Ledger, Tree] | None = None

    def __enter__(self) -> "Publisher":
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        if self.recorded:
            kinds = ", ".join(dict.fromkeys(entry.body.kind for entry in self.recorded))
            first, last = self.recorded[0].index, self.recorded[-1].index
            message = f"Record {kinds} ({f'entries {first} to {last}' if last > first else f'entry {first}'})"
            with self.journal.locked():
                vcs.commit(self.root, self.journal, message)

    @property
    def ledger(self) -> Ledger:
        return self._current()[0]

    @property
    def tree(self) -> Tree:
        return self._current()[1]

    def _current(self) -> tuple[Ledger, Tree]:
        if self._loaded is None:
            with self.journal.locked():
                self._loaded = self._load()
        return self._loaded

    def _load(self) -> tuple[Ledger, Tree]:
        return snapshot.load(self.source, self.journal.work)

    def _signer(self, state: State) -> Identity:
        if self.identity:
            self.keyring.get(self.identity)
        if signer := self.keyring.find(fingerprint(state.publisher)):
            return signer
        cause = f"only its publisher, {fingerprint(state.publisher)}, appends to it, and that identity is not here"
        raise BadInputError(self.root, cause, "Write a statement with --out FILE, or check AMS_HOME and --identity.")

    @contextmanager
    def batch(self) -> Iterator[Batch]:
        with self.journal.locked():
            if self._loaded is None or self._loaded[0].signed_checkpoint != self.source.read(CHECKPOINT):
                self._loaded = self._load()
            ledger, tree = self._loaded
            self._refuse_to_fork(ledger)
            author = self.keyring.get(self.identity) if self.identity else self._signer(ledger.state)
            try:
                yield (batch := Batch(ledger, tree, author))
                if batch.entries:
                    self.write(batch)
            except BaseException:
                self._loaded = None
                raise

    def write(self, batch: Batch) -> None:
        """Call with the lock held."""
        ledger, state = batch.ledger, batch.ledger.state
        files = {file_path(digest): content for digest, content in ledger.unwritten.items()}
        logs: dict[str, list[bytes]] = {}
        for entry, note in zip(batch.entries, batch.notes, strict=True):
            path = entries_path(entry.index // ENTRIES_PER_FILE)
            if path not in logs:
                logs[path] = [self.source.read(path)] if entry.index % ENTRIES_PER_FILE else []
            logs[path].append(note)
        signed = ledger.checkpoint_at(len(batch.tree)).sign(self._signer(state))
        removed = {state.comments[entry.body.comment][1] for entry in batch.entries if isinstance(entry.body, Remove)}
        if removed:
            removed.difference_update(*(entry.body.files() for entry in state.entries.values()))
        files |= {path: b"".join(notes) for path, notes in logs.items()} | {CHECKPOINT: signed}
        self.journal.write(files, list(map(file_path, removed)))
        ledger.signed_checkpoint = signed
        ledger.unwritten.clear()
        self.recorded += batch.entries
        snapshot.save(self.source, self.journal.work, state, batch.tree)
        with suppress(OSError):
            memory.remember("signed", state.opening.id, ledger)

    def _refuse_to_fork(self, ledger: Ledger) -> None:
        if self._assume_current:
            return
        heads = {}
        if signed := memory.recall("signed", ledger.state.opening.id):
            heads["the checkpoint last signed from this private home"] = signed.checkpoint
        for name, text in ({} if self.recorded else vcs.remote_checkpoints(self.root)).items():
            with blaming(f"{name}:ledger/checkpoint"):
                heads[name] = parse_checkpoint(parse_note(text))
        for name, head in heads.items():
            if head.origin == ledger.state.origin and (cause := memory.departure(ledger, head)):
                remedy = "Pull first. If those entries were never shown to anyone, give --assume-current."
                raise BadInputError(self.root, f"recording would sign a fork of {name}; {cause}", remedy)


class Outsider(Registry):
    """Reads a clone or a URL, and on leaving the `with` block writes what it signed to a statement file."""

    def __init__(
        self,
        location: str | Path,
        out: Path,
        *,
        identity: str | None = None,
        keyring: Keyring | None = None,
        warn: Callable[[str], None] | None = None,
    ) -> None:
        super().__init__(location, identity=identity, keyring=keyring, warn=warn)
        if out.is_file() and out.stat().st_size and not is_statement(out):
            raise BadInputError(out, "it exists, and is not a statement", "Name another file.")
        self.out = out
        self.whole = read_whole(location)
        self.whole.private = True
        self._batch = Batch(self.whole, self.whole.tree, self.keyring.get(identity), appending=False)
        self.recorded = self._batch.entries

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        if self.recorded and not failure:
            write_file(self.out, statement_bytes(self._batch.notes, self.whole.unwritten.values()))

    @property
    def ledger(self) -> Ledger:
        return self.whole

    @contextmanager
    def batch(self) -> Iterator[Batch]:
        yield self._batch
