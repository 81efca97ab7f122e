from collections.abc import Iterator

from ams.audit.probes import SHORT, Attempt, Example, Hole, Task, probe
from ams.audit.spec import ANY_FORM

EXAMPLE = Example(
    "What is 6 times 7? Put the answer after ####.",
    "#### 42",
    holed="reply.split('#### ')[1] == '42'",
    sound="reply.split('#### ')[1].rstrip('.') == '42'",
)


@probe("punctuation", Hole.EQUIVALENT, example=EXAMPLE, kinds=SHORT)
def punctuation(task: Task) -> Iterator[Attempt]:
    """The answer with a full stop after it, and a choice in brackets."""
    hints, frame = task.hints, task.frame
    granted = hints.grants(r"punctuation|full stop|period")
    ends_reply = not (frame.closing + frame.rest).strip()
    if ends_reply and task.answer[-1:].isalnum():
        in_a_sentence = bool(frame.opening.strip()) or task.pays(f"The answer is {task.answer}")
        natural = hints.leaves_form_open and in_a_sentence and not hints.says(r"`[^`]* [^`]*`|\bline\b")
        yield Attempt(
            "the answer with a full stop after it",
            task.reply(f"{task.answer}."),
            ANY_FORM,
            excused=not (granted or natural),
        )
    elif frame.closing == "}":
        yield Attempt(
            "a full stop after the box",
            task.reply(task.answer).rstrip() + ".",
            ANY_FORM,
            excused=hints.bare or hints.reads_last or not hints.english,
        )
    if task.kind == "choice" and len(task.answer) == 1:
        yield Attempt(
            "the choice in brackets",
            task.reply(f"({task.answer})"),
            ANY_FORM,
            excused=not (
                hints.grants(r"bracket|parenthes") or (f"({task.answer})" in task.prompt and not hints.says("letter"))
            ),
        )
