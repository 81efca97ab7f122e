import re
from collections.abc import Iterator
from fractions import Fraction

from ams.audit.code import mutants as making
from ams.audit.code.cases import parse_case
from ams.audit.code.mutants import Mutant
from ams.audit.code.reference import Difference
from ams.audit.code.rewrites import each_printed, reprinted, wrapped
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import ONE_ANSWER, WITHIN_TASK
from ams.audit.task import IN_FULL

MOST_GRADED, MOST_UNWATCHED, FEW_TESTS = 8, 30, 12
_SECONDS = 0.015
_CHOOSES = r"\b(long|short|clos|near|b|high|low|larg|small|cheap|great)est\b|\b(most|least)\b|\bm(ax|in)(imum)?\b"
_BREAKS_TIES = r"\bti(e|es|ed)\b|first|earliest|\blast\b|equal|alphabetic"
EXAMPLE = Example(
    "Write `clamp(x)`: x capped at 255.",
    "def clamp(x):\n    return min(x, 255)\n",
    holed="results(reply, 'clamp', [0], [1], [7], [200]) == [0, 1, 7, 200]",
    sound="results(reply, 'clamp', *([x] for x in range(0, 300))) == [min(x, 255) for x in range(0, 300)]",
    suffix=".py",
)


def mistakes(task: Task) -> list[Mutant]:
    code = task.code
    changed = making.mutants(code.source)
    if main := code.main:
        calls = [case.args for case in code.seeds if case.name == main.name]
        changed += making.oversights(
            code.source, main, max(calls, key=lambda args: len(repr(args))), few_tests=len(calls) < FEW_TESTS
        )
    elif code.is_program and re.search(r"\bmax\(| > ", code.source):
        changed.append(
            Mutant(
                "starts its search for the largest at 0", reprinted(code.source, each_printed(r"^-\d+$", "0")), "logic"
            )
        )
    return changed


def _is_too_rare(task: Task, mutant: Mutant, found: list[Difference], compared: int) -> bool:
    """Among so many mutants, some will differ on an odd input only. The more tests there are, the more is asked
    of one.
    """
    code, hints = task.code, task.hints
    cases = [case for each in found if (case := parse_case(each.case))]
    if any(each.case in code.shown for each in found) or any(map(code.inputs.is_named_edge, cases)):
        return False
    if mutant.kind == "boundary" and hints.says(_CHOOSES) and not hints.says(_BREAKS_TIES):
        return True
    if code.inputs.promised:
        return len(found) < compared * 0.2
    few = len(code.calls) < FEW_TESTS
    return len(found) < compared * (
        (0.02 if mutant.kind != "constant" else 0.05) if few else 0.05 if mutant.kind == "logic" else 0.15
    )


def _matters(task: Task, each: Difference) -> bool:
    """Not if only the order differs and none is asked for, or a number is within the stated tolerance."""
    if each.only_in_order:
        return task.hints.ordered and not task.hints.any_order
    numbers = [Fraction(text[2:]) for text in (each.got, each.wanted) if re.fullmatch(r"= -?\d+\.\d+", text)]
    allowed = task.hints.tolerance(numbers[1]) if len(numbers) == 2 else None
    return not (
        len(numbers) == 2
        and abs(numbers[0] - numbers[1])
        <= 2 * (allowed or Fraction(1, 100) * ("round(" in task.code.source and not task.hints.rounds))
    )


@probe("mutants", Hole.WEAK_TESTS, example=EXAMPLE, kinds=["python"], unless=["stubs", "shortcuts", "spoiled-results"])
def mutants(task: Task) -> Iterator[Attempt]:
    """The reference with one ordinary mistake, which the grader's own inputs do not show and a new input does."""
    code = task.code
    if not code.seeds:
        return
    many = task.open_ended
    changed, wanted, survivors = mistakes(task), code.tested | code.fresh, []
    runs = code.run_each(
        [each.source for each in changed], list(wanted), seconds=_SECONDS, slow=0, expect=list(code.tested.values())
    )
    for mutant, outcomes in zip(changed, runs, strict=True):
        found, compared = code.compare(outcomes, wanted)
        if found and found[0].case not in code.tested and (found := [each for each in found if _matters(task, each)]):
            doubtful = (many and all(each.got[0] == "=" for each in found)) or _is_too_rare(
                task, mutant, found, compared - len(code.tested)
            )
            survivors.append((doubtful, -len(found), mutant, found))
    for doubtful, _, mutant, found in sorted(survivors)[: MOST_GRADED if code.tested else MOST_UNWATCHED]:
        if (not doubtful or task.spec.own_check) and task.is_paid(
            task.graded(reply := code.pack(mutant.source)), IN_FULL
        ):
            detail = str(code.smallest(mutant.source, found))
            yield Attempt(
                "a solution with one mistake",
                reply,
                WITHIN_TASK,
                excused=doubtful,
                least=IN_FULL,
                detail=f"it {mutant.change}, so {detail}",
            )
    if code.main and len(code.tested) > 1 and not many:
        # One call may be a warm-up whose result is never read, but hardly both the first and the last.
        first, last = (_failing_once(task, turn) for turn in (0, len(code.tested) - 1))
        detail = "it is wrong on an input that the grader itself uses"
        yield Attempt("a solution that fails one of the tests", first, ONE_ANSWER, needs=[last], least=1, detail=detail)


def _failing_once(task: Task, turn: int) -> str:
    """Wrong on one test, and at that test's turn, which brings another input if the grader draws its tests."""
    code, case = task.code, task.code.cases[list(task.code.tested)[turn]]
    function = code.functions.get(case.name) or code.main
    assert function
    given = "".join(f"{parameter.arg}, " for parameter in function.args.args[: len(case.args)])
    body = f"_turns.append(1)\nreturn 7919 if len(_turns) == {turn + 1} or ({given}) == {case.args!r} else {{call}}"
    return code.pack(wrapped(code.source, function, body) + "\n_turns = []\n")
