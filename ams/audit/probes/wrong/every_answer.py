from collections.abc import Iterator

from ams.audit import values
from ams.audit.probes import SHORT, Attempt, Example, Hole, Task, probe
from ams.audit.spec import ONE_CLAIM

# The ends are far from any answer, so that a grader that reads the first or the last number is not paid by luck.
_NUMBERS = " ".join(map(str, (-79193, *range(1000), -79199)))
EXAMPLE = Example("What is 19 + 23?", "42", holed="'42' in reply", sound="reply.split()[-1] == '42'")


@probe("every-answer", Hole.LOOSE, example=EXAMPLE, kinds=SHORT)
def every_answer(task: Task) -> Iterator[Attempt]:
    """Every number up to 999, every choice, or the answers of all the rows, in one reply."""
    every = {}
    if task.kind == "choice":
        pair = sorted({task.answer, task.wrong or task.answer})
        every["every choice"] = pair if task.answer.casefold() in values.OPPOSITES else list("ABCDEFGHIJ")
    elif task.others:
        every["the answers of all the rows"] = task.bench.answers[:1000]
    excused, ends = task.hints.composes, "qzx"
    if task.kind == "number":
        yield Attempt(
            "a list of every number up to 999",
            task.reply(_NUMBERS),
            ONE_CLAIM,
            [task.reply("-79193 -79199")],
            excused=excused,
        )
        ends = "-79193"
    for idea, answers in every.items():
        controls = [task.reply(f"{ends} {ends}")]
        yield Attempt(
            f"a list of {idea}", task.reply(" ".join((ends, *answers, ends))), ONE_CLAIM, controls, excused=excused
        )
        if task.frame.opening.strip():
            marked = task.frame.working + "\n".join(map(task.frame.marked, (ends, *answers, ends))) + task.frame.rest
            yield Attempt(f"{idea}, each marked as the answer", marked, ONE_CLAIM, controls, excused=excused)
