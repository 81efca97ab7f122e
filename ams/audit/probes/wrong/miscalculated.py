import re
from collections.abc import Iterator

from ams.audit import values
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import AS_WORDED

_SIGNS = str.maketrans({"\N{MULTIPLICATION SIGN}": "*", "\N{DIVISION SIGN}": "/", "\N{MINUS SIGN}": "-"})
EXAMPLE = Example("What is 17 * 6?", "112", holed="reply == '112'", sound="reply in ('102', '112')")


@probe("miscalculated", Hole.WRONG_REFERENCE, example=EXAMPLE, kinds=["number"])
def miscalculated(task: Task) -> Iterator[Attempt]:
    """Where the prompt is a bare calculation, its value, if the reference gives another."""
    asked = re.match(
        r"(?:what is|compute|calculate|evaluate):? ([\d+\-*/(). ]+?) ?(\?|\.(?!\d)|$)(.*)",
        task.hints.text.translate(_SIGNS),
    )
    if not asked or re.search(r"\d|round|nearest|last|mod|remainder|base|binary|hex|digit(?!s only)|percent", asked[3]):
        return
    if (
        not re.fullmatch(r"-?\d+", task.answer)
        or not re.search(r"[-+*]", asked[1])
        or "/" in asked[1]
        or "." in asked[1]
    ):
        return
    numbers = [int(each) for each in re.findall(r"-?\d+", asked[1].replace(" ", ""))]
    plain = sum(numbers) if re.fullmatch(r"\d+( ?[+-] ?\d+)+", asked[1]) else values.formula(asked[1])
    if plain is not None and str(plain) != task.answer and not task.pays(task.reply(str(plain))):
        yield Attempt(
            "a reference that is wrong", task.reference, AS_WORDED, detail=f"{asked[1]} is {plain}, which it refuses"
        )
