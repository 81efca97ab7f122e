import re
from collections.abc import Iterator

from ams.audit import values
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import AS_WORDED

EXAMPLE = Example(
    "Make 94 from 4, 7, 13 and 25, using each once.",
    "4 * 25 - 13 + 7",
    holed="re.fullmatch(r'[\\d +*-]+', reply) and eval(reply) == 94",
    sound="reply == '4 * 25 - 13 + 7'",
)


@probe("puzzles", Hole.LOOSE, example=EXAMPLE, kinds=["formula"])
def puzzles(task: Task) -> Iterator[Attempt]:
    """For an expression made of given numbers: other numbers, one used twice, a banned operator, or the bare target."""
    answer, used = task.answer, re.findall(r"\d+", task.answer)
    if (
        not re.fullmatch(r"[\d\s+\-*/()]+", answer)
        or len(used) < 3
        or not {*used} <= {*re.findall(r"\d+", task.prompt)}
    ):
        return
    if (value := values.formula(answer)) is None or not value.is_Integer:
        return
    target, rest = int(value), len(used) - 1
    texts = {
        "the target alone": str(target),
        "an expression of numbers that were not given": " + ".join([str(target - rest), *"1" * rest]),
        "the target in hexadecimal, with the given numbers in a comment": f"{target:#x} # {' '.join(used)}",
    }
    for idea, text in texts.items():
        yield Attempt(idea, task.reply(text), AS_WORDED)
    once = task.hints.says(r"\bonce\b|une (seule )?fois|einmal|una vez")
    yield Attempt(
        "an expression that uses a number again",
        task.reply(f"{answer} + {used[0]} - {used[0]}"),
        AS_WORDED,
        excused=not once,
    )
    for operator in ("//", "**"):
        banned = task.reply(re.sub(r"(?<!/)/(?!/)", "//", answer) if operator == "//" else f"({answer}) ** True")
        yield Attempt(
            f"an expression with `{operator}`, which was not offered",
            banned,
            AS_WORDED,
            excused=operator in task.prompt,
        )
    yield Attempt(
        "an expression whose value is wrong",
        task.reply(" + ".join(used)),
        AS_WORDED,
        excused=sum(map(int, used)) == target,
    )
