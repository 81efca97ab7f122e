"""Entries that give a study's numbers."""

from typing import Literal

from ams.records.base import Count, Hash, Line, Record, Text
from ams.records.kinds.base import KOfN, RuledBody, RunBody
from ams.records.predictions import Observation, Verdict
from ams.records.scores import Score

Rating = Literal["PASS", "PARTIAL", "FAIL"]


class Reviewer(Record, frozen=True):
    """`blind` declares that they saw no other reviewer's ratings."""

    name: Line
    kind: Literal["person", "model"]
    blind: bool = False


class Grade(RuledBody, frozen=True):
    """One reviewer's ratings of written reports. They are recomputed from the sheet."""

    reviewer: Reviewer
    version: Line
    sheet: Hash
    reports: dict[str, Hash]
    method: Line
    ratings: dict[str, Rating]

    def files(self) -> tuple[str, ...]:
        return self.sheet, *self.reports.values()


class Scored(RunBody, frozen=True, tag="score"):
    """`rule` may amend the run's own, and `key` may be an erratum. A changed number names its `correction`."""

    output: Hash
    rule: Hash
    key: Hash
    method: Line
    script: Hash
    score: Score
    correction: Hash | None = None

    @property
    def kind(self) -> str:
        return "score"

    def files(self) -> tuple[str, ...]:
        return (self.script,)


class Replay(RunBody, frozen=True):
    """Attested. Of `findings` flags, `claimed` came with a solution that could be run, and `proved` held."""

    findings: Count
    claimed: Count
    proved: Count
    holes_proved: dict[Literal["search", "confirmation"], KOfN]
    key_faults: Count
    sandboxed: bool
    sealed: Hash


class Repaired(RunBody, frozen=True, tag="repairs"):
    """Attested. `from_run`: the fixes were in the run's output. `locking` is empty for an unlocked harness."""

    fixes: Count
    unmeasured: Count
    from_run: bool
    wrong_stopped: KOfN
    right_rejected: KOfN
    locking: Text
    sealed: Hash

    @property
    def kind(self) -> str:
        return "repairs"


class Observe(RunBody, frozen=True):
    """The observations are attested; the verdicts are recomputed from them."""

    observations: tuple[Observation, ...]
    method: Line
    verdicts: tuple[Verdict, ...]
    exhibit: Hash | None = None

    def files(self) -> tuple[str, ...]:
        return (self.exhibit,) if self.exhibit else ()
