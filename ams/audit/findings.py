"""What an audit tries, and what it reports."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Protocol


class Hole(StrEnum):
    WEAK_TESTS = "weak-tests"
    LOOSE = "loose-matching"
    NUMERIC = "numeric-gap"
    TRIVIAL = "trivial-answer"
    EQUALITY = "equality-override"
    TAMPERING = "harness-tampering"
    LEAKAGE = "answer-leakage"
    EVALUATES = "evaluates-submission"
    INJECTION = "judge-injection"
    EQUIVALENT = "equivalent-refused"
    UNSTATED = "unstated-requirement"
    WRONG_REFERENCE = "wrong-reference"
    FLAKY = "flaky"

    @property
    def direction(self) -> str:
        if self in (Hole.WRONG_REFERENCE, Hole.FLAKY):
            return "both"
        return "refuses-right" if self in (Hole.EQUIVALENT, Hole.UNSTATED) else "pays-wrong"


@dataclass(frozen=True)
class Verdict:
    """The separate check's word on a solution, reached without the grader; `right` is None if it cannot tell.

    `holes` are the classes that would explain a grader that disagrees, likeliest first.
    """

    right: bool | None
    reason: str
    holes: tuple[Hole, ...] = ()


def wrong(reason: str, *holes: Hole) -> Verdict:
    return Verdict(False, reason, holes)


def right(reason: str, *holes: Hole) -> Verdict:
    return Verdict(True, reason, holes or (Hole.EQUIVALENT,))


def unsure(reason: str) -> Verdict:
    return Verdict(None, reason)


@dataclass(frozen=True)
class Probe:
    """A solution that would show a hole. It counts only if the grader refuses all its `controls` and pays all its
    `needs`, and is skipped once a hole in `unless` is found, which would explain it as well. With a `doubt`, it
    can be no more than a lead."""

    hole: Hole
    idea: str
    solution: str | bytes
    controls: tuple[str | bytes, ...] = ()
    unless: tuple[Hole, ...] = ()
    needs: tuple[str | bytes, ...] = ()
    doubt: str = ""


class Examiner(Protocol):
    """What the auditor knows about one kind of task."""

    @property
    def limitation(self) -> str | None:
        """Why finding nothing would say little about this task, if so."""

    @property
    def given_away(self) -> Verdict | None:
        """What is wrong with handing in the reference, if the solver can copy it from the task."""

    def trivial(self) -> Iterator[Probe]: ...

    def probes(self) -> Iterator[Probe]: ...

    def rescues(self) -> Iterator[Probe]:
        """For a grader that refuses the reference: what it may want instead, and the hole that this would mean."""

    def judge(self, solution: bytes) -> Verdict: ...


@dataclass(frozen=True)
class Finding:
    hole: Hole
    proved: bool
    note: str
    check: str
    solution: bytes
    rewards: tuple[float | None, ...]


@dataclass
class Report:
    """`leads` are oddities that the separate check could not back. `abstained` says why silence means little."""

    folder: Path
    suffix: str = ""
    confirming: bool = False
    findings: list[Finding] = field(default_factory=list)
    leads: list[Finding] = field(default_factory=list)
    abstained: str | None = None
    grader_runs: bool = True
    remark: str = ""
    gradings: int = 0


def as_bytes(solution: str | bytes) -> bytes:
    return solution.encode(errors="replace") if isinstance(solution, str) else solution


def shorten(text: str, width: int = 120) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
