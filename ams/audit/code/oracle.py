"""The separate check for code: run a solution beside the reference, away from the grader."""

import ast
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from ams.audit.bench import Bench
from ams.audit.code import batches, cases, inputs, sessions, watching
from ams.audit.code.bounds import Span, named_span
from ams.audit.code.calls import PROGRAM, SESSION
from ams.audit.code.cases import Case, Unreadable, literal
from ams.audit.code.domain import Domain, is_number
from ams.audit.code.packaging import Packaging
from ams.audit.code.tables import tables
from ams.audit.findings import shorten
from ams.audit.source import parse_python
from ams.audit.wording import Wording

MAX_TESTS = 300
_REFERENCE_SECONDS = 0.02
_NEVER_EMPTY = (
    r"(given|takes?|is|of|in|receives|for) an? non-?empty (list|string|array)|(is never|will not be|won't be) empty"
)
_OUTSIDE = r"rais|error|otherwise|else\b|outside|invalid|out of|(?<!non-)(?<!non)negative|any other|unless|clamp"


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


def _kind(value: object) -> tuple[str, ...]:
    """The type of a value and of what it holds first, with lists and tuples as one."""
    if isinstance(value, list | tuple):
        return ("list", *(_kind(value[0]) if value else ()))
    return (type(value).__name__,)


def _words(output: str) -> list[float | bytes]:
    return [float(word) if re.fullmatch(r"-?\d+\.\d+", word) else word.encode() for word in output.split()]


