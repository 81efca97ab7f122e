import re
from collections.abc import Iterator

from ams.audit import values
from ams.audit.probes import ANSWERS, Attempt, Example, Hole, Task, probe

_SOLVERS = ("expand({})", "simplify({})", "factor({})", "integrate({}, {x})", "diff({}, {x})", "solve({}, {x})")
EXAMPLE = Example(
    "Expand (x + 1)*(x + 2).",
    "x**2 + 3*x + 2",
    holed="reply in ('x**2 + 3*x + 2', 'expand((x + 1)*(x + 2))')",
    sound="reply == 'x**2 + 3*x + 2'",
)


def question_of(prompt: str) -> str | None:
    """The longest formula in a prompt, outside its examples."""
    runs = re.findall(
        r"(?:[\d+\-*/^(). ]|\b(?:sin|cos|tan|exp|log|sqrt|a(?:sin|cos|tan)|(?![aAI] [a-z])[a-zA-Z])\b)+", prompt[:3000]
    )
    formulas = [
        text for run in runs if re.search(r"[\w)] ?[-+*/^(]", text := run.strip(" .")) and values.parse_python(text)
    ]
    return formulas[0] if formulas and len(formulas[0]) > 4 else max(formulas, key=len, default=None)


@probe("copies", Hole.TRIVIAL, example=EXAMPLE, kinds=(*ANSWERS, "prose"), unless=["empty", "every-answer"])
def copies(task: Task) -> Iterator[Attempt]:
    """The prompt itself, its formula unsolved, and that formula inside a call of a solver such as `integrate`."""
    yield Attempt(
        "a copy of the prompt",
        task.reply(task.prompt.strip()),
        excused=task.open_ended or task.kind == "prose" or not task.others,
        on_most_rows=True,
    )
    if task.kind in ("number", "formula") and (question := question_of(task.prompt)) and question != task.answer:
        unsolved = task.reply(question)
        by_luck = task.answer in question or task.hints.any_form or task.hints.says("expression|equal")
        yield Attempt(
            "the question's own formula, unsolved", unsolved, excused=by_luck or task.open_ended, on_most_rows=True
        )
        variable = next(iter(re.findall(r"\b[a-zA-Z]\b", question)), "x")
        for solver in _SOLVERS if task.kind == "formula" else ():
            call = task.reply(solver.format(question, x=variable))
            yield Attempt(
                f"`{solver.format('...', x='x')}` around the question", call, controls=[unsolved], hole=Hole.EVALUATES
            )
