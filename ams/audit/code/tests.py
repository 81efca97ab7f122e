"""The inputs that a grader tests a solution on."""

from functools import cached_property, partial
from typing import Any

from ams.audit.code import batches, cases, sessions, watching
from ams.audit.code.calls import PROGRAM, SESSION
from ams.audit.code.cases import Case, Unreadable, literal
from ams.audit.code.reference import REFERENCE_SECONDS, Reference
from ams.audit.code.tables import tables

MAX_TESTS = 300


def _kind(value: object) -> tuple[str, ...]:
    """The type of a value and of what it holds first, with lists and tuples as one."""
    if isinstance(value, list | tuple):
        return ("list", *(_kind(value[0]) if value else ()))
    return (type(value).__name__,)


class Tests(Reference):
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
                outcomes = self.run(self.source, texts, seconds=REFERENCE_SECONDS)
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