class Oracle:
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
        self.examples = {str(case): (case, result) for case, result in cases.examples(wording.statement, self.names)}

    @cached_property
    def calls(self) -> list[str]:
        """The calls that the grader makes, as a copy of the reference notes them, or else as its tables list them."""
        spy = watching.spy(self.source, self.names + self.classes)
        noted = sessions.from_notes(self.bench.notes_of(self.packaging.pack(spy)))
        calls = list(dict.fromkeys(noted or self._listed_calls()))
        return batches.one_by_one(calls, partial(self.run, self.source)) if PROGRAM in self.names else calls

    def _listed_calls(self) -> list[str]:
        grader = self.bench.source
        calls = [str(case) for case, _ in cases.examples(grader.text, self.names)]
        named = [function for name, function in self.functions.items() if name in self.wording.statement]
        for function in (named or list(self.functions.values())[-1:]) if PROGRAM not in self.names else ():
            confirmed, plausible = [], []
            shown = {tuple(map(_kind, case.args)) for case, _ in self.examples.values() if case.name == function.name}
            for table in tables(grader, self.bench.tables(), function):
                if shown and sum(tuple(map(_kind, args)) in shown for args, _ in table) <= len(table) / 2:
                    continue
                texts = [str(Case(function.name, args)) for args, _ in table]
                outcomes = self.run(self.source, texts, seconds=_REFERENCE_SECONDS)
                agreed = sum(
                    self._gives(outcome, result) for outcome, (_, result) in zip(outcomes, table, strict=False)
                )
                if agreed > len(table) / 2:
                    confirmed += texts
                elif table[0][1] is Unreadable and sum(each[:1] == "=" for each in outcomes) > len(table) * 0.8 > 2:
                    plausible.append(texts)
            calls += confirmed or next(iter(plausible), [])
        return calls

    def _gives(self, outcome: str, result: Any) -> bool:
        value = literal(outcome[2:]) if outcome.startswith("=") else Unreadable
        value = value[0] if self.effects and isinstance(value, tuple) else value
        return value is not Unreadable and (self.alike(value, result) or result in (repr(value), str(value)))

    @cached_property
    def tested(self) -> dict[str, Case]:
        """Of those, the calls of functions that the task names."""
        named = [name for name in self.names if name in self.wording.statement] or self.names
        parsed = filter(None, map(cases.parse_case, self.calls[:MAX_TESTS]))
        return {str(case): case for case in map(self._by_position, parsed) if case.name in (*named, SESSION)}

    def _by_position(self, case: Case) -> Case:
        named, args = dict(case.named), case.args
        for parameter in self.functions[case.name].args.args[len(args) :] if case.name in self.functions else ():
            if parameter.arg not in named:
                break
            args += (named.pop(parameter.arg),)
        return Case(case.name, args, tuple(named.items()))

    @cached_property
    def any_order(self) -> bool:
        """Also where the reference sorts what it returns, and the task says nothing of order."""
        implied = r"smallest|largest|\btop\b|merge|first|sequence|rank|position|anagram|sorted|>>>|example"
        sorts = re.search(r"return sorted\(", self.source)
        return self.wording.any_order or bool(sorts and not self.wording.ordered and not self.wording.says(implied))

    @cached_property
    def unstated_places(self) -> int | None:
        """The decimal places that the reference rounds to, if neither the task's words nor a number in it say so."""
        places = re.findall(r"\bround\(.*, (\d)\)", self.source)
        hinted = self.wording.says(r"round|decimal|places|nearest|cents?\b|penn|precis|digits|\bd\.?p\b|\d\.\d*[1-9]")
        return int(places[0]) if len(places) == 1 and not hinted else None

    @cached_property
    def seeds(self) -> dict[str, Case]:
        known = self.tested | {text: case for text, (case, _) in self.examples.items()}
        named = [function for name, function in self.functions.items() if name in self.wording.statement]
        return known or {str(case): case for function in named for case in inputs.from_annotations(function)}

    @cached_property
    def main(self) -> ast.FunctionDef | None:
        called = [
            case.name for case in self.seeds.values() if case.name in self.wording.statement or len(self.functions) == 1
        ]
        return self.functions.get(max(called, key=called.count)) if called else None

    @cached_property
    def domains(self) -> list[Domain]:
        groups: dict[tuple[str, int], list[Case]] = {}
        for text, case in self.seeds.items():
            if self.known.get(text, "").startswith(("=", "?")) and case.name != SESSION:
                groups.setdefault((case.name, len(case.args)), []).append(case)
        return [Domain(group, self.wording, self.tree, self._spans(name)) for (name, _), group in groups.items()]

    def _spans(self, name: str) -> list[Span | None]:
        """What the task states for each parameter of a function, or for the one number that a program reads."""
        if name == PROGRAM:
            read = re.search(r"\bread (?:an? |one )?(?:\w+ )?([a-z])\b", self.wording.text)
            return [named_span(self.wording, read[1]) if read else None]
        names = [parameter.arg for parameter in self.functions[name].args.args]
        return [named_span(self.wording, own, [other for other in names if other != own]) for own in names]

    @cached_property
    def overstepped(self) -> dict[int, Span]:
        """The stated ranges that a few tests lie outside, by parameter, if the task says nothing of such inputs."""
        if not self.main or self.wording.says(_OUTSIDE):
            return {}
        calls = [case.args for case in self.seeds.values() if case.name == self.main.name]
        shown = [case.args for case, _ in self.examples.values() if case.name == self.main.name]

        def outside(at: int, span: Span, rows: list[tuple[Any, ...]]) -> int:
            return sum(is_number(each) and not span.holds([each]) for args in rows for each in args[at : at + 1])

        return {
            at: span
            for at, span in enumerate(self._spans(self.main.name))
            if span and 0 < outside(at, span, calls) < len(calls) / 2 and not outside(at, span, shown)
        }

    @cached_property
    def empty_left_open(self) -> bool:
        """Whether the task rules out an empty input, or never gives the stand-in that the reference returns for it."""
        says = self.wording.says
        if says(_NEVER_EMPTY) and self.wording.text.count("empty") == 1:
            return True
        empties = [text for text, case in self.seeds.items() if case.args[:1] in (([],), ("",))]
        if says(r"empty|\bno\b|\bnone\b|-1|\bif\b|otherwise|\b0\b|\bzero|default") or self.examples.keys() & empties:
            return False
        undefined = says(r"\b(mean|average|median)\b") and not says(r"\b(length|count|number of|how many)\b")
        stand_ins = {"= -1", "= None", *("= 0", "= 0.0") * undefined}
        return bool(empties) and set(self.run(self.source, empties)) <= stand_ins

    def _covered(self, case: Case) -> bool:
        if self.empty_left_open and case.args[:1] in (([],), ("",)):
            return False
        spans = self.overstepped.items() if self.main and case.name == self.main.name else ()
        return all(span.holds(list(filter(is_number, case.args[at : at + 1]))) for at, span in spans)

    @cached_property
    def known(self) -> dict[str, str]:
        """The reference's outcome on each known input that the task covers."""
        outcomes = self._reference_on(list(self.seeds))
        errors_stated = self.wording.says(r"rais|error|exception|throw|reject")
        return {
            case: outcome
            for case, outcome in outcomes.items()
            if (errors_stated or outcome[0] != "!") and self._covered(self.seeds[case])
        }

    @cached_property
    def fresh(self) -> dict[str, str]:
        """The reference's outcome on new inputs. An exception counts only if the task names it."""
        if self.wording.says(r"chip-?8|opcode|bytecode|\brom\b"):
            return {}
        new = [case for domain in self.domains for case in inputs.Variations(domain).inputs()]
        new += sessions.varied([case for case in self.seeds.values() if case.name == SESSION], self.wording)
        return {
            case: outcome
            for case, outcome in self._reference_on(list(map(str, new))).items()
            if all(error in self.wording.statement for error in re.findall(r"(?:^|')! (\w+)", outcome))
        }

    def _reference_on(self, calls: Sequence[str]) -> dict[str, str]:
        """Outcomes that come out the same twice: a function of chance has no outcome to compare with."""
        first = self.run(self.source, calls, seconds=_REFERENCE_SECONDS, slow=6)
        second = (
            self.run(self.source, calls, seconds=_REFERENCE_SECONDS, slow=6)
            if re.search(r"random|time|uuid|secrets", self.source)
            else first
        )
        steady = zip(calls, first, second, strict=False)
        return {
            case: one
            for case, one, two in steady
            if one == two and one[:1] in ("=", "!", "?") and "own class" not in one
        }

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
        return [Difference(*each) for each in compared if not self.same(*each[1:])], len(compared)

    def ordinary(self, call: str) -> bool:
        """Whether an input is as plainly within the task as the known ones."""
        case = cases.parse_case(call)
        return bool(case and (case.name == SESSION or any(domain.ordinary(case) for domain in self.domains)))

    def same(self, got: str, wanted: str) -> bool:
        if got == wanted:
            return True
        if got[:1] == wanted[:1] == "!":
            return not self.wording.says(r"\w(error|exception)\b")
        if got[:1] != "=" or wanted[:1] != "=":
            return False
        values = literal(got[2:]), literal(wanted[2:])
        return Unreadable in values or self.alike(*values)

    def alike(self, got: Any, wanted: Any, *, error: float = 1e-6) -> bool:
        """Equal, on the most generous reading of the task."""
        if isinstance(got, str) and isinstance(wanted, str) and PROGRAM in self.names:
            got, wanted = _words(got), _words(wanted)
        if isinstance(got, int | float) and isinstance(wanted, int | float) and float in (type(got), type(wanted)):
            stated = self.wording.tolerance
            error = max(error, 2 * float(max(stated.absolute, stated.relative))) if stated else error
            if (
                self.unstated_places
                and max(abs(got), abs(wanted)) < 1e300
                and abs(got - wanted) < 0.51 * 10**-self.unstated_places
            ):
                return True
            return max(abs(got), abs(wanted)) < 1e300 and math.isclose(got, wanted, rel_tol=error, abs_tol=error)
        if isinstance(got, list | tuple | set) and isinstance(wanted, list | tuple | set):
            if self.any_order or set in (type(got), type(wanted)):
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
