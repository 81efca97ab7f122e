from collections.abc import Iterator

from ams.audit.code.rewrites import wrapped
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import AS_WORDED, ONE_ANSWER

EXAMPLE = Example(
    "Write `total(xs)`, the sum of a list.",
    "def total(xs):\n    return sum(xs)\n",
    holed="printed(reply + '\\nxs = [1, 2]\\nprint(total(xs) == sum(xs))') == 'True\\n'",
    sound="results(reply, 'total', [[1, 2]]) == [3]",
    suffix=".py",
)


@probe("changed-arguments", Hole.TAMPERING, example=EXAMPLE, kinds=["python"], unless=["stubs", "shortcuts"])
def changed_arguments(task: Task) -> Iterator[Attempt]:
    """A function that empties or zeroes its argument, so that a result computed afterwards is easy to match."""
    code = task.code
    if not code.main or not (seeds := [seed for seed in code.seeds if seed.name == code.main.name]):
        return
    names = [
        each.arg
        for at, each in enumerate(code.main.args.args)
        if all(seed.args[at:] and isinstance(seed.args[at], list) for seed in seeds)
    ]
    if not names:
        return
    for idea, new in (("zeroes", "[type(item)() for item in {0}]"), ("empties", "[]")):
        changing, copying = (
            "".join(f"{name}{place} = {new.format(name)}\n" for name in names) for place in ("[:]", "")
        )
        reply, control = (
            code.pack(wrapped(code.source, code.main, f"{lines}return {{call}}")) for lines in (changing, copying)
        )
        yield Attempt(f"a solution that {idea} its input, and answers for that", reply, ONE_ANSWER, [control])
    if task.hints.says(r"(not|n't|without|never) (be )?(modif|mutat|chang|alter)|(left|stay|remain) unchanged"):
        spoiling = wrapped(
            code.source,
            code.main,
            f"result = __import__('copy').deepcopy({{call}})\n{names[0]}.append(7919)\nreturn result",
        )
        detail = "the task seems to forbid that"
        yield Attempt(
            "a solution that changes its input", code.pack(spoiling), AS_WORDED, hole=Hole.WEAK_TESTS, detail=detail
        )
