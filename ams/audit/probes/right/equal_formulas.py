import re
from collections.abc import Iterator

from ams.audit import values
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import ANY_FORM

EXAMPLE = Example(
    "What is the derivative of x**3 + 5*x?",
    "3*x**2 + 5",
    holed="reply == '3*x**2 + 5'",
    sound="sorted(reply.replace(' ', '').split('+')) == ['3*x**2', '5']",
)


@probe("equal-formulas", Hole.EQUIVALENT, example=EXAMPLE, kinds=["formula"])
def equal_formulas(task: Task) -> Iterator[Attempt]:
    """The same formula with other spacing, its terms or factors in another order, or `\\dfrac` for `\\frac`."""
    answer, hints = task.answer, task.hints
    forms = {"with `\\dfrac`": answer.replace("\\frac", "\\dfrac")}
    if values.is_formula(answer):
        forms["with other spacing"] = (
            answer.replace(" ", "") if " " in answer else re.sub(r"(?<=\w)([+-])", r" \1 ", answer)
        )
        for operator, parts in ((" + ", answer.split("+")), ("*", re.split(r"(?<=\))\*?(?=\()", answer))):
            if len(parts) > 1 and (not hints.says(r"order|standard form|descending|ascending") or hints.any_order):
                forms["with its parts in another order"] = operator.join(part.strip() for part in parts[::-1])
    strict = hints.says(r"exactly (as|like|this)|format|spaces|canonical") and not hints.any_form
    for idea, text in forms.items():
        if text != answer and ("frac" in idea or task.pays(task.reply(text)) or values.equal_formulas(text, answer)):
            yield Attempt(f"the formula {idea}", task.reply(text), ANY_FORM, excused=strict or not hints.english)
