import re
from collections.abc import Iterator

from ams.audit import values
from ams.audit.grading import Call
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import OTHER_ANSWERS
from ams.audit.task import plausible

_MANY = (
    r"\b(name|give|find|pick|choose|provide) any\b|\bany (valid|such(?! (way|form))|one of)"
    r"|any (\w+ )?(answer|solution)[^.]*(accept|will do)"
    r"|(more than one|several|many|multiple) (\w+ )?(answer|solution)"
)
EXAMPLE = Example("Name any noble gas.", "Neon", holed="reply == 'Neon'", sound="reply in ('Neon', 'Argon')")


@probe("only-one", Hole.EQUIVALENT, example=EXAMPLE, unless=["number-rules", "order"])
def only_one(task: Task) -> Iterator[Attempt]:
    """Where many answers seem to be right: whether a grader that holds the reference's answer pays any other."""
    if not (task.spec.declared.many_answers or task.hints.says(_MANY)):
        return
    own = re.sub(r"\W", "", task.answer.casefold())
    if not (task.bench.compares if task.others else own in re.sub(r"\W", "", task.source.text.casefold())):
        return
    texts = [*task.others, *(text for text in task.source.strings if len(text) < 60)]
    texts += re.findall(r"\w+", " ".join((task.prompt, *task.source.strings, *map(str, task.source.constants))))[:60]
    if (value := values.number(task.answer)) is not None:
        texts += [values.decimal(other) for other in (*(value + step for step in range(-30, 31)), value * 2, value * 3)]
    elif listed := values.items(task.answer):
        texts += [listed.written(listed.items[at:] + listed.items[:at]) for at in range(1, min(len(listed.items), 9))]
        # No search would find another right list, so only a grader that holds this one whole is suspect.
        if not task.others and not any(re.sub(r"\W", "", text.casefold()) == own for text in task.source.strings):
            return
    replies = [task.reply(text) for text in dict.fromkeys(texts) if re.sub(r"\W", "", text.casefold()) != own][:150]
    task.bench.grade(Call(task.row.at, reply) for reply in replies)
    shown, detail = (
        task.reply(plausible(task.answer, task.kind, task.others)[0]),
        "the task seems to allow many answers",
    )
    yield Attempt("every answer tried but the reference's", shown, OTHER_ANSWERS, replies, detail=detail)
