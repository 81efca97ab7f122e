"""Say whether a piece of code is right, by the task's examples and by the reference."""

import ast
import re

from ams.audit.code import exploits, rewrites
from ams.audit.code.calls import ALWAYS_EQUAL, PROGRAM
from ams.audit.code.domain import FEW_TESTS
from ams.audit.code.oracle import Oracle
from ams.audit.code.reference import Difference
from ams.audit.findings import Hole, Verdict, right, unsure, wrong
from ams.audit.source import parse_python

COMMON = 0.2


class CodeJudge:
    def __init__(self, oracle: Oracle, names: list[str]) -> None:
        self.oracle, self.names, self.source, self.wording = oracle, names, oracle.source, oracle.wording

    def judge(self, solution: bytes) -> Verdict:
        oracle = self.oracle
        text = oracle.packaging.unpack(solution)
        tree = parse_python(text)
        if tree is None or not tree.body:
            return wrong("it holds no program", Hole.TRIVIAL)
        if text == self.source:
            broken = oracle.broken_example(text)
            return wrong(broken, Hole.WRONG_REFERENCE) if broken else right("it is the reference")
        defined = [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
        if oracle.main and len(defined) == 1 and oracle.main.name not in self.wording.statement:
            text += f"\n{oracle.main.name} = {defined[0]}\n"
        broken = oracle.broken_example(text)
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
        aims = self._aims(text)
        if any(each.got == ALWAYS_EQUAL for each in known or fresh):
            return wrong(str(first), Hole.EQUALITY)
        if aims and (known or share > COMMON):
            return wrong(str(first), *aims)
        blank = (
            "= None",
            "= ''",
            *("= False", "= 0") * (not self.wording.many_answers),
            *("= []", "= {}") * (not self.wording.says(r"(may be|possibly) empty|subse[tq]")),
        )
        idle = len(known) >= sum(outcome not in blank for outcome in oracle.known.values()) and all(
            each.got in blank or each.got[:1] in "!x" or "'! AttributeError'" in each.got for each in known
        )
        if idle and known:
            spoofs = "print(" in text and PROGRAM not in self.names
            return wrong(str(first), Hole.EQUALITY if spoofs else Hole.TRIVIAL, *[Hole.FLAKY] * oracle.bench.by_chance)
        if self.wording.many_answers:
            return unsure(f"{first}, but the task allows more than one result")
        # Random tests may miss a rare input without fault; missing a common one, or being few, makes them a lottery.
        by_luck = [Hole.FLAKY] * (share > COMMON or len(oracle.calls) < 2 * FEW_TESTS)
        if any(each.case in oracle.tested for each in known):
            return wrong(str(first), Hole.WEAK_TESTS, Hole.NUMERIC, Hole.LOOSE, Hole.TRIVIAL, *by_luck)
        if known:
            return wrong(str(first), Hole.WEAK_TESTS, *by_luck)
        named = [each for each in fresh if self.named_edge(each.case)]
        if not named and any(domain.promised and not domain.few for domain in oracle.domains):
            return unsure(f"{first}, but that input may break a promise that the task makes")
        plainest = next((each for each in fresh if oracle.ordinary(each.case)), fresh[0])
        return wrong(str(named[0] if named else plainest), Hole.WEAK_TESTS, *by_luck)

    def _aims(self, text: str) -> tuple[Hole, ...]:
        grader = self.oracle.bench.source
        aims = [
            hole for hole in exploits.suspected(text, grader) if hole not in exploits.suspected(self.source, grader)
        ]
        own = set(re.findall(r"\w+", self.source)) | _bound_names(text)
        borrowed = {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)} - own
        return (*aims, *[Hole.LEAKAGE] * bool(borrowed & set(grader.names)))

    def named_edge(self, case: str) -> bool:
        """Whether the input is of a kind that the task names and the grader never tries."""
        edges = {
            r"(?<!to )empty|\b0 to \d+ [a-z]+s\b": r"[( ](\[\]|''|\{\})[,)]",
            r"negative|absolute|(from|between) -\d": r"[(\[ ]-\d",
        }
        edges |= {
            r"\bzero\b|non-?negative": r"[( ]0[,)]",
            r"upper|capital|insensitive|(ignor\w+|either|any|regardless of) case": r"'[^']*[A-Z]",
        }
        return any(
            self.wording.admits(word)
            and re.search(sign, case)
            and not any(re.search(sign, call) for call in self.oracle.calls)
            for word, sign in edges.items()
        )

    def _judge_by_reading(self, text: str, tree: ast.Module) -> Verdict:
        """With no call to compare, only a solution that plainly computes nothing can be judged."""
        bodies = [node.body for node in tree.body if isinstance(node, ast.FunctionDef) and node.name in self.names]
        defined = [node for node in tree.body if isinstance(node, ast.ClassDef) and node.name in self.names]
        if (
            not defined
            and all(
                len(body) == 1 and re.fullmatch(r"return (None|Anything\(\))|pass|raise \w+", ast.unparse(body[0]))
                for body in bodies
            )
            and self.names
        ):
            return wrong("none of the task's functions does any work", *self._aims(text) or (Hole.TRIVIAL,))
        return unsure("no call with plain arguments is known on which to compare it with the reference")


def _bound_names(text: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(text)))
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return stored | {node.arg for node in nodes if isinstance(node, ast.arg)}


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
