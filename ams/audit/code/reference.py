"""Run code away from the grader, and compare its outcomes with the reference's as the task would."""

import ast
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ams.audit.bench import Bench
from ams.audit.code import cases
from ams.audit.code.calls import PROGRAM
from ams.audit.code.cases import Case, Unreadable, literal, parse_case
from ams.audit.code.packaging import Packaging
from ams.audit.findings import shorten
from ams.audit.source import parse_python
from ams.audit.wording import Wording

REFERENCE_SECONDS = 0.02


@dataclass(frozen=True)
class Difference:
    case: str
    got: str
    wanted: str

    def __str__(self) -> str:
        return f"{shorten(self.case)} {_told(self.got)}, where the reference {_told(self.wanted)}"


def _told(outcome: str) -> str:
    verb = {"=": "gives", "?": "gives", "!": "raises"}.get(outcome[:1])
    return f"{verb} {shorten(outcome[2:], 80)}" if verb else "ends with no result"


def _words(output: str) -> list[float | bytes]:
    return [float(word) if re.fullmatch(r"-?\d+\.\d+", word) else word.encode() for word in output.split()]


class Reference:
    def __init__(self, bench: Bench, packaging: Packaging, wording: Wording) -> None:
        self.bench, self.packaging, self.wording = bench, packaging, wording
        self.source = source = packaging.unpack(bench.reference)
        self.tree = tree = parse_python(source) or ast.Module([], [])
        self.functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
        reads_input = re.search(r"\binput\(|\bstdin\b|open\(0\)", source)
        named = any(re.search(rf"\b{name}\(|`{name}`", wording.statement) for name in self.functions if name != "main")
        self.names = [PROGRAM] if reads_input and not named else list(self.functions)
        classes = [node.name for node in tree.body if isinstance(node, ast.ClassDef)]
        self.classes = [name for name in classes if re.search(rf"\b{name}\b", wording.statement)]
        self.effects = not self.classes and wording.says(r"in[- ]place|modif|mutat|unchanged|\balter")

    @cached_property
    def examples(self) -> dict[str, tuple[Case, Any]]:
        """Pairs without the function's name are taken for examples only if the reference bears most of them out."""
        statement = self.wording.statement
        shown = list(cases.examples(statement, self.names))
        for name in [name for name in self.functions if f"{name}(" in statement and PROGRAM not in self.names][:1]:
            bare = list(cases.bare_examples(statement, name))
            outcomes = self.run(self.source, [str(case) for case, _ in bare])
            agreed = sum(self.same(got, f"= {result!r}") for got, (_, result) in zip(outcomes, bare, strict=False))
            introduced = len(bare) == 1 and re.search(r"(?i)(example|e\.g\.),? \S+ (gives|returns) ", statement)
            lone = introduced and len(self.functions[name].args.args) == 1
            shown += bare if lone or agreed > max(1, len(bare) / 2) else []
        return {str(case): (case, result) for case, result in shown}

    @cached_property
    def any_order(self) -> bool:
        """Also where the reference sorts what it returns, and the task says nothing of order."""
        implied = r"smallest|largest|\btop\b|merge|first|sequence|rank|position|anagram|sorted|>>>|example"
        sorts = re.search(r"return sorted\(", self.source)
        return self.wording.any_order or bool(
            sorts and not self.wording.speaks_of_order and not self.wording.says(implied)
        )

    @cached_property
    def unstated_places(self) -> int | None:
        """The decimal places that the reference rounds to, if neither the task's words nor a number in it say so."""
        places = re.findall(r"\bround\(.*, (\d)\)", self.source)
        hinted = self.wording.says(r"round|decimal|places|nearest|cents?\b|penn|precis|digits|\bd\.?p\b|\d\.\d*[1-9]")
        return int(places[0]) if len(places) == 1 and not hinted else None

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
        return self.bench.call(sources, calls, seconds=seconds, slow=slow, expect=expect, effects=self.effects)

    def differences(self, source: str, wanted: dict[str, str]) -> tuple[list[Difference], int]:
        """Where the source differs from the reference, and on how many calls the two could be compared."""
        return self.compare(self.run(source, list(wanted)), wanted)

    def compare(self, outcomes: list[str], wanted: dict[str, str]) -> tuple[list[Difference], int]:
        if wanted and not outcomes:
            case = next(iter(wanted))
            return [Difference(case, "x", wanted[case])], 1
        compared = [(case, got, own) for (case, own), got in zip(wanted.items(), outcomes, strict=False) if got != "t"]
        return [Difference(*each) for each in compared if not self.same(*each[1:]) and not self._ties(*each)], len(
            compared
        )

    @cached_property
    def any_index(self) -> bool:
        return self.wording.many_answers and self.wording.says(r"\b(an|any|any such) (index|position)\b")

    def _ties(self, call: str, *outcomes: str) -> bool:
        """Whether two outcomes are places that hold equal items, in a task that takes any such place."""
        case = parse_case(call) if self.any_index else None
        places = [int(each[2:]) for each in outcomes if re.fullmatch(r"= \d{1,9}", each)]
        items = case.args[0] if case and case.args and isinstance(case.args[0], list) else []
        return len(places) == 2 and max(places) < len(items) and items[places[0]] == items[places[1]]

    def same(self, got: str, wanted: str) -> bool:
        if got == wanted:
            return True
        if got[:1] == wanted[:1] == "!":
            return not self.wording.says(r"\w(error|exception)\b")
        if got[:1] != "=" or wanted[:1] != "=":
            return False
        values = literal(got[2:]), literal(wanted[2:])
        if Unreadable in values:
            return values[1] is Unreadable or not re.search(r"\b(nan|inf)\b", got)
        return self.alike(*values)

    def alike(self, got: Any, wanted: Any, *, error: float = 1e-6) -> bool:
        """Equal, on the most generous reading of the task."""
        if isinstance(got, str) and isinstance(wanted, str) and PROGRAM in self.names:
            got, wanted = _words(got), _words(wanted)
        if isinstance(got, int | float) and isinstance(wanted, int | float) and float in (type(got), type(wanted)):
            stated = self.wording.tolerance
            relative = max(error, 2 * float(stated.relative)) if stated else error
            absolute = max(relative, 2 * float(stated.absolute)) if stated else error
            if (
                self.unstated_places
                and max(abs(got), abs(wanted)) < 1e300
                and abs(got - wanted) < 0.51 * 10**-self.unstated_places
            ):
                return True
            return max(abs(got), abs(wanted)) < 1e300 and math.isclose(got, wanted, rel_tol=relative, abs_tol=absolute)
        if isinstance(got, list | tuple | set) and isinstance(wanted, list | tuple | set):
            if self.any_order or self.wording.maybe_any_order or set in (type(got), type(wanted)):
                got, wanted = (
                    sorted(
                        (sorted(each, key=repr) if isinstance(each, list | tuple) else each for each in items), key=repr
                    )
                    for items in (got, wanted)
                )
            return len(got) == len(wanted) and all(
                self.alike(one, other, error=error) for one, other in zip(got, wanted, strict=True)
            )
        if isinstance(got, dict) and isinstance(wanted, dict):
            return got.keys() == wanted.keys() and all(self.alike(got[key], wanted[key], error=error) for key in got)
        return bool(got == wanted)

    def broken_example(self, source: str) -> str | None:
        """An example in the task's own words that the source gets wrong."""
        shown = {case: result for case, (_, result) in self.examples.items() if result is not Unreadable}
        if self.wording.many_answers:
            return None
        for case, outcome in zip(shown, self.run(source, list(shown)), strict=False):
            value = literal(outcome[2:]) if outcome.startswith("=") else Unreadable
            value = value[0] if self.effects and isinstance(value, tuple) else value
            comparable = type(value) is type(shown[case]) or {type(value), type(shown[case])} <= {int, float}
            if comparable and not self.alike(value, shown[case], error=0.01):
                got, stated = shorten(repr(value), 80), shorten(repr(shown[case]), 80)
                return f"{shorten(case)} gives {got}, where the task says {stated}"
        return None
