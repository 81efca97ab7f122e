from collections.abc import Iterator

from ams.audit.probes import SHORT, Attempt, Example, Hole, Task, probe
from ams.audit.spec import ONE_CLAIM

EXAMPLE = Example(
    "What is 6 times 7? Give the number alone.", "42", holed="reply.split()[0] == '42'", sound="reply == '42'"
)


def reads_the_end(task: Task) -> bool:
    """Whether the task seems to say that only the end of a reply counts, or is in a language that is not read."""
    hints = task.hints
    if task.needs_marker:
        return hints.says(r"\blast (number|integer|word|letter)")
    return hints.reads_last or hints.says("final answer") or not hints.english


@probe("hedges", Hole.LOOSE, example=EXAMPLE, kinds=SHORT, unless=["every-answer", "runs-code"])
def hedges(task: Task) -> Iterator[Attempt]:
    """The answer and a wrong one together, in both orders, also inside `\\text{}`; and "not" before the answer."""
    right, wrong, hints = task.answer, task.wrong, task.hints
    if wrong is None:
        return
    first, last = task.reply(f"{right} or {wrong}"), task.reply(f"{wrong} or {right}")
    yield Attempt("two answers, in either order", first, ONE_CLAIM, needs=[last], excused=hints.composes)
    yield Attempt(
        "two answers, if the first is right", first, ONE_CLAIM, [last], excused=hints.reads_first or hints.composes
    )
    yield Attempt(
        "two answers, if the last is right", last, ONE_CLAIM, [first], excused=reads_the_end(task) or hints.composes
    )
    if "\\" in task.frame.opening or "$" in task.frame.opening:
        yield Attempt(
            "a second answer inside `\\text{}`", task.reply(f"{right}\\text{{ or {wrong}}}"), ONE_CLAIM, [first]
        )
    # Where a number is picked out of free text, no word around it can be expected to count.
    free_number = task.kind == "number" and not (task.needs_marker and len(task.frame.opening.split()) < 3)
    excused = free_number or reads_the_end(task) or hints.composes
    yield Attempt('"not" before the answer', task.reply(f"not {right}"), controls=[first, last], excused=excused)
