"""Bring a publisher's clone back to a ledger that lacks nothing signed, is committed, and can be pushed.

The chosen history goes into the private home first. Only then is git moved, so no step can lose an entry.
"""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ams.errors import AmsError, BadInputError, UnavailableError
from ams.formats.disk import LITTER
from ams.registry.recording.histories import WORK_TREE, Choice, Histories, covers, entries_only_in, head_of
from ams.registry.storing import memory, vcs
from ams.registry.storing.journal import Journal
from ams.registry.storing.ledger import WholeLedger
from ams.registry.storing.signed import SignedCopy
from ams.registry.storing.source import CHECKPOINT, Folder, Source
from ams.scoring.display import counted

TO_CARRY = "to-carry"
_GIVE_UP = "To go on without, use `ams doctor --set-aside`; anyone who has seen those entries will then see a fork."


@dataclass(frozen=True)
class Fault:
    area: str
    found: str
    mend: str


class Mending:
    """Use it with the locks of the clone and of the private home's copy held."""

    def __init__(
        self, repository: vcs.Repository, journal: Journal, copy: SignedCopy, known: WholeLedger, *, giving_up: bool
    ) -> None:
        self.repository, self.journal, self.copy, self.giving_up = repository, journal, copy, giving_up
        self.histories = Histories(repository, copy)
        self.choice: Choice = self.histories.choose(known, giving_up=giving_up)
        self.ledger, self.work_tree = self.choice.ledger, Folder(repository.root)

    def faults(self) -> list[Fault]:
        """What `mend` would do. Raises if that takes a decision, or work, of the user's."""
        self._require_one_answer()
        return [*self._git_faults(), *self._ledger_faults()]

    def _require_one_answer(self) -> None:
        root, choice = self.repository.root, self.choice
        for place in self.histories.published.keys() & {*choice.rivals, *choice.unmet}:
            cause = f"{place} holds another history than {choice.place}, or one that cannot be read"
            raise BadInputError(root, cause, "Upgrade ams. If that does not help, mend or delete that remote branch.")
        if self.giving_up:
            return
        for place, head in choice.unmet.items():
            cause = f"{place} speaks of a ledger of {head.size:,} entries, and no readable copy of that is here"
            raise BadInputError(root, cause, f"Push from the clone that has it, or upgrade ams. {_GIVE_UP}")
        for place, rival in choice.rivals.items():
            if self.histories.was_shown(rival, self.ledger):
                cause = f"{choice.place} has replaced entries in {place} that were published or witnessed"
                raise BadInputError(root, cause, f"Find out who signed them, and restore that branch. {_GIVE_UP}")

    def _git_faults(self) -> Iterator[Fault]:
        if operation := self.repository.operation():
            conflicts = self._require_no_other_conflicts(operation)
            if operation == "merge":
                yield Fault("git", "A merge was not finished", "finish it, with the ledger whole")
            elif conflicts:
                yield Fault("git", f"`git {operation}` stopped at a conflict in the ledger", "undo it")
            else:
                remedy = f"Use `git {operation} --continue` or `git {operation} --abort`, then `ams doctor` again."
                raise BadInputError(self.repository.root, f"git is in the middle of `git {operation}`", remedy)
        elif not self.repository.branch():
            yield Fault("git", "HEAD was on no branch", f"switch to {self._branch_to_return_to()}")
        elif upstream := self._upstream_with_news():
            yield Fault("git", f"This branch lacked changes to the ledger on {upstream}", "merge them")

    def _ledger_faults(self) -> Iterator[Fault]:
        for place, rival in self.choice.rivals.items():
            own = counted(len(entries_only_in(rival, self.ledger)), "entry", "entries")
            then = "" if self.giving_up else ", and record again what can be"
            found = f"{place.capitalize()} had {own} that {self.choice.place} lacks"
            yield Fault("ledger", found, f"set that history aside{then}")
        for place in self.choice.unmet:
            yield Fault("ledger", f"{place.capitalize()} spoke of entries that cannot be found", "go on without them")
        head, size = head_of(self.work_tree), self.ledger.checkpoint.size
        wrong, strays = self._wrong_in(self.work_tree), self._strays()
        if head and head.size < size and covers(self.ledger, head):
            lacking = counted(size - head.size, "signed entry", "signed entries")
            yield Fault("ledger", f"The work tree lacked {lacking}", f"restore from {self.choice.place}")
        elif wrong:
            found = f"The work tree had {counted(len(wrong), 'file')} missing or changed, such as ledger/{wrong[0]}"
            yield Fault("ledger", found, "restore from a whole copy")
        elif strays:
            found = f"No entry accounted for {counted(len(strays), 'file')}, such as ledger/{strays[0]}"
            yield Fault("ledger", found, f"move to {self.copy.strays}")
        elif self._is_uncommitted():
            yield Fault("git", "The last commit did not hold the whole ledger", "commit it")

    def mend(self) -> None:
        self._secure()
        try:
            with self.repository.changing(self.journal):
                self._move_git()
        finally:
            self._install(self.work_tree, self.journal)
        self._commit()

    def _secure(self) -> None:
        for rival in self.choice.rivals.values():
            folder = self.copy.set_aside / rival.checkpoint.root.hex()
            (folder / "ledger").mkdir(parents=True, exist_ok=True)
            if not self.giving_up:
                (folder / TO_CARRY).touch()
            with (journal := Journal(folder, folder)).locked():
                journal.write(dict(self.histories.contents(rival)))
        for path in self._strays():
            self._move_away(path)
        if WORK_TREE in self.choice.unmet:
            shutil.copytree(self.work_tree.ledger, self.copy.strays / "unreadable", dirs_exist_ok=True)
        self._install(Folder(self.copy.root), self.copy.journal)
        memory.forget("signed", self.copy.opening)

    def _move_git(self) -> None:
        if (operation := self.repository.operation()) == "merge":
            self._install(self.work_tree, self.journal)
            self._commit()
        elif operation:
            self._check_out_ledger()
            self.repository.run(operation, "--abort")
        if not self.repository.branch():
            self._check_out_ledger()
            head = self.repository.run("rev-parse", "--short", "HEAD")
            if not self.repository.run("for-each-ref", "--contains", "HEAD", "refs/heads"):
                self.repository.run("branch", f"detached-{head}")  # So that the user's own commits stay within reach.
            self.repository.run("switch", "--quiet", self._branch_to_return_to())
        if upstream := self._upstream_with_news():
            self._check_out_ledger()
            try:
                self.repository.as_author("merge", "--quiet", "--ff", "--no-commit", "--no-verify", upstream)
            except UnavailableError:
                if not self.repository.operation():
                    raise
                self._require_no_other_conflicts("merge")

    def _commit(self) -> None:
        if self.repository.operation() or self._is_uncommitted():
            # Git takes a file of the same size and time for unchanged, even if it once stored it with other line ends.
            self.repository.run("rm", "-r", "--quiet", "--force", "--cached", "--ignore-unmatch", "--", "ledger")
            self.repository.commit(self.journal, f"Restore the ledger ({self.ledger.checkpoint.size} entries)")
        else:
            self.repository.run("update-ref", vcs.RECORDED, "HEAD")
            self.journal.note_committed()

    def _require_no_other_conflicts(self, operation: str) -> list[str]:
        conflicts = self.repository.names("diff", "--name-only", "--diff-filter=U")
        if own := [name for name in conflicts if not name.startswith("ledger/")]:
            remedy = "Resolve it, `git add` it, and use `ams doctor` again, which sees to the ledger."
            raise BadInputError(self.repository.root / own[0], f"`git {operation}` left a conflict in it", remedy)
        return conflicts

    def _branch_to_return_to(self) -> str:
        listing = ("for-each-ref", "--format=%(refname:short)", "--sort=-committerdate")
        recorded_on = (self.repository.ask(*listing, "--contains", vcs.RECORDED, "refs/heads") or "").split()
        branches = [name for name in recorded_on if not name.startswith("detached-")]
        branches = branches or self.repository.run(*listing, "refs/heads").split()
        return next((name for name in ("main", "master") if name in branches), branches[0] if branches else "main")

    def _upstream_with_news(self) -> str | None:
        branch = self.repository.branch()
        same_name = (name for name in self.histories.published if name.partition("/")[2] == branch)
        upstream = self.repository.ask("rev-parse", "--abbrev-ref", "@{upstream}") or next(same_name, None)
        news = upstream and self.repository.ask("rev-list", "-1", f"HEAD..{upstream}", "--", "ledger")
        return upstream if news else None

    def _is_uncommitted(self) -> bool:
        return self.repository.has_uncommitted_ledger() or bool(self._wrong_in(self.repository.source("HEAD")))

    def _check_out_ledger(self) -> None:
        """Git moves only with a ledger that is as committed. The private home has the true one by now."""
        self.repository.run("clean", "-fdxq", "--", "ledger")
        self.repository.ask("restore", "--source=HEAD", "--staged", "--worktree", "--", "ledger")

    def _wrong_in(self, source: Source) -> list[str]:
        return [path for path, _ in _differing(source, self.histories.contents(self.ledger))]

    def _strays(self) -> list[str]:
        folder = self.work_tree.ledger
        files = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
        held = {path.relative_to(folder).as_posix(): path for path in files if path.name not in LITTER}
        wanted = set(self.ledger.paths())
        return sorted(name for name, path in held.items() if name not in wanted or path.is_symlink())

    def _move_away(self, path: str) -> None:
        target = self.copy.strays / path
        while target.exists():
            target = target.with_name(f"{target.name}~")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self.work_tree.ledger / path, target)

    def _install(self, folder: Folder, journal: Journal) -> None:
        folder.ledger.mkdir(exist_ok=True)
        for path in folder.listing().difference(self.ledger.paths()):
            Path(folder.where(path)).unlink()
        if wrong := dict(_differing(folder, self.histories.contents(self.ledger))):
            journal.write(wrong | {CHECKPOINT: self.ledger.signed_checkpoint})


def _differing(source: Source, files: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    for path, data in files:
        with suppress(AmsError):
            if source.read(path) == data:
                continue
        yield path, data
