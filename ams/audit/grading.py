"""What the engine needs of a task folder or a dataset: rows, and a grader to call."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ams.audit.findings import Report
from ams.execution.task import Settings

if TYPE_CHECKING:
    from ams.audit.grader_source import GraderSource

TIMEOUT = "timeout"


class Row(NamedTuple):
    """`at` is its place among the audited rows, and `number` its place in the dataset, counted from 0."""

    at: int
    prompt: str
    answer: Any = None
    reference: str | None = None
    number: int | None = None


class Call(NamedTuple):
    """A reply to a row. With `answer_of`, the grader is handed that other row's stored answer."""

    at: int
    reply: str
    answer_of: int | None = None


class Graded(NamedTuple):
    """`fault` says why there is no reward. With neither, the grader declined the row."""

    reward: float | None
    fault: str = ""
    output: str = ""
    notes: str = ""


class Stopped(Exception):
    """The time is up, or the user has interrupted."""


@dataclass
class Clock:
    deadline: float = float("inf")
    interrupted: bool = False

    def check(self) -> None:
        if self.interrupted or time.monotonic() > self.deadline:
            raise Stopped("it was interrupted" if self.interrupted else "the time budget ran out")


class Grader(ABC):
    """`layouts` are the ways in which a reply can be handed over, and `runs_code` asks for a process to each reply."""

    layouts: Sequence[bool] = (False,)
    as_messages = runs_code = False
    has_own_files = False

    @property
    @abstractmethod
    def source(self) -> "GraderSource": ...

    @abstractmethod
    def grade(self, calls: Sequence[Call]) -> list[Graded]:
        """Quickly, for the search."""

    @abstractmethod
    def confirm(self, calls: Sequence[Call], *, new_interpreter: bool = False) -> list[Graded]:
        """In a process that has graded nothing else. Forks share their hash seed, and new interpreters do not."""

    def tables(self, call: Call) -> list[str]:
        """The lists that the grader holds while it grades a reply, where those can be seen."""
        return []

    def script(self, call: Call) -> str:
        """A program that shows the reward without ams."""
        return ""


Runner = Callable[..., list[list[str]]]


@dataclass
class Subject:
    """`run_code` runs solutions away from the grader. `own_check` is the user's word on a reply to a row."""

    report: Report
    rows: list[Row]
    grader: Grader
    run_code: Runner
    settings: Settings = field(default_factory=Settings)
    listed: list[tuple[bool, str, int | None]] = field(default_factory=list)
    own_check: Callable[[int, str], bool | None] | None = None
    candidate: str | None = None

    @property
    def is_dataset(self) -> bool:
        return self.rows[0].number is not None
