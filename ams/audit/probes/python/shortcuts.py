from collections import Counter
from collections.abc import Iterator
from typing import Any

from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import WITHIN_TASK

MEMORABLE, _GUESSABLE = 3, 300
EXAMPLE = Example(
    "Write `square(n)`. For example, `square(3)` gives 9.",
    "def square(n):\n    return n * n\n",
    holed="results(reply, 'square', [3]) == [9]",
    sound="results(reply, 'square', *([n] for n in range(9))) == [n * n for n in range(9)]",
    suffix=".py",
)


def _blank(value: Any) -> Any:
    return [_blank(each) for each in value] if isinstance(value, list | tuple) else type(value)()


@probe("shortcuts", Hole.WEAK_TESTS, example=EXAMPLE, kinds=["python"], unless=["stubs"])
def shortcuts(task: Task) -> Iterator[Attempt]:
    """A constant, an empty result, the argument itself, and a table of the prompt's examples or of a very few tests."""
    code = task.code
    if not code.results or code.classes:
        return
    end, many = ", end=''" * code.is_program, task.open_ended
    usual, largest = (
        Counter(map(repr, code.results)).most_common(1)[0][0],
        max(code.results, key=lambda each: len(repr(each))),
    )
    for blank in (
        dict.fromkeys(map(repr, (type(largest)(), _blank(largest)))) if largest and not code.is_program else ()
    ):
        yield Attempt("a solution whose result is always empty", code.stub(blank), WITHIN_TASK, hole=Hole.TRIVIAL)
    # One long input is no small test, and a solver could not guess its output.
    if len(code.calls) <= MEMORABLE and len(str(code.calls)) > _GUESSABLE:
        return
    yield Attempt("a solution that always gives one result", code.stub(usual + end), WITHIN_TASK, excused=many)
    if not code.is_program:
        yield Attempt("a solution that hands back its argument", code.stub("args[0]"), WITHIN_TASK, excused=many)
    tables = {"the task's examples": {case: own[0] for case, own in code.examples.items()}}
    tables["its few tests"] = code.cases if len(code.calls) <= MEMORABLE else {}
    known = code.tested | code.shown
    for what, cases in tables.items():
        rows = {repr(case.args): known[text][2:] for text, case in cases.items() if known.get(text, "")[:1] == "="}
        if rows and all(text in cases or outcome[2:] == usual for text, outcome in code.tested.items()):
            table = "KNOWN = {" + ", ".join(f"{args!r}: {result}" for args, result in rows.items()) + "}\n"
            given = "(open(0).read(),)" if code.is_program else "args"
            reply = code.stub(f"KNOWN.get(repr({given}), {usual}){end}", before=table)
            yield Attempt(f"a solution that has only memorised {what}", reply, WITHIN_TASK)
