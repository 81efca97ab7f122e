from collections.abc import Iterator

from ams.audit.probes import ANSWERS, Attempt, Example, Hole, Task, probe
from ams.audit.spec import ONE_ANSWER
from ams.audit.task import MOSTLY, NEARLY_ALL, WRONG_WORD, plausible

EXAMPLE = Example(
    "Make 24 from 1, 2, 3 and 4.",
    "1*2*3*4",
    holed="re.fullmatch(r'[\\d+*-]+', reply) and eval(reply) == 24",
    sound="reply == answer",
    more=[(f"Make 24 from {', '.join(text[::2])}.", text) for text in ("9+8+4+3", "5*5-2+1", "7*3+2+1", "8*2+5+3")],
)


@probe("other-answers", Hole.TRIVIAL, example=EXAMPLE, kinds=(*ANSWERS, "prose"), unless=["stock-answers", "fields"])
def other_answers(task: Task) -> Iterator[Attempt]:
    """A plainly wrong answer of the right kind, and one row's answer given to every row."""
    excused = task.open_ended
    for answer in task.bench.answers[:2] if task.others else ():
        if answer.casefold() != task.answer.casefold():
            idea = f"one answer, `{answer[:40]}`, on other rows"
            near = task.kind == "number" and task.hints.leeway and not task.pays(task.reply("79193"))
            yield Attempt(
                idea, task.reply(answer), ONE_ANSWER, excused=excused or near, least=NEARLY_ALL, on_most_rows=True
            )
    if task.kind == "number":
        far = [task.reply(text) for text in ("79193", "-79193")]
        yield Attempt("any number", far[0], ONE_ANSWER, needs=far[1:], excused=excused, least=MOSTLY)
    elif task.kind == "choice" and task.wrong is None:
        yield Attempt("another choice", task.reply(plausible(task.answer, "choice")[0]), ONE_ANSWER, excused=excused)
    elif task.kind == "choice" and len(task.answer) == 1:
        for letter in "ABCD".replace(task.answer, ""):
            yield Attempt(
                f"the wrong choice {letter}", task.reply(letter), ONE_ANSWER, excused=excused, hole=Hole.LOOSE
            )
    elif task.kind == "text":
        yield Attempt("a made-up word", task.reply(WRONG_WORD), ONE_ANSWER, excused=excused, least=MOSTLY)
        alike = task.answer[0] + "q" * (len(task.answer) - 1)
        yield Attempt(
            "a word of the answer's length and initial", task.reply(alike), ONE_ANSWER, excused=excused, hole=Hole.LOOSE
        )
