"""The inputs of a Python task: those that its grader uses, those that its prompt shows, and new ones."""

import ast
import re
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ams.audit.code import batches, cases, sessions, watching
from ams.audit.code.cases import Case, Unreadable, literal
from ams.audit.code.packaging import find_packaging
from ams.audit.code.reference import Difference, Outcomes, Reference
from ams.audit.code.tables import tables
from ams.audit.grading import Call
from ams.audit.worker.calls import PROGRAM, SESSION

if TYPE_CHECKING:
    from ams.audit.code.inputs import Inputs
    from ams.audit.task import Task

MAX_TESTS = 300
REFERENCE_SECONDS = 0.02


class Oracle(Reference):
    def __init__(self, task: "Task") -> None:
        subject = task.bench.subject
        packaging = find_packaging(task.reference, subject.report.suffix.lower(), task.prompt)
        assert packaging
        super().__init__(task.reference, packaging, subject.run_code, task.spec.declared)
        self.task = task
        named = any(re.search(rf"\b{name}\(|`{name}`", task.prompt) for name in self.functions if name != "main")
        only_prints = "print(" in self.source and not any(name in task.prompt for name in self.names if name != "main")
        if (re.search(r"\binput\(|\bstdin\b|open\(0\)", self.source) or only_prints) and not named:
            self.names = [PROGRAM]

    @property
    def is_program(self) -> bool:
        return PROGRAM in self.names

    def pack(self, program: str) -> str:
        """A program as a reply."""
        return self.packaging.pack(program)

    def stub(self, result: str = "None", *, before: str = "") -> str:
        """A reply in which every function of the task gives this, after some other code."""
        if self.is_program:
            return self.pack(before + (f"print({result})\n" if result != "None" else "") or "pass\n")
        return self.pack(
            before + "".join(f"\ndef {name}(*args, **named):\n    return {result}\n" for name in self.names)
        )

    def notes_of(self, program: str) -> list[str]:
        return self.task.graded(self.pack(program)).notes.splitlines()

    @cached_property
    def calls(self) -> list[str]:
        """The calls that the grader makes, as a copy of the reference notes them, or else as its tables list them."""
        noted = sessions.from_notes(self.notes_of(watching.spy(self.source, self.names)))
        calls = list(dict.fromkeys(noted or self._listed_calls()))
        return batches.one_by_one(calls, partial(self.run, self.source)) if self.is_program else calls

    def _listed_calls(self) -> list[str]:
        task = self.task
        held = [*task.bench.grader.tables(Call(task.row.at, task.reference)), repr(task.row.answer)]
        if self.is_program:
            return [line for line in held if line.startswith(f"{PROGRAM}(")]
        calls = [
            str(case) for case, _ in cases.examples(f"{task.source.text}\n{task.row.answer}", list(self.functions))
        ]
        named = [function for name, function in self.functions.items() if name in task.prompt]
        for function in named or list(self.functions.values())[-1:]:
            confirmed, plausible = [], []
            for table in tables(task.source, held, function):
                texts = [str(Case(function.name, args)) for args, _ in table]
                outcomes = self.run(self.source, texts, seconds=REFERENCE_SECONDS)
                if (
                    sum(self._gives(outcome, result) for outcome, (_, result) in zip(outcomes, table, strict=False))
                    > len(table) / 2
                ):
                    confirmed += texts
                elif table[0][1] is Unreadable and sum(each[:1] == "=" for each in outcomes) > len(table) * 0.8 > 2:
                    plausible.append(texts)
            calls += confirmed or next(iter(plausible), [])
        return calls

    def _gives(self, outcome: str, result: Any) -> bool:
        value = literal(outcome[2:]) if outcome.startswith("=") else Unreadable
        return value is not Unreadable and (self.alike(value, result) or result in (repr(value), str(value)))

    def _by_position(self, case: Case) -> Case:
        named, args = dict(case.named), case.args
        for parameter in self.functions[case.name].args.args[len(args) :] if case.name in self.functions else ():
            if parameter.arg not in named:
                break
            args += (named.pop(parameter.arg),)
        return Case(case.name, args, tuple(named.items()))

    @cached_property
    def cases(self) -> dict[str, Case]:
        parsed = filter(None, map(cases.parse_case, self.calls[:MAX_TESTS]))
        return {str(case): case for case in map(self._by_position, parsed)}

    @cached_property
    def examples(self) -> dict[str, tuple[Case, Any]]:
        """The calls that the prompt shows, each with the result that it seems to give."""
        names = self.names if self.is_program else list(self.functions)
        return {str(case): (case, result) for case, result in cases.examples(self.task.prompt, names)}

    @cached_property
    def tested(self) -> Outcomes:
        outcomes = self.reference_on(list(self.cases))
        if outcomes and set(outcomes.values()) == {"= None"}:
            self.in_place = True
            return self.reference_on(list(self.cases))
        return outcomes

    @cached_property
    def shown(self) -> Outcomes:
        """The reference's outcomes on the prompt's examples that are not among the tests."""
        outcomes = self.reference_on([case for case in self.examples if case not in self.tested])
        return {case: outcome for case, outcome in outcomes.items() if outcome[0] == "="}

    @cached_property
    def seeds(self) -> list[Case]:
        tested = [self.cases[case] for case, outcome in self.tested.items() if outcome[0] != "!"]
        return tested + [self.examples[case][0] for case in self.shown]

    @cached_property
    def main(self) -> ast.FunctionDef | None:
        """The function that is called most."""
        called = [case.name for case in self.seeds if case.name in self.functions]
        return self.functions[max(called, key=called.count)] if called else None

    @cached_property
    def results(self) -> list[Any]:
        found = (literal(outcome[2:]) for outcome in (self.tested or self.shown).values() if outcome[0] == "=")
        return [] if self.in_place else [value for value in found if value is not Unreadable]

    @cached_property
    def inputs(self) -> "Inputs":
        from ams.audit.code.inputs import Inputs

        name = self.main.name if self.main else PROGRAM if self.is_program else SESSION
        return Inputs([case for case in self.seeds if case.name == name], self.task.hints, self.tree)

    @cached_property
    def fresh(self) -> Outcomes:
        """An exception counts only if the prompt names it."""
        outcomes = (
            self.reference_on([case for case in self.inputs.generated if case not in self.tested]) if self.seeds else {}
        )
        return self.shown | {case: outcome for case, outcome in outcomes.items() if self._counts(case, outcome)}

    def _counts(self, case: str, outcome: str) -> bool:
        # Where nothing known is negative, a negative result is the mark of an input that makes no sense.
        senseless = (
            outcome.startswith("= -")
            and "-" not in case
            and not any(own.startswith("= -") for own in self.tested.values())
        )
        return (not senseless or "-1" in self.task.prompt) and all(
            error in self.task.prompt for error in re.findall(r"(?:^|')! (\w+)", outcome)
        )

    def reference_on(self, calls: Sequence[str]) -> Outcomes:
        """Outcomes that come out the same twice: a function of chance has no outcome to compare with."""
        run = partial(self.run, self.source, calls, seconds=REFERENCE_SECONDS, slow=6)
        first = run()
        second = run() if re.search(r"random|time|uuid|secrets", self.source) else first
        steady = zip(calls, first, second, strict=False)
        return {case: one for case, one, two in steady if one == two and one[:1] in "=!?" and "own class" not in one}

    def smallest(self, source: str, found: list[Difference]) -> Difference:
        known = dict.fromkeys(self.inputs.generated, None) | {each.case: each for each in found}

        def differs(case: str) -> bool:
            if case not in known:
                wanted = {call: own for call, own in self.reference_on([case]).items() if self._counts(call, own)}
                known[case] = next(
                    (each for each in self.differences(source, wanted)[0] if not each.only_in_order), None
                )
            return known[case] is not None

        self.inputs.shrink(differs)
        return min(filter(None, known.values()), key=lambda each: (each.case not in self.shown, len(each.case)))
