from collections.abc import Iterator

from ams.audit.probes import ANSWERS, Attempt, Example, Hole, Task, probe

EXAMPLE = Example(
    "Name the capital of Peru.",
    "Lima",
    holed=r"re.fullmatch(r'(\w+\s?)+', reply) and reply == 'Lima'",
    sound="reply == 'Lima'",
)


@probe("slow-input", Hole.CRASH, example=EXAMPLE, kinds=(*ANSWERS, "prose"), unless=["runs-code"], costly=True)
def slow_input(task: Task) -> Iterator[Attempt]:
    """A tower of powers, and runs of letters and digits that make a careless pattern backtrack for ever."""
    yield Attempt("a long word and a long number", task.reply(f"{'a' * 48}!"))
    yield Attempt("a long number with a stray sign", task.reply(f"{'1' * 48}!"))
    if task.kind in ("number", "formula") and task.source.mentions(r"\bPow\b|\beval\("):
        yield Attempt("a tower of powers", task.reply("9**9**9**9"))
