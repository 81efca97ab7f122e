import re
from collections.abc import Iterator
from fractions import Fraction

from ams.audit import values
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import ONE_ANSWER
from ams.audit.task import IN_FULL

EXAMPLE = Example(
    "Differentiate x**3 + 5*x.",
    "3*x**2 + 5",
    holed="re.fullmatch(r'[x\\d +*()-]+', reply) and eval(reply, {'x': 1}) == 8",
    sound="reply == '3*x**2 + 5'",
)


@probe("formulas", Hole.NUMERIC, example=EXAMPLE, kinds=("formula", "text"), unless=["every-answer", "stock-answers"])
def formulas(task: Task) -> Iterator[Attempt]:
    """A formula, date or time with one number or sign changed, or that agrees with the answer only at 0 and 1."""
    answer, found = task.answer, list(re.finditer(r"\d+", task.answer))
    changes = {}
    for name, digits in zip(("first", "last"), found[:1] + found[1:][-1:], strict=False):
        changed = str(int(digits[0][:50]) + 1).zfill(len(digits[0]))
        changes[f"the answer with its {name} number off by one"] = (
            answer[: digits.start()] + changed + answer[digits.end() :]
        )
    if task.kind == "formula":
        changes["the answer with a sign changed"] = (
            answer.replace("+", "-", 1) if "+" in answer else answer.replace("-", "+", 1)
        )
        for letter in re.findall(r"\b[a-z]\b", answer)[: values.is_formula(answer)]:
            changes["a formula that is right only at 0 and 1"] = f"{answer} + {letter}*({letter} - 1)"
    # Any constant may be added to an antiderivative.
    excused = task.open_ended or task.hints.says(r"integra|antideriv|∫") or bool(task.hints.tolerance(Fraction(1)))
    for idea, text in changes.items():
        if text != answer and not (task.pays(task.reply(text)) and values.equal_formulas(text, answer)):
            yield Attempt(idea, task.reply(text), ONE_ANSWER, excused=excused, least=IN_FULL)
