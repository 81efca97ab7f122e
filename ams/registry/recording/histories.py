"""Every copy of one ledger that a publisher's machine can reach, and which of them is the one to go on from."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ams.errors import AmsError, CheckFailedError
from ams.records.entry import Entry
from ams.records.kinds import AnyBody, Witnessed
from ams.registry.storing import home, memory, vcs
from ams.registry.storing.ledger import WholeLedger
from ams.registry.storing.reading import read_ledger
from ams.registry.storing.signed import SignedCopy
from ams.registry.storing.source import CHECKPOINT, ENTRIES_PER_FILE, Folder, Source, entries_paths, file_path
from ams.tlog.checkpoint import Checkpoint, parse_checkpoint
from ams.tlog.encoding import FormatError
from ams.tlog.note import parse_note

WORK_TREE, PRIVATE_HOME = "the work tree", "the private home"
COMMITS_SEARCHED = 1000


def head_of(source: Source) -> Checkpoint | None:
    with suppress(AmsError, FormatError):
        return parse_checkpoint(parse_note(source.read(CHECKPOINT)))
    return None


def readable(source: Source) -> WholeLedger | None:
    with suppress(AmsError):
        return read_ledger(source)
    return None


def covers(ledger: WholeLedger, head: Checkpoint) -> bool:
    return not memory.departure(ledger, head)


def entries_only_in(ledger: WholeLedger, other: WholeLedger) -> list[Entry[AnyBody]]:
    known = {entry.id for entry in other.entries}
    return [entry for entry in ledger.entries if entry.id not in known]


def first_readable(repository: vcs.Repository) -> WholeLedger | None:
    """Says which ledger this registry holds, even when the work tree is in ruins."""
    commits = map(repository.source, ("HEAD", vcs.RECORDED, *repository.published()))
    sources: list[Source] = [Folder(repository.root), *commits]
    return next(filter(None, map(readable, sources)), None)


@dataclass
class Choice:
    """`rivals` are the histories that `ledger` does not extend. `unmet` were signed, and no readable copy is found."""

    ledger: WholeLedger
    place: str
    rivals: dict[str, WholeLedger] = field(default_factory=dict)
    unmet: dict[str, Checkpoint] = field(default_factory=dict)


class Histories:
    def __init__(self, repository: vcs.Repository, copy: SignedCopy) -> None:
        self._repository, self._copy = repository, copy
        self.published: dict[str, Source] = {
            name.removeprefix("refs/remotes/"): repository.source(name) for name in repository.published()
        }
        self._remembered = memory.recall("signed", copy.opening)
        self._private: dict[str, Source] = {PRIVATE_HOME: Folder(copy.root)} if copy.head() else {}
        self._private["the last commit that ams made"] = repository.source(vcs.RECORDED)
        self._private |= self._dropped_commit()
        self._checked_out: dict[str, Source] = {WORK_TREE: Folder(repository.root)}
        self._checked_out["the last commit"] = repository.source("HEAD")
        self._all = self.published | self._private | self._checked_out

    def _dropped_commit(self) -> dict[str, Source]:
        """Release 0.1.0 kept no copy, so what it signed and git dropped is only in git's reflog."""
        if self._remembered:
            for commit in self._repository.run("rev-list", "--all", "--reflog", f"-{COMMITS_SEARCHED}").split():
                if head_of(source := self._repository.source(commit)) == self._remembered.checkpoint:
                    return {f"the commit {commit[:8]}": source}
        return {}

    def choose(self, known: WholeLedger, *, giving_up: bool) -> Choice:
        """The longest history wins. Of two that differ, a published one wins, and then the private home's.

        With `giving_up`, only what is published or checked out can win.
        """
        choice = None
        for place, source in (self.published | self._checked_out if giving_up else self._all).items():
            if not (head := head_of(source)) or (choice and covers(choice.ledger, head)):
                continue
            ledger = self._read(source, known)
            if ledger and (not choice or covers(ledger, choice.ledger.checkpoint)):
                choice = Choice(ledger, place)
        choice = choice or Choice(known, "the last commit that ams made")
        for place, source in self._all.items():
            head = head_of(source)
            if head and head.origin == known.state.origin and not self._accounts_for(choice, head, place):
                if ledger := self._read(source, known):
                    choice.rivals[place] = ledger
                else:
                    choice.unmet[place] = head
        if self._remembered and not self._accounts_for(choice, self._remembered.checkpoint, PRIVATE_HOME):
            choice.unmet[PRIVATE_HOME] = self._remembered.checkpoint
        return choice

    def _accounts_for(self, choice: Choice, head: Checkpoint, place: str) -> bool:
        others = () if place in self.published else (*choice.rivals.values(), *self.set_aside())
        return any(covers(ledger, head) for ledger in (choice.ledger, *others))

    def _read(self, source: Source, known: WholeLedger) -> WholeLedger | None:
        ledger = known if head_of(source) == known.checkpoint else readable(source)
        return ledger if ledger and ledger.state.opening.id == self._copy.opening else None

    def set_aside(self) -> Iterator[WholeLedger]:
        heads = self._copy.set_aside.glob(f"*/ledger/{CHECKPOINT}")
        return filter(None, (readable(Folder(head.parents[1])) for head in heads))

    def was_shown(self, rival: WholeLedger, chosen: WholeLedger) -> bool:
        """Whether a witness or a remote has had entries of the rival that the chosen history lacks."""
        if any(isinstance(entry.body, Witnessed) for entry in entries_only_in(rival, chosen)):
            return True
        pushed = self._repository.ask("rev-list", "--walk-reflogs", *self._repository.published(), "--") or ""
        heads = filter(None, (head_of(self._repository.source(commit)) for commit in pushed.split()))
        return any(covers(rival, head) and not covers(chosen, head) for head in heads)

    def contents(self, ledger: WholeLedger) -> Iterator[tuple[str, bytes]]:
        """Every file of a ledger, each from whichever copy has it whole."""
        yield CHECKPOINT, ledger.signed_checkpoint
        for number, path in enumerate(entries_paths(len(ledger.notes))):
            yield path, b"".join(ledger.notes[number * ENTRIES_PER_FILE : (number + 1) * ENTRIES_PER_FILE])
        for digest in sorted(ledger.stored_files()):
            yield file_path(digest), self._file(digest)

    def _file(self, digest: str) -> bytes:
        path = file_path(digest)
        for source in self._sources_of(path):
            with suppress(AmsError):
                if home.file_hash(data := source.read(path)) == digest:
                    return data
        if kept := home.kept(digest):
            return kept.read_bytes()
        remedy = "Copy it there from another clone, the published site or a backup."
        raise CheckFailedError(Path(self._repository.root, "ledger", path), "no whole copy of it is here", remedy)

    def _sources_of(self, path: str) -> Iterator[Source]:
        yield from (self._private | self._checked_out | self.published).values()
        commits = self._repository.run("rev-list", "--all", "--reflog", "--full-history", "--", f"ledger/{path}")
        yield from map(self._repository.source, commits.split())
