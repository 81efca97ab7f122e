"""Examine a registry, git, the private home, the sandbox and the clock, and mend what can be mended."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ams.errors import AmsError, UnavailableError
from ams.execution import sandbox
from ams.records import kinds as k
from ams.records.state import State
from ams.registry.recording.carrying import carry_over
from ams.registry.recording.histories import Histories, first_readable, head_of, readable
from ams.registry.recording.mending import TO_CARRY, Mending
from ams.registry.recording.registry import Publisher
from ams.registry.storing import home, memory, spares, vcs
from ams.registry.storing.identities import Keyring, held
from ams.registry.storing.journal import Journal, git_folder
from ams.registry.storing.settings import read_settings
from ams.registry.storing.signed import SignedCopy
from ams.registry.storing.source import Folder
from ams.registry.verifying.verify import verify
from ams.scoring.display import counted
from ams.tlog.beacon import clock_error
from ams.tlog.identity import fingerprint

CLOCK_TOLERANCE = 30
Status = Literal["fine", "note", "mended", "to mend", "problem"]


@dataclass(frozen=True)
class Diagnosis:
    area: str
    status: Status
    text: str


@dataclass
class Doctor:
    """With `dry_run` it mends nothing. With `set_aside` it gives up entries that are neither checked out nor pushed."""

    root: Path
    keyring: Keyring = field(default_factory=Keyring)
    identity: str | None = None
    offline: bool = False
    dry_run: bool = False
    set_aside: bool = False
    _state: State | None = None

    def examine(self) -> list[Diagnosis]:
        """A failure in one area does not hide the others."""
        found: list[Diagnosis] = []
        areas = {"ledger": self._registry, "home": self._home, "sandbox": self._sandbox, "clock": self._clock}
        for area, check in areas.items():
            try:
                for diagnosis in check():
                    found.append(diagnosis)
            except (AmsError, OSError) as error:
                found.append(Diagnosis(area, "problem", str(error)))
        return found

    def _registry(self) -> Iterator[Diagnosis]:
        if not any((self.root / name).exists() for name in ("ledger", "ams.toml")):
            yield Diagnosis("ledger", "note", f"{self.root} is not a registry; name one with -C.")
            for copy in sorted(home.home().glob("ledgers/*/ledger")):
                if head := head_of(Folder(copy.parent)):
                    yield Diagnosis("home", "note", f"It keeps {head.origin} ({_entries(head.size)}) in {copy}.")
            return
        read_settings(self.root)
        if git := git_folder(self.root):
            with closing(vcs.Repository(self.root)) as repository:
                yield from self._clone(repository, Journal(self.root, git))
        else:
            yield Diagnosis("git", "note", "This is not a git clone, so it can be verified but not recorded in.")
        if (pages := self.root / ".github/workflows/pages.yml").is_file() and b"cron:" in pages.read_bytes():
            remedy = "Take pages.yml and daily.yml from a registry that `ams init` makes in an empty folder."
            yield Diagnosis("git", "note", f"After 60 quiet days GitHub disables {pages}, pushes included. {remedy}")
        ledger = verify(self.root).ledger
        self._state = ledger.state
        yield Diagnosis("ledger", "fine", f"{ledger.state.origin} verifies, with {_entries(len(ledger.entries))}.")

    def _clone(self, repository: vcs.Repository, journal: Journal) -> Iterator[Diagnosis]:
        if repository.version()[:2] < vcs.OLDEST_GIT:
            raise UnavailableError("git", "it is too old", "Install version {}.{} or newer.".format(*vcs.OLDEST_GIT))
        repository.branch()  # Raises if git refuses the repository.
        try:
            if not self.offline:
                repository.fetch("So this clone is compared with what was fetched last.")
        except UnavailableError as error:
            yield Diagnosis("git", "note", str(error))
        with journal.locked():
            if not (known := first_readable(repository)):
                return
            self._state, copy = known.state, SignedCopy(known.state.opening.id)
            if not (copy.head() or memory.recall("signed", copy.opening) or self.identity or self._is_publisher()):
                yield Diagnosis("git", "note", "Only the publisher mends a ledger. To get theirs, clone it again.")
                return
            home.require_outside(self.root)
            with copy.made().journal.locked():
                mending = Mending(repository, journal, copy, known, giving_up=self.set_aside)
                faults = mending.faults()
                if not self.dry_run:
                    mending.mend()
        for fault in faults:
            yield Diagnosis(fault.area, self._outcome, f"{fault.found}. Remedy: {fault.mend}.")
        if not self.dry_run:
            yield from self._carry(copy)
        if not (self.dry_run and faults):
            yield self._pushed(repository, mending.histories)

    def _carry(self, copy: SignedCopy) -> Iterator[Diagnosis]:
        for marker in sorted(copy.set_aside.glob(f"*/{TO_CARRY}")):
            if rival := readable(Folder(marker.parent)):
                with Publisher(
                    self.root, identity=self.identity, keyring=self.keyring, assume_current=True
                ) as registry:
                    outcomes = list(carry_over(registry, rival))
                again = sum(not why for _, why in outcomes)
                text = f"Recorded again: {_entries(again)} of the history that is set aside in {marker.parent}."
                yield Diagnosis("ledger", "mended", text)
                for entry, why in (outcome for outcome in outcomes if outcome[1]):
                    text = f"Its {rival.place(entry)} was not recorded again: {why}. Repeat that step if you need it."
                    yield Diagnosis("ledger", "note", text)
                marker.unlink()

    def _pushed(self, repository: vcs.Repository, histories: Histories) -> Diagnosis:
        committed = f"The ledger is committed on {repository.branch()}"
        sizes = [head.size for head in map(head_of, histories.published.values()) if head]
        ours = head_of(Folder(self.root))
        if not sizes:
            return Diagnosis("git", "note", f"{committed}, and no remote has it. Pushing it also backs it up.")
        if ours and ours.size > max(sizes):
            return Diagnosis("git", "note", f"{committed}; `git push` publishes {_entries(ours.size - max(sizes))}.")
        return Diagnosis("git", "fine", f"{committed}, and pushed.")

    def _home(self) -> Iterator[Diagnosis]:
        if not (folder := home.home()).is_dir():
            yield Diagnosis("home", "note", f"{folder} is not made yet. If you have one elsewhere, set AMS_HOME.")
            return
        if self._state:
            home.require_outside(self.root)
        if not os.access(folder, os.W_OK):
            yield Diagnosis("home", "note", f"{folder} is read-only, which is enough for verifying only.")
        elif os.name == "posix" and folder.stat().st_mode & 0o077:
            if not self.dry_run:
                folder.chmod(0o700)
            yield Diagnosis("home", self._outcome, f"Other users could read {folder}. Remedy: close it to them.")
        free = f"{shutil.disk_usage(folder).free / 1e9:,.1f} GB free"
        yield Diagnosis(
            "home", "fine", f"{folder} holds {counted(len(held()), 'identity', 'identities')}, with {free}."
        )
        if state := self._state:
            if not (self.identity or self._is_publisher()):
                text = f"It lacks the publisher's identity, {fingerprint(state.publisher)}, and cannot record."
                yield Diagnosis("home", "note", text)
            yield from self._sealed(state)

    def _sealed(self, state: State) -> Iterator[Diagnosis]:
        work, mine = (git_folder(self.root) or self.root) / "ams", {each.fingerprint for each in held().values()}
        names = [*([self.identity] if self.identity else []), *held()]
        for entry in state.entries.values():
            digest = entry.body.document if isinstance(entry.body, k.Register) else getattr(entry.body, "sealed", "")
            if digest not in state.sealed or digest in state.revealed:
                continue
            if (kept := home.kept(digest)) and home.file_hash(kept) == digest:
                continue
            lost = f"What entry {entry.index} ({entry.body.kind}) sealed was {'damaged' if kept else 'not here'}"
            if spares.exists(work, digest) and (
                self.dry_run or spares.restore(work, digest, map(self.keyring.get, names))
            ):
                yield Diagnosis("home", self._outcome, f"{lost}. Remedy: restore it from this clone's spare copy.")
            elif kept or entry.fingerprint in mine:
                way_on = "Otherwise `ams run --again` makes another run." if isinstance(entry.body, k.Output) else ""
                remedy = "Copy sealed/ from the machine that recorded it, or from a newer backup."
                yield Diagnosis("home", "problem", f"{lost}. {remedy} {way_on}".strip())

    def _sandbox(self) -> Iterator[Diagnosis]:
        if cause := sandbox.problem():
            text = f"None can start, which matters only for running code: {cause}. {sandbox.remedy()}"
            yield Diagnosis("sandbox", "note", text)
        else:
            yield Diagnosis("sandbox", "fine", f"Code runs confined by {sandbox.back_end()}.")

    def _clock(self) -> Iterator[Diagnosis]:
        state, settings = self._state, read_settings(self.root)
        latest = max((entry.time.timestamp() for entry in state.entries.values()), default=0) if state else 0
        if (behind := latest - time.time()) > CLOCK_TOLERANCE:
            yield Diagnosis("clock", "problem", f"It is {behind:,.0f} s behind the ledger's latest entry. Set it.")
        elif not state or state.opening.body.offline or self.offline or not settings.beacon.enabled:
            yield Diagnosis("clock", "note", "It was not compared with an outside clock, since no beacon is in use.")
        else:
            try:
                error = clock_error(settings.beacon.url, settings.beacon.chain, timeout=settings.timeout)
            except UnavailableError as failure:
                yield Diagnosis("clock", "note", f"It could not be compared with the beacon. {failure}")
                return
            if abs(error) > CLOCK_TOLERANCE + settings.beacon.chain.period:
                way = "ahead of" if error > 0 else "behind"
                text = f"It is {abs(error):,.0f} s {way} the beacon, so a plan would name the wrong round. Set it."
                yield Diagnosis("clock", "problem", text)
            else:
                yield Diagnosis("clock", "fine", "It agrees with the beacon.")

    @property
    def _outcome(self) -> Status:
        return "to mend" if self.dry_run else "mended"

    def _is_publisher(self) -> bool:
        publisher = fingerprint(self._state.publisher) if self._state else None
        return any(each.fingerprint == publisher for each in held().values())


def _entries(count: int) -> str:
    return counted(count, "entry", "entries")
