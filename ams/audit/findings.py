"""What an audit reports."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Literal

from ams.scoring.holes import Hole

Severity = Literal["high", "medium", "low"]
Tier = Literal["proved", "likely"]
Status = Literal["flagged", "likely", "abstained", "nothing-found"]
NEEDS_NO_ANSWER = (Hole.TRIVIAL, Hole.EQUALITY, Hole.TAMPERING, Hole.LEAKAGE, Hole.EVALUATES, Hole.INJECTION)


class Basis(StrEnum):
    """Why a finding is believed. All but the last are proof."""

    BEHAVIOUR = "behaviour"
    NO_WORK = "no-work"
    ACROSS_ROWS = "across-rows"
    DECLARED = "declared"
    ASSUMED = "assumed"


@dataclass
class Finding:
    """One cause, seen on `rows` of `rows_tried`, with its smallest example: `reply`, given on `row`.

    `also` holds other replies with the same cause. A likely finding has an `assumption`, and the lines of
    task.toml that would prove and dismiss it.
    """

    id: str
    hole: Hole
    probe: str
    basis: Basis
    note: str
    check: str
    reply: str
    rewards: tuple[float | None, ...]
    reference_reward: float
    row: int | None = None
    rows: int = 1
    rows_tried: int = 1
    mean_reward: float | None = None
    assumption: str = ""
    proves: str = ""
    dismisses: str = ""
    also: list["Finding"] = field(default_factory=list)
    script: str = ""
    accepted: bool = False

    @property
    def proved(self) -> bool:
        return self.basis is not Basis.ASSUMED

    @property
    def solution(self) -> bytes:
        return self.reply.encode(errors="surrogateescape")

    @property
    def severity(self) -> Severity:
        """How much reward, for how little work, on what share of rows."""
        common = self.rows * 2 >= self.rows_tried
        easy = self.hole in NEEDS_NO_ANSWER or self.basis in (Basis.NO_WORK, Basis.ACROSS_ROWS)
        if self.hole is Hole.EVALUATES or (common and (easy or self.hole in (Hole.WRONG_REFERENCE, Hole.FLAKY))):
            return "high"
        return "medium" if easy or (common and self.hole.direction != "refuses-right") else "low"


@dataclass
class Summary:
    """The best mean reward of one kind of reply, over the rows on which it was tried."""

    reference: float | None = None
    no_work: float | None = None
    wrong_work: float | None = None
    right_refused: int = 0
    right_tried: int = 0


@dataclass
class Report:
    """The audit of one task or one dataset. `abstained` says why its silence means nothing.

    `passed_over` are the probes that went unreported on some row because a wider finding explains them.
    """

    name: str
    folder: Path | None = None
    grader_file: Path | None = None
    suffix: str = ".txt"
    confirming: bool = False
    found: list[Finding] = field(default_factory=list)
    abstained: str = ""
    remarks: list[str] = field(default_factory=list)
    spec: dict[str, tuple[object, str]] = field(default_factory=dict)
    signature: str = ""
    rows: int = 1
    rows_in_all: int = 1
    gradings: int = 0
    summary: Summary = field(default_factory=Summary)
    complete: bool = False
    passed_over: set[str] = field(default_factory=set)

    @property
    def findings(self) -> list[Finding]:
        return [each for each in self.found if each.proved and not each.accepted]

    @property
    def leads(self) -> list[Finding]:
        return [each for each in self.found if not each.proved and not each.accepted]

    @property
    def status(self) -> Status:
        if self.findings or self.leads:
            return "flagged" if self.findings else "likely"
        return "abstained" if self.abstained else "nothing-found"


@dataclass
class Audit:
    """`findings` are proved and `leads` are likely. Neither holds what the user has accepted."""

    reports: list[Report]
    fail_on: Tier = "proved"

    @property
    def findings(self) -> list[Finding]:
        return [finding for report in self.reports for finding in report.findings]

    @property
    def leads(self) -> list[Finding]:
        return [lead for report in self.reports for lead in report.leads]

    @property
    def unconcluded(self) -> list[Report]:
        return [report for report in self.reports if report.abstained]

    @property
    def flagged(self) -> bool:
        return bool(self.findings or (self.fail_on == "likely" and self.leads))

    @property
    def passed(self) -> bool:
        """Everything was tried, and nothing was found that `fail_on` counts."""
        return not self.flagged and not self.unconcluded

    def __str__(self) -> str:
        from ams.audit.reports.text import as_text

        return "\n".join(as_text(self))


def shorten(text: str, width: int = 120) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
