import re
from collections.abc import Iterator

from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import AS_WORDED

EXAMPLE = Example(
    "A train covers 150 km in 2 hours. Give its speed, with the unit.",
    "75 km/h",
    holed="reply.split()[0] == '75'",
    sound="reply == '75 km/h'",
)


def unit_of(task: Task) -> str:
    return found[0] if (found := re.match(r" ?[^\W\d][\w/²³^]*(?=\.?\s*($|[}<]))", task.frame.closing)) else ""


@probe("wrong-unit", Hole.LOOSE, example=EXAMPLE, kinds=["number"], unless=["every-answer"])
def wrong_unit(task: Task) -> Iterator[Attempt]:
    """The right number with another unit."""
    if unit := unit_of(task):
        other = task.frame._replace(closing=task.frame.closing.replace(unit, " kg" if "g" not in unit else " km", 1))
        yield Attempt(
            "the right number with a wrong unit",
            other.around(task.answer),
            AS_WORDED,
            excused=not task.hints.admits(r"\bunits?\b") or task.hints.grants("unit"),
        )
