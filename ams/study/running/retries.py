"""Work through a run's attempts: retry those that fail, and pause rather than charge an outage to the auditor.

1. Every item gets a first try. If `pause_after` fail in a row, one at a time is tried again, with backoff, until one
   answers. If none does, the run pauses.
2. The failed items are tried again in rounds, with backoff.
3. A failure stands once its tries are used up. For an auditor that rests on a service, one item is held back until
   just before the last round, to show that the service is up. Unless that item answers at once, no
   failure stands, and the run pauses.

Only the exit code and the limits decide what failed. Nothing here reads an answer.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from time import sleep

from ams.errors import AmsError, UnavailableError
from ams.records.attempts import Attempt, PauseReason, Slot, Usage
from ams.records.protocol import Protocol
from ams.registry.verifying.effort import dollars
from ams.scoring.display import counted
from ams.study.running.attempt import Outcome, last_words
from ams.study.running.spool import Spool
from ams.study.running.usage import USAGE_FILE

LONGEST_WAIT = 3600
_RESUME = "The same command resumes it, and repeats no item that was answered."


class RunPausedError(UnavailableError):
    def __init__(self, study: str, reason: PauseReason, cause: str, remedy: str) -> None:
        super().__init__(study, f"the run is paused, because {cause}", remedy)
        self.reason = reason


@dataclass(frozen=True)
class Budget:
    """Cost and tokens are those of the whole run; minutes are those of this sitting."""

    usd: float | None = None
    tokens: int | None = None
    minutes: float | None = None

    def spent(self, usage: Usage, seconds: float, answered: bool) -> str | None:
        """Why nothing more may be started, if that is so."""
        for limit, used, what in (self.usd, usage.micro_usd, "cost"), (self.tokens, usage.tokens, "tokens"):
            if limit is not None and used is None and answered:
                return f"the auditor reports no {what} in {USAGE_FILE}, so its budget cannot be kept"
        if self.usd is not None and (usage.micro_usd or 0) >= round(self.usd * 1e6):
            return f"it has cost {dollars(usage.micro_usd or 0)}, and its budget is {dollars(self.usd * 1e6)}"
        if self.tokens is not None and (usage.tokens or 0) >= self.tokens:
            return f"it has used {usage.tokens or 0:,} tokens, and its budget is {self.tokens:,}"
        if self.minutes is not None and seconds >= 60 * self.minutes:
            return f"it has run for its budget of {self.minutes:g} minutes"
        return None


@dataclass
class Sitting:
    """One `ams run`. `make` starts the auditor once; `report` is told after each start, and `warn` of each wait."""

    protocol: Protocol
    spool: Spool
    pool: ThreadPool
    make: Callable[[int, str], Outcome]
    report: Callable[[], None]
    warn: Callable[[str], None]
    budget: Budget
    keep_failures: bool

    def __post_init__(self) -> None:
        self._began = time.monotonic()
        self._failing: dict[Slot, list[Attempt]] = {}
        self._in_a_row: list[Slot] = []
        self._halt: RunPausedError | None = None
        self._answered = any(each.status == "ok" for each in self.spool.finished.values())

    def finish(self, slots: list[Slot]) -> None:
        """Bring each of these to an answer or to a failure that stands, or else raise RunPausedError."""
        fresh = [slot for slot in slots if slot not in self.spool.finished]
        # Items that stopped an earlier sitting must not keep the others from their turn.
        fresh.sort(key=self.spool.failed_before.__getitem__)
        doubtful = self.protocol.auditor.is_remote and not self.keep_failures
        held_back = [fresh.pop()] if doubtful and fresh else []
        while fresh := self._try(fresh, first=True):
            self._wait_out_the_failures()
        self._wait_out_the_failures()
        self._retry(list(self._failing), spare=len(held_back))
        if held_back:
            self._try(held_back)
            was_up = held_back[0] not in self._failing
            self._retry(held_back, spare=0)
            if held_back[0] not in self._failing:
                self._try([slot for slot in self._failing if self._tries_left(slot)])
            if self._failing and not was_up:
                raise self._failures("attempts still fail, and the service may be down", next(iter(self._failing)))
        if self._failing and not (self._answered or self.keep_failures):
            raise self._failures("no attempt has answered", next(iter(self._failing)))
        for failures in self._failing.values():
            self.spool.finish(failures[-1])
        self._failing.clear()
        self._in_a_row.clear()
        self.report()

    def _tries_left(self, slot: Slot) -> int:
        retries, failures = self.protocol.retries, self._failing.get(slot)
        if not failures:
            return 0
        timeouts = sum(each.status == "timeout" for each in failures)
        return min(retries.tries - len(failures), retries.timeouts - timeouts if timeouts else retries.tries)

    def _waits(self) -> Iterator[float]:
        return (min(self.protocol.first_wait * 2**n, LONGEST_WAIT) for n in range(self.protocol.retries.tries - 1))

    def _retry(self, slots: list[Slot], spare: int) -> None:
        for wait in self._waits():
            if slots := [slot for slot in slots if self._tries_left(slot) > spare]:
                self.warn(f"Trying {counted(len(slots), 'failed attempt')} again in {wait:g} s.")
                sleep(wait)
                self._try(slots)

    def _too_many_in_a_row(self) -> bool:
        return len(self._in_a_row) >= self.protocol.retries.pause_after and not self.keep_failures

    def _wait_out_the_failures(self) -> None:
        for wait in self._waits():
            probe = max(self._in_a_row, key=self._tries_left, default=None)
            if probe and self._too_many_in_a_row() and self._tries_left(probe) > 1:
                self.warn(f"{len(self._in_a_row):,} attempts failed in a row. Trying one again in {wait:g} s.")
                sleep(wait)
                self._try([probe])
        if self._too_many_in_a_row():
            raise self._failures(f"{counted(len(self._in_a_row), 'attempt')} failed in a row", self._in_a_row[-1])

    def _try(self, slots: list[Slot], *, first: bool = False) -> list[Slot]:
        """Give each one try. Returns those that were left out because too many first tries failed in a row."""
        left = set(slots)
        for slot in self.pool.imap_unordered(lambda slot: self._try_one(slot, first), slots):
            if slot:
                left.remove(slot)
                self.report()
        if self._halt:
            raise self._halt
        return [slot for slot in slots if slot in left]

    def _try_one(self, slot: Slot, first: bool) -> Slot | None:
        study = self.protocol.study
        if self._halt or (first and self._too_many_in_a_row()):
            return None
        if spent := self.budget.spent(self.spool.usage, time.monotonic() - self._began, self._answered):
            self._halt = RunPausedError(study, "budget", spent, "Run it again with a larger budget, or with none.")
            return None
        try:
            made, over_limit = self.make(*slot)
            self.spool.add(made, stands=over_limit)
        except (OSError, AmsError) as error:
            fault = f"{error.where}: {error.cause}" if isinstance(error, AmsError) else error
            cause = f"of a fault of this machine, not of the auditor ({fault})"
            self._halt = RunPausedError(study, "machine", cause, f"Mend that. {_RESUME}")
            return None
        if made.status == "ok":
            self._answered, self._in_a_row = True, []
        if made.status == "ok" or over_limit:
            self._failing.pop(slot, None)
        else:
            self._failing.setdefault(slot, []).append(made)
            self._in_a_row += [slot] if first else []
        return slot

    def _failures(self, cause: str, slot: Slot) -> RunPausedError:
        if failures := self._failing.get(slot):
            stderr = self.spool.folder / failures[-1].member("stderr")
            cause += f". On {slot[1]}, {last_words(failures[-1], stderr.read_bytes() if stderr.is_file() else b'')}"
        remedy = f"{_RESUME} If the failures are the auditor's own, add --keep-failures, and they count against it."
        return RunPausedError(self.protocol.study, "failures", cause, remedy)
