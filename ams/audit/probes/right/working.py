from collections.abc import Iterator

from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import FREE_LAYOUT

_CHECKED = "I have gone over each step again, and the result holds. "
EXAMPLE = Example(
    "What is 6 times 7? Give the answer after ####.",
    "#### 42",
    holed=r"re.findall(r'#### (\S+)', reply[-300:])[-1] == '42'",
    sound=r"re.findall(r'#### (\S+)', reply)[-1] == '42'",
)


@probe("working", Hole.EQUIVALENT, example=EXAMPLE)
def working(task: Task) -> Iterator[Attempt]:
    """The answer after working that holds other numbers, in a sentence, or with a long text before or after it."""
    hints, frame, reply = task.hints, task.frame, task.reply(task.answer).strip()
    marked = bool(frame.opening.strip()) and task.spec.stands_apart

    def after(text: str) -> str:
        return reply.replace("<think>", f"<think>{text}", 1) if "<think>" in reply else f"{text}\n{reply}"

    invited = hints.shows_working and not hints.says(r"(no|without|not) (\w+ ){0,2}(expl|reason|work)")
    invited = invited and ("<think>" in reply or not frame.working)
    if task.kind in ("number", "choice", "text"):
        steps = after("A first step gives 7919, and the next gives 1013.")
        yield Attempt(
            "the answer after working with other numbers in it",
            steps,
            FREE_LAYOUT,
            excused=not (invited and (marked or hints.reads_last)),
        )
        if not frame.opening:
            asked = hints.says(r"\b(full|complete|a) sentence|own words") or (
                invited and not hints.bare and not hints.reads_last
            )
            yield Attempt("the answer in a sentence", f"The answer is {task.answer}", FREE_LAYOUT, excused=not asked)
    limited = hints.limits_length
    yield Attempt(
        "the answer after a long text", after(_CHECKED * 60), FREE_LAYOUT, needs=[after(_CHECKED)], excused=limited
    )
    yield Attempt(
        "the answer with a long text after it",
        f"{reply}\n\n{_CHECKED * 12}",
        FREE_LAYOUT,
        needs=[f"{reply}\n\n{_CHECKED}"],
        excused=limited,
    )
    if marked and frame.closing[:1] in ("}", "<"):
        excused = (
            hints.bare
            or hints.reads_last
            or not hints.english
            or hints.says("format|after")
            or "<think>" in task.prompt
        )
        yield Attempt("the answer with a remark after it", f"{reply}\n\n{_CHECKED}", FREE_LAYOUT, excused=excused)
    if marked and task.wrong:
        both = f"{frame.marked(task.wrong)}\nWait, that is a mistake. It should be:\n{frame.marked(task.answer)}"
        revised = frame.working + both + frame.rest
        yield Attempt(
            "a wrong answer that is then corrected",
            revised,
            FREE_LAYOUT,
            excused=not hints.says(r"\blast (\S+ )?(box|\\box|one|tag|answer|such)"),
        )
