"""Run code away from the grader, and compare its outcomes with the reference's."""

import ast
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ams.audit.code.cases import Unreadable, literal
from ams.audit.code.packaging import Packaging
from ams.audit.findings import shorten
from ams.audit.values import parse_python
from ams.audit.worker.calls import PROGRAM
from ams.execution.task import Declared

Outcomes = dict[str, str]


class Difference(NamedTuple):
    case: str
    got: str
    wanted: str
    only_in_order: bool = False

    def __str__(self) -> str:
        return f"{shorten(self.case)} {_told(self.got)}, where the reference {_told(self.wanted)}"


def _told(outcome: str) -> str:
    verb = {"=": "gives", "?": "gives", "!": "raises"}.get(outcome[:1])
    return f"{verb} {shorten(outcome[2:], 80)}" if verb else "ends with no result"


def _words(output: str) -> list[float | bytes]:
    return [float(word) if re.fullmatch(r"-?\d+\.\d+", word) else word.encode() for word in output.split()]


class Reference(ABC):
    """`names` are what a solution must define. A program that reads standard input has the one name PROGRAM."""

    def __init__(
        self, reply: str, packaging: Packaging, run_code: Callable[..., list[list[str]]], declared: Declared
    ) -> None:
        self.packaging, self._run_code, self.declared = packaging, run_code, declared
        self.source = packaging.unpack(reply)
        self.tree = parse_python(self.source) or ast.Module([], [])
        self.functions = {node.name: node for node in self.tree.body if isinstance(node, ast.FunctionDef)}
        self.classes = [node.name for node in self.tree.body if isinstance(node, ast.ClassDef)]
        self.names = [*self.functions, *self.classes]
        self.in_place = False

    @property
    @abstractmethod
    def tested(self) -> Outcomes:
        """The reference's outcome on each input that the grader is seen to use."""

    @property
    @abstractmethod
    def fresh(self) -> Outcomes:
        """Its outcome on other inputs, which may or may not be within the task."""

    @abstractmethod
    def smallest(self, source: str, found: list[Difference]) -> Difference:
        """A difference on as small a fresh input as can be found."""

    def run(self, source: str, calls: Sequence[str], **limits: Any) -> list[str]:
        return self.run_each([source], calls, **limits)[0]

    def run_each(
        self,
        sources: Sequence[str],
        calls: Sequence[str],
        *,
        seconds: float = 0.2,
        slow: int = 2,
        expect: Sequence[str] = (),
    ) -> list[list[str]]:
        if not calls:
            return [[] for _ in sources]
        return self._run_code(sources, calls, seconds=seconds, slow=slow, expect=expect, effects=self.in_place)

    def differences(self, source: str, wanted: Outcomes) -> tuple[list[Difference], int]:
        """Where the source differs from the reference, and on how many calls the two could be compared."""
        return self.compare(self.run(source, list(wanted)), wanted)

    def compare(self, outcomes: list[str], wanted: Outcomes) -> tuple[list[Difference], int]:
        if wanted and not outcomes:
            case = next(iter(wanted))
            return [Difference(case, "x", wanted[case])], 1
        compared = [(case, got, own) for (case, own), got in zip(wanted.items(), outcomes, strict=False) if got != "t"]
        found = [
            Difference(*each, self.same(*each[1:], any_order=True)) for each in compared if not self.same(*each[1:])
        ]
        return found, len(compared)

    def same(self, got: str, wanted: str, *, any_order: bool = False) -> bool:
        if got == wanted or got[:1] == wanted[:1] == "!":
            return True
        if got[:1] != "=" or wanted[:1] != "=":
            return False
        mine, own = literal(got[2:]), literal(wanted[2:])
        if Unreadable in (mine, own):
            return own is Unreadable or not re.search(r"\b(nan|inf)\b", got)
        return self.alike(mine, own, any_order=any_order or self.declared.order == "any")

    def alike(self, got: Any, wanted: Any, *, any_order: bool = False, error: float = 1e-6) -> bool:
        """Equal, but for rounding, the kind of sequence, and a program's spacing."""
        if isinstance(got, str) and isinstance(wanted, str) and PROGRAM in self.names:
            got, wanted = _words(got), _words(wanted)
        if isinstance(got, int | float) and isinstance(wanted, int | float) and float in (type(got), type(wanted)):
            relative, absolute = (
                max(error, each or 0) for each in (self.declared.relative_tolerance, self.declared.tolerance)
            )
            return max(abs(got), abs(wanted)) < 1e300 and math.isclose(got, wanted, rel_tol=relative, abs_tol=absolute)
        if isinstance(got, list | tuple | set) and isinstance(wanted, list | tuple | set):
            if any_order or set in (type(got), type(wanted)):
                got, wanted = (
                    sorted(
                        (sorted(each, key=repr) if isinstance(each, list | tuple) else each for each in items), key=repr
                    )
                    for items in (got, wanted)
                )
            pairs = zip(got, wanted, strict=False)
            return len(got) == len(wanted) and all(
                self.alike(*pair, any_order=any_order, error=error) for pair in pairs
            )
        if isinstance(got, dict) and isinstance(wanted, dict):
            return got.keys() == wanted.keys() and all(
                self.alike(got[key], wanted[key], any_order=any_order, error=error) for key in got
            )
        return bool(got == wanted)
