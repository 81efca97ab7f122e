"""The inside of a run's sealed output.

run.json                                  the RunLog
stdout/REPEAT/ITEM, stderr/REPEAT/ITEM    ITEM is a blind id, or "packet" for all the items at once
solutions/REPEAT/ITEM/NAME                files that findings name; NAME is 16 hex digits of that name's SHA-256
fixes/ITEM/...                            files that replace those of the item's task
auditor/...                               the auditor's registered files, if its protocol publishes them
"""

from collections.abc import Iterable
from hashlib import sha256
from statistics import median_low
from typing import Literal

from ams.records.base import Count, Record

RUN_LOG = "run.json"
PACKET = "packet"
AUDITOR_FILES = "auditor"

Slot = tuple[int, str]
PauseReason = Literal["failures", "machine", "budget"]
PAUSES: dict[PauseReason, str] = {
    "failures": "the auditor kept failing",
    "machine": "the machine had a fault",
    "budget": "it reached its budget",
}


class Usage(Record, frozen=True):
    """As the auditor reported it; None where it did not. Cost is in millionths of a US dollar."""

    input_tokens: Count | None = None
    output_tokens: Count | None = None
    micro_usd: Count | None = None

    @property
    def tokens(self) -> int | None:
        return _sum((self.input_tokens, self.output_tokens))


def _sum(numbers: Iterable[int | None]) -> int | None:
    given = [number for number in numbers if number is not None]
    return min(sum(given), 2**53) if given else None


def total_usage(usages: Iterable[Usage | None]) -> Usage:
    """Each sum is None if nothing reported it."""
    given = list(filter(None, usages))
    return Usage(*(_sum(getattr(usage, name) for usage in given) for name in Usage.__struct_fields__))


class Attempt(Record, frozen=True):
    """One start of the auditor, or one submitted file, whose name is then in `submitted`."""

    repeat: Count
    item: str
    status: Literal["ok", "error", "timeout"]
    detail: str = ""
    submitted: str = ""
    milliseconds: Count | None = None
    usage: Usage | None = None

    @property
    def slot(self) -> Slot:
        return self.repeat, self.item

    def member(self, folder: str) -> str:
        return f"{folder}/{self.repeat}/{self.item}"

    def solution(self, name: str) -> str:
        return f"{self.member('solutions')}/{sha256(name.encode()).hexdigest()[:16]}"


class Effort(Record, frozen=True):
    """A run's totals. They name no item, so they are public while its output is sealed.

    Time and usage cover the retries too. `reporting` is how many of all those starts reported any usage.
    A run that ams 0.1.0 began has no time, and one on the whole packet has no median.
    """

    attempts: Count
    failed: Count
    retries: Count
    sittings: Count
    pauses: tuple[PauseReason, ...]
    kept_failures: bool
    milliseconds: Count | None
    median_milliseconds: Count | None
    reporting: Count
    usage: Usage


class RunLog(Record, frozen=True):
    """`attempts` are those that count, and `retried` the failures before them.

    `reached` is how many items a sequential run took before it stopped. `sittings` is how often `ams run` worked on
    it, and is 0 for findings that were submitted or that ams 0.1.0 recorded.
    """

    attempts: tuple[Attempt, ...]
    reached: Count | None = None
    retried: tuple[Attempt, ...] = ()
    sittings: Count = 0
    pauses: tuple[PauseReason, ...] = ()
    kept_failures: bool = False

    def effort(self) -> Effort | None:
        if not self.sittings:
            return None
        starts = (*self.attempts, *self.retried)
        timed = all(each.milliseconds is not None for each in starts)
        by_item = [each.milliseconds or 0 for each in self.attempts if timed and each.item != PACKET]
        return Effort(
            attempts=len(self.attempts),
            failed=sum(each.status != "ok" for each in self.attempts),
            retries=len(self.retried),
            sittings=self.sittings,
            pauses=self.pauses,
            kept_failures=self.kept_failures,
            milliseconds=_sum(each.milliseconds for each in starts) if timed else None,
            median_milliseconds=median_low(by_item) if by_item else None,
            reporting=sum(each.usage is not None for each in starts),
            usage=total_usage(each.usage for each in starts),
        )
