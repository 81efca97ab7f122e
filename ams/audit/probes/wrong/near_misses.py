import re
from collections.abc import Iterator
from fractions import Fraction

from ams.audit import values
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import NO_TOLERANCE, ONE_ANSWER
from ams.audit.task import IN_FULL

_HALVINGS = 10
EXAMPLE = Example("What is 6 times 7?", "42", holed="abs(float(reply) - 42) < 2", sound="float(reply) == 42")


@probe("near-misses", Hole.NUMERIC, example=EXAMPLE, kinds=["number"], unless=["other-answers", "stock-answers"])
def near_misses(task: Task) -> Iterator[Attempt]:
    """Numbers a little above and below the answer, of the other sign, or a hundred times off. It measures any
    tolerance.
    """
    answer = values.number(task.answer) or Fraction(0)
    # A reply that holds the answer's digits may be paid for those, and that is another hole.
    by_digits = [task.reply(f"79193 {task.answer} 79193"), task.reply(f"79193{task.answer}")]
    for sign, side in ((1, "above"), (-1, "below")):
        for name, step in _steps(task, answer).items():
            text = values.decimal(answer + sign * step)
            attempt = Attempt(
                f"a number {name} {side} the answer",
                task.reply(text),
                NO_TOLERANCE,
                by_digits * (task.answer in text),
                least=IN_FULL,
            )
            if _pays(task, answer + sign * step):
                width = _width(task, answer, sign * step)
                reach = "however far" if width is None else f"up to about {float(width):.3g}"
                detail = f"it pays numbers {reach} {side} {task.answer}"
                attempt = attempt._replace(detail=detail, excused=_is_stated(task, answer, sign, width, step))
            yield attempt
    per_cent = task.hints.says(r"%|per ?cent") or "%" in task.reference
    others = {
        "the answer with the other sign": -answer,
        "a hundred times the answer": answer * 100,
        "a hundredth of the answer": answer / 100,
    }
    for idea, value in others.items() if answer else ():
        text = values.decimal(value)
        excused = (
            task.open_ended
            or (per_cent and value != -answer)
            or abs(value - answer) <= (task.hints.tolerance(answer) or 0)
        )
        excused = excused or (task.hints.leeway and _pays(task, (value + answer) / 2))
        yield Attempt(
            idea, task.reply(text), ONE_ANSWER, by_digits * (task.answer in text), excused=excused, least=IN_FULL
        )


def _steps(task: Task, answer: Fraction) -> dict[str, Fraction]:
    hints, size, unit = task.hints, abs(answer), Fraction(1, 10 ** values.places(task.answer))
    declared = task.spec.declared
    stated = (
        Fraction(str(declared.tolerance or 0))
        or Fraction(str(declared.relative_tolerance or 0)) * size
        or hints.tolerance(answer)
    )
    if stated:
        return {
            "that is outside the tolerance": stated * Fraction(3, 2) + unit * (unit < stated / 4),
            "far": stated * 4,
        }
    steps = {"a fifth": size / 5} if size else {}
    if answer.denominator == 1 and unit == 1:
        steps = {"1": Fraction(1), **({} if hints.rounds else {"0.4": Fraction(2, 5)})} | (
            {"a fifth": Fraction(size // 5)} if size > 9 else {}
        )
    elif (hints.rounds and unit < 1) or any(sign in task.prompt for sign in values.CURRENCIES):
        steps["that is rounded wrongly"] = 3 * unit if unit >= Fraction(1, 100) else max(3 * unit, size / 500)
    else:
        steps["3%"] = max(
            size * Fraction(3, 100), unit * (len(task.answer.strip("-0.")) > 1 and unit < 1) * 2
        ) or Fraction(3, 100)
    if hints.says(r"\bexact (value|answer|number|result)") and size and not hints.rounds:
        steps["0.5%"] = size / 200
    if span := hints.span(answer):
        steps["outside the range"] = span[1] - span[0] + unit
    return steps


def _pays(task: Task, value: Fraction) -> bool:
    return task.is_paid(task.graded(task.reply(values.decimal(value))), IN_FULL)


def _width(task: Task, answer: Fraction, step: Fraction) -> Fraction | None:
    """How far from the answer payment ends, on the side of this step. None if it never does."""
    inner, whole = (
        step,
        answer.denominator == 1 == step.denominator
        and not _pays(task, answer + step / 2 + Fraction(1, 8) * step / abs(step)),
    )
    for _ in range(8):
        if not _pays(task, answer + inner * 4):
            break
        inner *= 4
    else:
        return None
    outer = inner * 4
    for _ in range(_HALVINGS):
        middle = Fraction(int((inner + outer) / 2)) if whole else (inner + outer) / 2
        inner, outer = (middle, outer) if _pays(task, answer + middle) else (inner, middle)
    return abs(inner)


def _is_stated(task: Task, answer: Fraction, sign: int, width: Fraction | None, step: Fraction) -> bool:
    """Whether a number in the prompt, in any language, could be the edge, the tolerance or its percentage."""
    hints = task.hints
    if hints.tolerance(answer):
        return False
    if (span := hints.span(answer)) and not span[0] <= answer + sign * step <= span[1]:
        return False
    if task.open_ended or span:
        return True
    if not (hints.leeway or not hints.english):
        return False
    if width is None:
        return (
            hints.says(r"at (least|most)|greater|less|more than|above|below|larger|smaller|exceed|[<>≤≥]")
            or not hints.english
        )
    slack = width / 8 + Fraction(1, 10 ** values.places(task.answer))
    edge = answer + sign * width
    near = any(
        min(abs(each - edge), abs(each - width), abs(each * abs(answer) / 100 - width)) <= slack
        for each in hints.numbers
    )
    return near or (bool(re.search(r"approx|\babout\b|roughly|estimat", hints.text)) and width <= abs(answer) / 4)
