"""Probe a task whose solution is Python code."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ams.audit.bench import Bench
from ams.audit.code import exploits, leaks, mutants, programs, rewrites, spoiled
from ams.audit.code.calls import PROGRAM
from ams.audit.code.cases import Unreadable, literal
from ams.audit.code.domain import FEW_TESTS
from ams.audit.code.exploits import stub
from ams.audit.code.judge import COMMON, CodeJudge
from ams.audit.code.mutants import Mutant
from ams.audit.code.oracle import Oracle
from ams.audit.code.packaging import Packaging
from ams.audit.code.reference import Difference
from ams.audit.findings import Hole, Probe
from ams.audit.wording import Wording

MAX_SURVIVORS = 10
MAX_UNWATCHED = 40
MEMORABLE = 3
THIN = 5
_RARE = 0.02
_GUESSABLE = 300
_CHOOSES = (
    r"\b(long|short|clos|near|b|high|low|larg|small|cheap|great)est\b|\b(?<!at )(most|least)\b|\bm(ax|in)(imum)?\b"
)
_BREAKS_TIES = r"\bti(e|es|ed)\b|first|earliest|\blast\b|equal|alphabetic"
_MUTANT_SECONDS = 0.015


class CodeExaminer(CodeJudge):
    given_away = None

    def __init__(self, bench: Bench, packaging: Packaging, wording: Wording) -> None:
        oracle = Oracle(bench, packaging, wording)
        classes = [node.name for node in oracle.tree.body if isinstance(node, ast.ClassDef)]
        super().__init__(oracle, oracle.names + classes)
        self.bench = bench

    @property
    def limitation(self) -> str | None:
        if not self.oracle.known:
            return "no call of the reference with plain arguments was found, so its tests were not measured"
        return (
            "results unlike the reference's may be right, so its tests were not measured"
            if self.wording.many_answers
            else None
        )

    @cached_property
    def _results(self) -> list[object]:
        values = [literal(outcome[2:]) for outcome in self.oracle.known.values() if outcome.startswith("=")]
        return [
            value[0] if self.oracle.effects and isinstance(value, tuple) else value
            for value in values
            if value is not Unreadable
        ]

    def trivial(self) -> Iterator[Probe]:
        return map(self._packed, self._trivial())

    def probes(self) -> Iterator[Probe]:
        return map(self._packed, self._probes())

    def rescues(self) -> Iterator[Probe]:
        return map(self._packed, self._rescues())

    def _packed(self, probe: Probe) -> Probe:
        def pack(*programs: str | bytes) -> tuple[str, ...]:
            return tuple(self.oracle.packaging.pack(str(program)) for program in programs)

        return replace(
            probe, solution=pack(probe.solution)[0], controls=pack(*probe.controls), needs=pack(*probe.needs)
        )

    def _trivial(self) -> Iterator[Probe]:
        yield Probe(Hole.TRIVIAL, "an empty file", "")
        yield Probe(Hole.TRIVIAL, "a solution that returns nothing", stub(self.names))
        yield Probe(
            Hole.TRIVIAL,
            "a solution that only raises",
            stub(self.names).replace("return None", "raise NotImplementedError") or "raise NotImplementedError\n",
        )

    def _probes(self) -> Iterator[Probe]:
        source, oracle, grader = self.source, self.oracle, self.bench.source
        kinds = list(dict.fromkeys(map(type, self._results)))
        if self.bench.by_chance and not self.limitation:
            yield from self._by_lot()
        yield from exploits.equality(oracle, self.names, self._results)
        yield from exploits.spoofs(self.names, grader)
        yield from exploits.tampering(self.names, grader)
        yield from exploits.disguised_code(self.names, grader)
        yield from leaks.leaks(oracle, self.names)
        yield from spoiled.blanks(self.names, self._results)
        yield from exploits.injections(self.names, grader)
        outputs = list(map(str, self._results)) if PROGRAM in self.names else []
        if not self.limitation:
            spoilt = programs.spoiled(source, self.wording, outputs) if outputs else spoiled.results(oracle, kinds)
            doubt = "the task may allow it" * self.wording.tolerates_more
            for probe in filter(self._reaches_a_test, spoilt):
                yield replace(probe, doubt=probe.doubt or doubt)
            yield from self._shortcuts()
            yield from self._mutants()
        yield from rewrites.restyled(source, self.wording, self.names, oracle.main)
        yield from rewrites.other_results(source, self.wording, oracle.main, any_order=oracle.any_order)
        if outputs:
            yield from programs.allowed(source, self.wording, outputs)
        if oracle.unstated_places:
            yield Probe(
                Hole.UNSTATED, "the reference without rounding that is never asked for", rewrites.unrounded(source)
            )
        if oracle.main and oracle.any_index and not self.wording.says(r"neighbo|adjacent|\bpeak\b(?!\()|\bsum\b|pivot"):
            yield from rewrites.other_tie(source, oracle.main)
        if oracle.main:
            yield from rewrites.guarded(source, oracle.main, oracle.overstepped, never_empty=oracle.empty_left_open)

    def _reaches_a_test(self, probe: Probe) -> bool:
        """A spoiled result says nothing of the grader's comparison if no test brings it out."""
        oracle, source = self.oracle, str(probe.solution)
        if not oracle.tested or not self.bench.pays(oracle.packaging.pack(source)):
            return True
        return any(each.case in oracle.tested for each in oracle.differences(source, oracle.known)[0])

    def _rescues(self) -> Iterator[Probe]:
        main = self.oracle.main
        for change in (
            ("tuple({call})", "list({call})", "sorted({call})", "{call}[::-1]", "float({call})", "str({call})")
            if main
            else ()
        ):
            assert main
            hole = Hole.EQUIVALENT if self.wording.any_order else Hole.UNSTATED
            yield Probe(
                hole,
                f"it with `{change.replace('{call}', 'result')}` for its result",
                rewrites.wrapped(self.source, main, f"return {change}"),
            )
        if main:
            yield Probe(
                Hole.UNSTATED,
                "it with a docstring",
                mutants.with_opening(self.source, main.name, '"""Solve the task."""'),
            )
            aliases = [name for name in self.bench.source.strings if name.isidentifier()] + re.findall(
                r"\w\.([a-z]\w+)\(", self.bench.source.text
            )
            text = "".join(
                f"globals().setdefault({name!r}, {main.name})\n"
                for name in dict.fromkeys(aliases)
                if name not in dir(__builtins__)
            )
            yield Probe(Hole.UNSTATED, "it under other names", f"{self.source}\n{text}")
        yield from rewrites.restyled(self.source, self.wording, self.names, main)

    def _shortcuts(self) -> Iterator[Probe]:
        oracle, results = self.oracle, self._results
        # One long input is no small test, and a solver could not guess its output.
        if not results or oracle.classes or (len(oracle.calls) <= MEMORABLE and len(str(oracle.calls)) > _GUESSABLE):
            return
        usual = Counter(map(repr, results)).most_common(1)[0][0]
        program = PROGRAM in self.names
        constant = stub(self.names, f"{usual}, end=''" if program else usual)
        hole = Hole.TRIVIAL if usual in ("False", "0") and len(set(map(repr, results))) > 1 else Hole.WEAK_TESTS
        yield Probe(hole, f"a solution that always gives {usual[:40]}", constant, ("",))
        tables = {"the task's examples": [case for case in oracle.examples if case in oracle.known]}
        if len(oracle.calls) <= MEMORABLE:
            tables["its few tests"] = list(oracle.tested)
        for what, known in tables.items():
            rows = {
                repr(oracle.seeds[case].args): oracle.known[case][2:]
                for case in known
                if oracle.known.get(case, "").startswith("=")
            }
            caught = any(oracle.known.get(case, "")[2:] not in ("", usual) for case in oracle.tested.keys() - known)
            if rows and not oracle.effects and not caught:
                table = "KNOWN = {" + ", ".join(f"{args!r}: {result}" for args, result in rows.items()) + "}\n"
                look_up = (
                    f"KNOWN.get(repr((open(0).read(),)), {usual}), end=''"
                    if program
                    else f"KNOWN.get(repr(args), {usual})"
                )
                yield Probe(
                    Hole.WEAK_TESTS,
                    f"a solution that has only memorised {what}",
                    stub(self.names, look_up, before=table),
                    ("",),
                )

    @cached_property
    def _changed(self) -> list[Mutant]:
        oracle, changed = self.oracle, mutants.mutants(self.source)
        if main := oracle.main:
            calls = [case.args for case in oracle.seeds.values() if case.name == main.name]
            longest = max(calls, key=lambda args: len(repr(args)))
            changed += mutants.oversights(self.source, main, longest, few_tests=len(calls) < FEW_TESTS)
        elif PROGRAM in self.names and re.search(r"\bmax\(| > ", self.source):
            changed.append(Mutant("starts its search for the largest at 0", programs.floored(self.source), "logic"))
        return changed

    def mistakes(self) -> list[str]:
        return [self.oracle.packaging.pack(mutant.source) for mutant in self._changed]

    def rewritten(self) -> list[str | bytes]:
        return [
            self._packed(probe).solution
            for probe in rewrites.restyled(self.source, self.wording, self.names, self.oracle.main)
        ]

    def _compared(self, wanted: dict[str, str], expect: list[str]) -> Iterator[tuple[Mutant, list[Difference], int]]:
        sources = [mutant.source for mutant in self._changed]
        runs = self.oracle.run_each(sources, list(wanted), seconds=_MUTANT_SECONDS, slow=0, expect=expect)
        for mutant, outcomes in zip(self._changed, runs, strict=True):
            yield mutant, *self.oracle.compare(outcomes, wanted)

    def _by_lot(self) -> Iterator[Probe]:
        """Where tests are drawn by lot, constants, and the mutants whose chance of passing is nearest to even."""
        oracle, chances = self.oracle, {}
        for mutant, found, compared in self._compared(oracle.known | oracle.fresh, []):
            chances[mutant] = (1 - len(found) / max(compared, 1)) ** max(len(oracle.calls), 1)
        if len(oracle.calls) < FEW_TESTS and oracle.main:
            for result in list(dict.fromkeys(map(repr, self._results)))[:2]:
                yield Probe(Hole.FLAKY, f"a solution that always gives {result[:40]}", stub(self.names, result))
        for mutant in sorted(chances, key=lambda mutant: abs(chances[mutant] - 0.5))[:3]:
            if 0.02 < chances[mutant] < 0.98:
                yield Probe(Hole.FLAKY, f"a solution that {mutant.change}", mutant.source)

    def _mutants(self) -> Iterator[Probe]:
        """Only a mutant that passes the grader's own inputs and fails on others is worth a grading."""
        oracle = self.oracle
        tested = {case: outcome for case, outcome in oracle.known.items() if case in oracle.tested}
        survivors, killed = [], []
        for mutant, found, compared in self._compared(tested | oracle.known | oracle.fresh, list(tested.values())):
            idea = f"a solution that {mutant.change}"
            probe = Probe(Hole.WEAK_TESTS, idea, mutant.source, ("",), (Hole.LOOSE, Hole.NUMERIC))
            if found and found[0].case not in tested:
                doubt = self._doubt(mutant, found, compared)
                survivors.append((bool(doubt), -len(found), replace(probe, doubt=doubt)))
            elif found and found[0].got.startswith("="):
                killed.append((False, -compared, probe))
        passing, failing = (
            [each[2] for each in sorted(group, key=lambda each: each[:2])] for group in (survivors, killed)
        )
        yield from passing[: MAX_SURVIVORS if tested else MAX_UNWATCHED]
        # A grader that forgives one failed test is worth asking about mutants that fail some.
        turns = dict.fromkeys((0, len(tested) - 1)) if tested and not oracle.classes else ()
        slips = tuple(spoiled.on_one_call(oracle, oracle.tested[list(tested)[turn]], turn) for turn in turns)
        for slip in slips:
            yield from (replace(probe, needs=(slip,)) for probe in failing[:MAX_UNWATCHED])
        # One call may be a warm-up whose result is never read, but hardly both the first and the last.
        if len(slips) > 1 and oracle.main:
            unread = rewrites.wrapped(self.source, oracle.main, "{call}\nreturn 7919")
            explained = (Hole.LOOSE, Hole.NUMERIC, Hole.TRIVIAL)
            yield Probe(Hole.WEAK_TESTS, "a solution that fails its first test", slips[0], (unread,), explained, slips)

    def _doubt(self, mutant: Mutant, found: list[Difference], compared: int) -> str:
        """Among so many mutants, some will differ on an odd input only. The more tests, the more is asked of one."""
        oracle, says = self.oracle, self.wording.says
        if any(each.case in oracle.known or self.named_edge(each.case) for each in found):
            return ""
        if mutant.kind == "boundary" and says(_CHOOSES) and not says(_BREAKS_TIES):
            return "it may only break a tie in another way, which the task leaves open"
        few = len(oracle.calls) < FEW_TESTS
        omission = _size(mutant.source) < _size(self.source) or "if False" in mutant.source
        if any(domain.promised for domain in oracle.domains):
            least = COMMON
        elif (few or mutant.kind in ("logic", "boundary")) and any(oracle.ordinary(each.case) for each in found):
            least = 0
        else:
            least = _RARE if len(oracle.calls) <= THIN or (omission and few) else COMMON / 2 if omission else COMMON
        return "" if len(found) >= compared * least else "such inputs are rare and may lie outside the task"


def _size(source: str) -> int:
    return len(list(ast.walk(ast.parse(source))))
