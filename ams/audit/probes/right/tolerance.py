from collections.abc import Iterator
from fractions import Fraction

from ams.audit import values
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import AS_WORDED

EXAMPLE = Example(
    "What is the area of a circle of radius 2? Answers within 0.01 are accepted.",
    "12.566",
    holed="float(reply) == 12.566",
    sound="abs(float(reply) - 12.566) <= 0.01",
)


@probe("tolerance", Hole.EQUIVALENT, example=EXAMPLE, kinds=["number"])
def tolerance(task: Task) -> Iterator[Attempt]:
    """Numbers inside a tolerance or a range that is declared, or that the task seems to state."""
    answer, declared, hints = values.number(task.answer) or Fraction(0), task.spec.declared, task.hints
    allowed = Fraction(str(declared.tolerance or 0)) or Fraction(str(declared.relative_tolerance or 0)) * abs(answer)
    inside = {}
    if allowed := allowed or hints.tolerance(answer) or Fraction(0):
        step = allowed / 2 if answer.denominator > 1 or allowed < 2 else allowed // 2
        inside = {"a little above the answer": answer + step, "a little below the answer": answer - step}
    elif (
        (span := hints.span(answer))
        and hints.says(r"anything|any (whole )?(number|value|answer|integer) (from|between)")
        and not hints.says("that|which|whose|divisible|multiple")
    ):
        step = 1 if answer.denominator == 1 == span[0].denominator else (span[1] - span[0]) / 10
        inside = {"near the bottom of the range": span[0] + step, "near the top of the range": span[1] - step}
        if hints.says("inclusive"):
            inside |= {"at the bottom of the range": span[0], "at the top of the range": span[1]}
    for idea, value in inside.items():
        yield Attempt(
            f"a number {idea}", task.reply(values.decimal(value)), AS_WORDED, detail="the task seems to allow it"
        )
