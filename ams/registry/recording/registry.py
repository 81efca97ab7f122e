"""A registry to record in. The publisher appends to it; everyone else writes a statement for the publisher."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from ams.errors import AmsError, BadInputError
from ams.formats.archive import Content
from ams.formats.disk import write_file
from ams.records.entry import Entry
from ams.records.kinds import AnyBody, Body, Remove
from ams.records.state import State
from ams.registry.recording.soundness import require_latest, require_recordable
from ams.registry.storing import home, ignoring, snapshot, spares, vcs
from ams.registry.storing.batch import Batch, DryRunEnded
from ams.registry.storing.gate import Gate
from ams.registry.storing.identities import Keyring
from ams.registry.storing.journal import Journal, at_rest, git_folder
from ams.registry.storing.ledger import Ledger, WholeLedger
from ams.registry.storing.reading import read_ledger
from ams.registry.storing.settings import Settings, read_settings
from ams.registry.storing.signed import SignedCopy
from ams.registry.storing.source import (
    CHECKPOINT,
    ENTRIES_PER_FILE,
    Folder,
    entries_path,
    file_path,
    is_url,
    open_source,
)
from ams.registry.storing.statements import refuse_to_lose, statement_bytes
from ams.tlog.identity import Identity, fingerprint
from ams.tlog.merkle import Tree

B = TypeVar("B", bound=Body)


def read_whole(location: str | Path) -> WholeLedger:
    source = open_source(location)
    if not isinstance(source, Folder):
        return read_ledger(source)
    with at_rest(source.ledger.parent):
        return read_ledger(source)


def settings_at(location: str | Path) -> Settings:
    return Settings() if is_url(location) else read_settings(Path(location))


class Registry(ABC):
    """Use it in a `with` block. `warn` hears of what went wrong without stopping the work.

    With `dry_run` set, the first batch raises DryRunEnded, and nothing is recorded.
    """

    dry_run = False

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
        return settings_at(self.location)

    def keep_out_of_git(self, paths: Iterable[Path]) -> None:
        if not is_url(self.location):
            ignoring.keep_out(Path(self.location), paths, self.warn)

    def record(self, body: B, files: Iterable[Content] = ()) -> Entry[B]:
        with self.batch() as batch:
            return batch.add(body, files)


class Publisher(Registry):
    """Each batch is on disk when it ends. Leaving the `with` block makes one git commit of them all.

    `assume_current` is for working offline: the remotes are not fetched. Every other check against a fork stays on.
    """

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
        self._fetched = assume_current
        self._loaded: tuple[Ledger, Tree] | None = None

    def __enter__(self) -> "Publisher":
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        if self.recorded:
            kinds = ", ".join(dict.fromkeys(entry.body.kind for entry in self.recorded))
            first, last = self.recorded[0].index, self.recorded[-1].index
            self._commit(f"Record {kinds} ({f'entries {first} to {last}' if last > first else f'entry {first}'})")
        elif self.journal.uncommitted() and not self.dry_run:
            self._commit("Commit what an interrupted command recorded")

    def _commit(self, message: str) -> None:
        with self.journal.locked():
            if not self.journal.uncommitted():
                return
            try:
                # Git may have been used since the last batch, and a broken ledger must not be committed.
                require_recordable(self.repository, self.journal, self._load()[0])
            except AmsError as error:
                if self.recorded:
                    self.warn(f"The entries are safe in the private home, but not committed. {error}")
            else:
                self.repository.commit(self.journal, message)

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
        """Call with the lock held. A killed command's draft counts if it had reached the private home."""
        if (drafted := self.journal.drafted()) and self.source.listing():
            copy = SignedCopy(snapshot.load(self.source, self.journal.work)[0].state.opening.id).made()
            with copy.journal.locked():
                self.journal.settle_draft(adopt=drafted == copy.head())
        if self._loaded is None or self._loaded[0].signed_checkpoint != self.source.read(CHECKPOINT):
            return snapshot.load(self.source, self.journal.work)
        return self._loaded

    @cached_property
    def repository(self) -> vcs.Repository:
        return vcs.Repository(self.root)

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
            ledger, tree = self._loaded = self._load()
            author = self.keyring.get(self.identity) if self.identity else self._signer(ledger.state)
            copy = SignedCopy(ledger.state.opening.id).made()
            with copy.journal.locked():
                require_recordable(self.repository, self.journal, ledger)
                require_latest(self.repository, copy, ledger, fetch=not self._fetched)
                self._fetched = True
                copy.catch_up(ledger)
                spares.restore_missing(self.journal.work, ledger.state, author)
                try:
                    yield (batch := Batch(ledger, tree, author, Gate(ledger, self.settings)))
                    if batch.entries and self.dry_run:
                        raise DryRunEnded(batch)
                    if batch.entries:
                        self.write(batch, copy)
                except BaseException:
                    self._loaded = None
                    raise

    def write(self, batch: Batch, copy: SignedCopy) -> None:
        """Call with both locks held. The private home gets the entries first, so it knows whatever git ever sees."""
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
        gone = list(map(file_path, removed))
        spares.refresh(self.journal.work, state, batch.author)
        self.journal.write(files, gone, first=lambda: copy.write(files, gone))
        ledger.signed_checkpoint = signed
        ledger.unwritten.clear()
        self.recorded += batch.entries
        snapshot.save(self.source, self.journal.work, state, batch.tree)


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
        self.out = out
        self.whole = read_whole(location)
        self.whole.private = True
        refuse_to_lose(out, self.whole)
        gate = Gate(self.whole, self.settings)
        self._batch = Batch(self.whole, self.whole.tree, self.keyring.get(identity), gate, appending=False)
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
        if self.dry_run and self._batch.entries:
            raise DryRunEnded(self._batch)
