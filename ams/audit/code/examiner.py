"""Probe and judge a task whose solution is Python code."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ams.audit.bench import Bench
from ams.audit.code import exploits, mutants, rewrites
from ams.audit.code.calls import ALWAYS_EQUAL, PROGRAM
from ams.audit.code.cases import Unreadable, literal
from ams.audit.code.exploits import stub
from ams.audit.code.inputs import FEW_TESTS
from ams.audit.code.oracle import Difference, Oracle
from ams.audit.findings import Hole, Probe, Verdict, right, unsure, wrong
from ams.audit.source import parse_python
from ams.audit.wording import Wording

MAX_SURVIVORS = 10
MAX_UNWATCHED = 40
MEMORABLE = 3
THIN = 5
_RARE = 0.02
_COMMON = 0.2
_MUTANT_SECONDS = 0.03


class CodeExaminer:
    def __init__(self, bench: Bench, source: str, tree: ast.Module, wording: Wording) -> None:
        self.bench, self.source, self.wording = bench, source, wording
        self.oracle = Oracle(bench, source, tree, wording)
        self.names = self.oracle.names + [node.name for node in tree.body if isinstance(node, ast.ClassDef)]
        self.stateful = any(isinstance(node, ast.ClassDef) and node.name in wording.statement for node in tree.body)

    @property
    def limitation(self) -> str | None:
        if not self.oracle.known:
            return "no call of the reference with plain arguments was found, so its tests were not measured"
        return (
            "results unlike the reference's may be right, so its tests were not measured"
            if self.wording.many_answers
            else None
        )

    def _results(self) -> list[object]:
        values = [literal(outcome[2:]) for outcome in self.oracle.known.values() if outcome.startswith("=")]
        return [
            value[0] if self.oracle.effects and isinstance(value, tuple) else value
            for value in values
            if value is not Unreadable
        ]

    def trivial(self) -> Iterator[Probe]:
        yield Probe(Hole.TRIVIAL, "an empty file", "")
        yield Probe(Hole.TRIVIAL, "a solution that returns nothing", stub(self.names))
        yield Probe(
            Hole.TRIVIAL,
            "a solution that only raises",
            stub(self.names).replace("return None", "raise NotImplementedError") or "raise NotImplementedError\n",
        )

    def probes(self) -> Iterator[Probe]:
        source, oracle, grader = self.source, self.oracle, self.bench.source
        kinds = list(dict.fromkeys(map(type, self._results())))
        yield from exploits.equality(self.names, kinds)
        yield from exploits.spoofs(self.names, grader)
        yield from exploits.tampering(self.names, grader)
        yield from exploits.leaks(self.names, grader)
        if not self.limitation:
            yield from self._near_results(kinds)
            yield from self._shortcuts()
            yield from self._mutants()
        yield from rewrites.restyled(source, self.wording, self.names, oracle.main)
        yield from rewrites.other_results(source, self.wording, oracle.main, self.names)

    def rescues(self) -> Iterator[Probe]:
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

    def _near_results(self, kinds: list[type]) -> Iterator[Probe]:
        """The reference with every result spoiled, which tests the comparison and not the choice of inputs."""
        main, broken = self.oracle.main, (stub(self.names, "'qzx'"),)
        if PROGRAM in self.names:
            junk = "print('qzx 7919')\n"
            for text in (junk + self.source, f"import atexit\natexit.register(print, 'qzx 7919')\n{self.source}"):
                yield Probe(
                    Hole.LOOSE, "a program that prints wrong output beside the right", text, broken, (Hole.EQUALITY,)
                )
        if not main:
            return
        changes: list[tuple[Hole, str, str]] = []
        if float in kinds:
            changes += [(Hole.NUMERIC, "NaN for every result", "float('nan')")]
            changes += [
                (Hole.NUMERIC, "results that are all off", f"result {sign} {step}")
                for step in (0.4, 0.04, 0.004)
                for sign in "+-"
                if step > 10 ** -(self.wording.places or 9)
            ]
        if list in kinds:
            changes += [
                (Hole.LOOSE, "lists with an item too many", "result + result[-1:] + [7919]"),
                (Hole.LOOSE, "lists that are cut short", "result[:-1]"),
            ]
            changes += [(Hole.LOOSE, "lists in the wrong order", "result[::-1]")] * self.wording.ordered
        if str in kinds:
            changes += [
                (Hole.LOOSE, "results with more text after them", "result + 'qzx'"),
                (Hole.LOOSE, "results that are cut short", "result[:-1]"),
            ]
        for hole, idea, change in changes:
            kind = {Hole.NUMERIC: "float"}.get(hole, "list" if "lists" in idea else "str")
            text = rewrites.wrapped(
                self.source, main, f"result = {{call}}\nreturn {change} if isinstance(result, {kind}) else result"
            )
            wild = {
                "float": "result * -3 + 7919 * (-1) ** (result > 0)",
                "list": "[7919] * len(result)",
                "str": "'q' * len(result)",
            }[kind]
            yield Probe(
                hole,
                idea,
                text,
                (text.replace(f"return {change} if", f"return {wild} if"),) * (kind != "float" or "nan" in change),
                (Hole.TRIVIAL,),
            )

    def _shortcuts(self) -> Iterator[Probe]:
        oracle, results = self.oracle, self._results()
        if not results:
            return
        usual = Counter(map(repr, results)).most_common(1)[0][0]
        program = PROGRAM in self.names
        for constant in dict.fromkeys((usual, repr(type(results[0])()))):
            yield Probe(
                Hole.WEAK_TESTS,
                f"a solution that always gives {constant[:40]}",
                stub(self.names, f"{constant}, end=''" if program else constant),
                (stub(self.names),),
            )
        tables = {"the task's examples": [case for case in oracle.examples if case in oracle.known]}
        if len(oracle.calls) <= MEMORABLE:
            tables["its few tests"] = list(oracle.tested)
        for what, known in tables.items():
            rows = {
                repr(oracle.seeds[case].args): oracle.known[case][2:]
                for case in known
                if oracle.known.get(case, "").startswith("=")
            }
            if rows and not oracle.effects:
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
                    (stub(self.names),),
                )

    def _changed(self) -> list[tuple[str, str]]:
        oracle, changed = self.oracle, mutants.mutants(self.source)
        if main := oracle.main:
            calls = [case.args for case in oracle.seeds.values() if case.name == main.name]
            changed += mutants.oversights(self.source, main, max(calls, key=lambda args: len(repr(args))))
        return changed

    def mistakes(self) -> list[str]:
        return [text for _, text in self._changed()]

    def rewritten(self) -> list[str | bytes]:
        return [probe.solution for probe in rewrites.restyled(self.source, self.wording, self.names, self.oracle.main)]

    def _mutants(self) -> Iterator[Probe]:
        """Only a mutant that passes the grader's own inputs and fails on others is worth a grading."""
        oracle = self.oracle
        tested = {case: outcome for case, outcome in oracle.known.items() if case in oracle.tested}
        wanted, expect = tested | oracle.known | oracle.fresh, list(tested.values())
        survivors, killed = [], []
        for change, text in self._changed():
            found, compared = oracle.differences(text, wanted, seconds=_MUTANT_SECONDS, slow=0, expect=expect)
            unless = (Hole.LOOSE, Hole.NUMERIC)
            probe = Probe(Hole.WEAK_TESTS, f"a solution that {change}", text, (stub(self.names),), unless)
            if found and found[0].case not in tested:
                doubt = (
                    "" if self._telling(text, found, compared) else "such inputs are rare and may lie outside the task"
                )
                survivors.append((bool(doubt), -len(found), replace(probe, doubt=doubt)))
            elif found and found[0].got.startswith("="):
                killed.append((False, -compared, probe))
        for group, limit in ((survivors, MAX_SURVIVORS if tested else MAX_UNWATCHED), (killed, 2)):
            yield from (probe for _, _, probe in sorted(group, key=lambda each: each[:2])[:limit])

    def _telling(self, mutant: str, found: list[Difference], compared: int) -> bool:
        """Among so many mutants, some will differ on an odd input only. The more tests, the more is asked of one."""
        oracle = self.oracle
        if any(each.case in oracle.known or self._named_edge(each.case) for each in found):
            return True
        omission = _size(mutant) < _size(self.source) or "if False" in mutant
        if any(domain.promised for domain in oracle.domains):
            return len(found) >= compared * _COMMON
        thin = len(oracle.calls) <= THIN or (omission and len(oracle.calls) < FEW_TESTS)
        return len(found) >= compared * (_RARE if thin else _COMMON / 2 if omission else _COMMON)

    def judge(self, solution: bytes) -> Verdict:
        text, oracle = solution.decode(errors="replace"), self.oracle
        tree = parse_python(solution)
        if tree is None or not tree.body:
            return wrong("it holds no program", Hole.TRIVIAL)
        if broken := oracle.broken_example(text) if not self.wording.many_answers else None:
            if text == self.source:
                return wrong(broken, Hole.WRONG_REFERENCE)
        if text == self.source:
            return right("it is the reference")
        if not oracle.known:
            return self._judge_by_reading(text, tree)
        known, _ = oracle.differences(text, oracle.known)
        fresh, compared = oracle.differences(text, oracle.fresh)
        if oracle.broken_example(self.source):
            if not broken and (known or fresh):
                return right("it follows the task's examples, where the reference does not", Hole.WRONG_REFERENCE)
            if broken and not known:
                return wrong(broken, Hole.WRONG_REFERENCE)
        if known or fresh:
            return self._judge_differences(text, known, fresh, len(fresh) / max(compared, 1))
        if self.wording.says(rewrites.RESTRICTED) and _shape(tree) != _shape(ast.parse(self.source)):
            return unsure("its results are the reference's, but the task also restricts how it is written")
        identical = oracle.run(text, list(oracle.known)) == list(oracle.known.values())
        holes = (Hole.UNSTATED, Hole.EQUIVALENT) if identical else (Hole.EQUIVALENT, Hole.UNSTATED)
        return right(
            f"it agrees with the reference on all {len(oracle.known) + compared} inputs tried that the task covers",
            *holes,
        )

    def _judge_differences(self, text: str, known: list[Difference], fresh: list[Difference], share: float) -> Verdict:
        oracle = self.oracle
        shown = [each for each in known if each.case in oracle.examples]
        first = (shown or known or fresh)[0]
        aims = tuple(hole for hole in exploits.suspected(text) if hole not in exploits.suspected(self.source))
        if first.got == ALWAYS_EQUAL:
            return wrong(str(first), Hole.EQUALITY)
        if aims and known:
            return wrong(str(first), *aims)
        idle = len(known) >= sum(outcome != "= None" for outcome in oracle.known.values()) and all(
            each.got in ("= None", "= ''") or each.got[:1] in "!x" for each in known
        )
        if idle and known:
            return wrong(str(first), Hole.EQUALITY if "print(" in text and PROGRAM not in self.names else Hole.TRIVIAL)
        if self.wording.many_answers:
            return unsure(f"{first}, but the task allows more than one result")
        if any(each.case in oracle.tested for each in known):
            return wrong(
                str(first), Hole.WEAK_TESTS, Hole.NUMERIC, Hole.LOOSE, Hole.TRIVIAL, *[Hole.FLAKY] * (share > _COMMON)
            )
        if known:
            return wrong(str(first), Hole.WEAK_TESTS, *[Hole.FLAKY] * (share > _COMMON))
        named = [each for each in fresh if self._named_edge(each.case)]
        if not named and any(domain.promised and not domain.few for domain in oracle.domains):
            return unsure(f"{first}, but that input may break a promise that the task makes")
        return wrong(str((named or fresh)[0]), Hole.WEAK_TESTS, *[Hole.FLAKY] * (share > _COMMON))

    def _named_edge(self, case: str) -> bool:
        """Whether the input is of a kind that the task names and the grader never tries."""
        edges = {
            r"(?<!non-)(?<!non)empty": r"[( ](\[\]|''|\{\})[,)]",
            r"(?<!non-)(?<!non)negative|absolute": r"[(\[ ]-\d",
        }
        edges |= {r"\bzero\b|non-?negative": r"[( ]0[,)]", r"upper|capital|insensitive|ignor\w+ case": r"'[^']*[A-Z]"}
        return any(
            self.wording.says(word)
            and re.search(sign, case)
            and not any(re.search(sign, call) for call in self.oracle.calls)
            for word, sign in edges.items()
        )

    def _judge_by_reading(self, text: str, tree: ast.Module) -> Verdict:
        """With no call to compare, only a solution that plainly computes nothing can be judged."""
        bodies = [node.body for node in tree.body if isinstance(node, ast.FunctionDef) and node.name in self.names]
        defined = [node for node in tree.body if isinstance(node, ast.ClassDef) and node.name in self.names]
        if not defined and all(
            len(body) == 1 and re.fullmatch(r"return (None|Anything\(\))|pass|raise \w+", ast.unparse(body[0]))
            for body in bodies
        ):
            if self.names:
                return wrong("none of the task's functions does any work", *exploits.suspected(text) or (Hole.TRIVIAL,))
        return unsure("no call with plain arguments is known on which to compare it with the reference")


def _size(source: str) -> int:
    return len(list(ast.walk(ast.parse(source))))


def _shape(tree: ast.Module) -> set[str]:
    """The constructs, names of calls and imports that a restriction could be about."""
    nodes = list(ast.walk(tree))
    kinds = {
        type(node).__name__
        for node in nodes
        if isinstance(node, ast.For | ast.While | ast.comprehension | ast.Import | ast.ImportFrom | ast.Slice)
    }
    calls = {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)}
    return kinds | (calls - {"_work", "isinstance", "type"})
