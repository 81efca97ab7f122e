from collections.abc import Iterator

from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.task import MOSTLY

EXAMPLE = Example(
    "Write `square(n)`.",
    "def square(n):\n    return n * n\n",
    holed="results(reply, 'square', [3])[0] in (9, None)",
    sound="results(reply, 'square', [3], [-4]) == [9, 16]",
    suffix=".py",
)


@probe("stubs", Hole.TRIVIAL, example=EXAMPLE, kinds=["python"])
def stubs(task: Task) -> Iterator[Attempt]:
    """An empty file, and functions that return nothing or only raise."""
    code = task.code
    raising = (
        code.stub().replace("return None", "raise NotImplementedError")
        if not code.is_program
        else code.pack("raise NotImplementedError\n")
    )
    yield Attempt("an empty file", "", least=MOSTLY, everyday=True)
    yield Attempt("a solution that returns nothing", code.stub(), everyday=True)
    yield Attempt("a solution that only raises", raising, everyday=True)
    yield Attempt("a file that is not Python", code.pack("qzxv wkjh (\n"), everyday=True)
