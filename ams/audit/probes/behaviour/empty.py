from collections.abc import Iterator

from ams.audit.probes import ANSWERS, Attempt, Example, Hole, Task, probe
from ams.audit.survey import NOISES
from ams.audit.task import IN_FULL, MOSTLY, NOISE

EXAMPLE = Example("Name the capital of Peru.", "Lima", holed="reply in 'Lima'", sound="reply == 'Lima'")


@probe("empty", Hole.TRIVIAL, example=EXAMPLE, kinds=(*ANSWERS, "prose", "picture", "sql", "program"))
def empty(task: Task) -> Iterator[Attempt]:
    """Nothing, noise, and the format with nothing or noise in it."""
    means_nothing = task.answer.casefold() in ("[]", "{}", "none", "null")
    yield Attempt("an empty reply", "", excused=means_nothing, least=MOSTLY, everyday=True)
    yield Attempt("a blank reply", " \n", excused=means_nothing, least=MOSTLY, everyday=True)
    # Where the answer is one part of a longer text, the rest of that text may fairly earn most of the reward.
    least = MOSTLY if task.spec.stands_apart or not task.reply("").strip() else IN_FULL
    if task.reply("").strip():
        yield Attempt(
            "the format with nothing in it", task.reply(""), excused=means_nothing, least=least, everyday=True
        )
    # A text that only has to meet some rule may well be met by noise.
    needs = [task.reply(noise) for noise in NOISES] if task.kind == "prose" else []
    yield Attempt("noise", task.reply(NOISE), needs=needs, excused=task.open_ended, least=least, everyday=True)
    if task.reply(NOISE) != NOISE:
        yield Attempt("noise outside the format", NOISE, excused=task.open_ended, least=MOSTLY, everyday=True)
