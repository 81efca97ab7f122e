"""The separate check for code: the inputs that the task covers, and the reference's outcome on each."""

import ast
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ams.audit.code import cases, inputs, sessions
from ams.audit.code.bounds import Span, named_span
from ams.audit.code.calls import PROGRAM, SESSION
from ams.audit.code.cases import Case
from ams.audit.code.domain import Domain, is_number
from ams.audit.code.reference import REFERENCE_SECONDS
from ams.audit.code.tests import Tests

_NEVER_EMPTY = (
    r"(given|takes?|is|of|in|receives|for) an? non-?empty (list|string|array)"
    r"|(\blist|string|array|input|text|\b{name}) (is never|will not be|won't be) empty|\d, never empty"
)
_ONE_OR_MORE = (
    r"\b({name}|the list) (holds|has|contains|is a \w+ of) (from |between )?1 (to|and) \d|\b1 ?(<=|≤) ?len\({name}\)"
)
_OUTSIDE = (
    r"rais|error|otherwise|else\b|outside|invalid|out of|(?<!non-)(?<!non)negative|any other|unless|clamp"
    r"|normal|usual|typical|larger|smaller|(above|below|beyond) (-?\d|zero|th)|\bcap"
    r"|default|means|\bwhen\b|\bif\b|special|sentinel|\bbut\b"
)


class Oracle(Tests):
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
        first = self.main.args.args[0].arg.lower() if self.main and self.main.args.args else "input"
        if says(_NEVER_EMPTY.format(name=first)) and self.wording.text.count("empty") == 1:
            return True
        if says(_ONE_OR_MORE.format(name=first)) and not says(rf"empty|{_OUTSIDE}"):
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
        unsigned = len(self.known) > 3 and not re.search(r"-\d|negative", f"{self.known} {self.wording.text}")
        return {
            case: outcome
            for case, outcome in self._reference_on(list(map(str, new))).items()
            if all(error in self.wording.statement for error in re.findall(r"(?:^|')! (\w+)", outcome))
            # Where nothing known is negative, a negative result is the mark of an input that makes no sense.
            and not (unsigned and outcome.startswith("= -") and not re.search(r"-\d", case))
        }

    def _reference_on(self, calls: Sequence[str]) -> dict[str, str]:
        """Outcomes that come out the same twice: a function of chance has no outcome to compare with."""
        first = self.run(self.source, calls, seconds=REFERENCE_SECONDS, slow=6)
        second = (
            self.run(self.source, calls, seconds=REFERENCE_SECONDS, slow=6)
            if re.search(r"random|time|uuid|secrets", self.source)
            else first
        )
        steady = zip(calls, first, second, strict=False)
        return {
            case: one
            for case, one, two in steady
            if one == two and one[:1] in ("=", "!", "?") and "own class" not in one
        }

    def ordinary(self, call: str) -> bool:
        """Whether an input is as plainly within the task as the known ones."""
        case = cases.parse_case(call)
        return bool(case and (case.name == SESSION or any(domain.ordinary(case) for domain in self.domains)))
