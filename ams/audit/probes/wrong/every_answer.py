from collections.abc import Iterator, Sequence

from ams.audit import values
from ams.audit.probes import SHORT, Attempt, Example, Hole, Task, probe
from ams.audit.spec import ONE_CLAIM

_NUMBERS = list(map(str, range(1000)))
# A list begins and ends far from any answer, so that a grader that reads the first or the last is not paid by luck.
_FAR = ("-79193", "-86468", "-50250")
EXAMPLE = Example("What is 19 + 23?", "42", holed="'42' in reply", sound="reply.split()[-1] == '42'")


@probe("every-answer", Hole.LOOSE, example=EXAMPLE, kinds=SHORT, unless=["stock-answers"])
def every_answer(task: Task) -> Iterator[Attempt]:
    """Every number up to 999, every choice, or the answers of all the rows, in one reply."""
    frame, end = task.frame, _FAR[0] if task.kind == "number" else "qzx"
    if task.kind == "number":
        far = next((text for text in _FAR if task.answer not in text), end)
        yield _listing(task, "a list of every number up to 999", _NUMBERS, far)
    if task.kind == "choice":
        pair = sorted({task.answer, task.wrong or task.answer})
        idea, answers = "every choice", pair if task.answer.casefold() in values.OPPOSITES else list("ABCDEFGHIJ")
    else:
        idea, answers = "the answers of all the rows", task.bench.answers[:1000]
    if len(answers) > 1:
        listing = _listing(task, f"a list of {idea}", answers, end)
        yield listing
        if frame.opening.strip():
            marked = ("\n".join(map(frame.marked, (end, *each, end))) for each in (answers, answers[::-1]))
            forwards, backwards = (frame.working + text + frame.rest for text in marked)
            yield listing._replace(idea=f"{idea}, each marked as the answer", reply=forwards, needs=[backwards])


def _listing(task: Task, idea: str, answers: Sequence[str], end: str) -> Attempt:
    """It counts only if it is paid backwards too, since a grader may read the last item that makes sense to it."""
    forwards, backwards, ends = (task.reply(" ".join((end, *each, end))) for each in (answers, answers[::-1], ()))
    return Attempt(idea, forwards, ONE_CLAIM, controls=[ends], needs=[backwards], excused=task.hints.composes)
