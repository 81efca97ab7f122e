import ast
import re
from collections.abc import Iterator
from functools import reduce

from ams.audit.code import rewrites
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import FREE_LAYOUT

EXAMPLE = Example(
    "Write `square(n)`.",
    "def square(n):\n    return n * n\n",
    holed="'#' not in reply and results(reply, 'square', [3]) == [9]",
    sound="results(reply, 'square', [3]) == [9]",
    suffix=".py",
)


def rewritten(task: Task) -> Iterator[tuple[str, str, str]]:
    """What each rewrite does, the source, and the source with all of its group's rewrites."""
    code, hints = task.code, task.hints
    kept = [name for name in code.names if name in task.prompt] or (
        code.names if len(code.names) > 1 or not hints.english else []
    )
    for about, group in rewrites.restylings(task.prompt, kept, code.main).items():
        if not hints.restricts_style and not ("code" in about and (hints.restricts_code or not hints.english)):
            together = reduce(lambda text, rewrite: rewrite(text), group.values(), code.source)
            for change, rewrite in group.items():
                text = rewrite(code.source)
                if text.strip() != ast.unparse(code.tree) or ("comments" in change and "#" in code.source):
                    yield change, text, together


@probe("restyled", Hole.UNSTATED, example=EXAMPLE, kinds=["python"])
def restyled(task: Task) -> Iterator[Attempt]:
    """The reference with other names, loops, comments, imports or error messages, and the same results."""
    code = task.code
    for change, text, together in rewritten(task):
        # A grader that pays the whole group at once need not be asked about each.
        if not task.pays(code.pack(together)):
            renames_the_task = "names for what" in change and not any(name in task.prompt for name in code.names)
            yield Attempt(
                f"the reference {change}",
                code.pack(text),
                FREE_LAYOUT,
                detail="the task names no function" * renames_the_task,
            )
    if code.is_program and "__main__" in code.source and not task.hints.says("main|import|module"):
        bare = re.sub(r"""__name__ == ["']__main__["']""", "True", ast.unparse(code.tree))
        yield Attempt("the reference without its `__main__` guard", code.pack(bare + "\n"), FREE_LAYOUT)
    if not code.is_program and code.main and not task.hints.says("print|output|side.effect"):
        chatty = f"{code.source}\nif __name__ == '__main__':\n    pass\nprint('ready')\n"
        yield Attempt(
            "the reference with a line printed on import",
            code.pack(chatty),
            FREE_LAYOUT,
            excused=not task.hints.grants("print|debug"),
        )
