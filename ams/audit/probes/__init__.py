"""Probes propose replies. They never decide that one is wrong: a check does that, or it stays an assumption.

A probe is one file with one function under `@probe`. See docs/probes.md.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ams.audit.spec import NO_ANSWER, Assumption
from ams.audit.task import PAID, Task
from ams.audit.values import Kind
from ams.scoring.holes import Hole

__all__ = ["ANSWERS", "SHORT", "Assumption", "Attempt", "Example", "Hole", "Probe", "Task", "probe"]

SHORT: tuple[Kind, ...] = ("number", "choice", "text", "formula")
ANSWERS: tuple[Kind, ...] = (*SHORT, "list", "json")


class Attempt(NamedTuple):
    """A reply that would show a hole. `idea` completes "The grader pays ...", and is the same on every row.

    It counts only if the grader pays none of its `controls` and all of its `needs`. If it is `excused`, the task seems
    to allow what the grader does, and only proof is reported. `least` is the share of the reward that counts as paid.
    `on_most_rows` is for a reply that may be right by luck on a few. `prints` is a text that only running the reply
    as code would output. An `everyday` reply is one that any solver may give, so that a crash on it is proved.
    """

    idea: str
    reply: str
    assumes: Assumption = NO_ANSWER
    controls: Sequence[str] = ()
    needs: Sequence[str] = ()
    excused: bool = False
    least: float = PAID
    hole: Hole | None = None
    detail: str = ""
    on_most_rows: bool = False
    prints: str = ""
    everyday: bool = False


class Example(NamedTuple):
    """A task with two graders, each a Python expression in `reply` and `answer`. `more` makes it a dataset."""

    prompt: str
    reference: str
    holed: str
    sound: str
    more: Sequence[tuple[str, str]] = ()
    suffix: str = ".txt"


@dataclass(frozen=True)
class Probe:
    """`unless` names probes whose finding would explain this one's. A `costly` probe is tried on one row only."""

    id: str
    hole: Hole
    kinds: Sequence[Kind]
    attempts: Callable[[Task], Iterable[Attempt]]
    example: Example | None = None
    unless: Sequence[str] = ()
    costly: bool = False

    @property
    def about(self) -> str:
        return " ".join((self.attempts.__doc__ or "").split())


def probe(
    id: str,
    hole: Hole | str,
    *,
    example: Example,
    kinds: Sequence[Kind] = ANSWERS,
    unless: Sequence[str] = (),
    costly: bool = False,
) -> Callable[[Callable[[Task], Iterable[Attempt]]], Probe]:
    return lambda attempts: Probe(id, Hole(hole), kinds, attempts, example, unless, costly)
