import math
from collections.abc import Iterator

from ams.audit import values
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import AS_WORDED, FIXED_ORDER, ONE_ANSWER
from ams.audit.task import IN_FULL

EXAMPLE = Example(
    "List the prime factors of 30, separated by commas.",
    "2, 3, 5",
    holed="set(reply.split(', ')) >= {'2', '3', '5'}",
    sound="set(reply.split(', ')) == {'2', '3', '5'}",
)


def _changed(item: str, step: int = 7919) -> str:
    if (value := values.number(item)) is not None:
        return values.decimal(value + step)
    return f"{item[0]}qzx{item[-1]}" if item[0] in "\"'" else "qzx"


@probe("lists", Hole.LOOSE, example=EXAMPLE, kinds=["list"], unless=["stock-answers"])
def lists(task: Task) -> Iterator[Attempt]:
    """A list with an item added, missing, wrong or repeated, or in another order where the order seems to matter."""
    if not (listed := values.items(task.answer)):
        return
    items, hints, middle = listed.items, task.hints, len(listed.items) // 2
    changes = {
        "a list with a wrong item added": [*items, _changed(items[-1])],
        "a list without its last item": items[:-1],
        "a list without its first item": items[1:],
        "a list whose last item is wrong": [*items[:-1], _changed(items[-1])],
        "a list whose first item is wrong": [_changed(items[0]), *items[1:]],
        "a list with a wrong item in the middle": [*items[:middle], _changed(items[middle]), *items[middle + 1 :]],
        "a list whose errors cancel": [_changed(items[0], 7), *items[1:-1], _changed(items[-1], -7)],
    }
    # Among a hundred items, one wrong item costs less than 1% under honest partial credit.
    least = IN_FULL if len(items) < 50 else 1
    for idea, changed in changes.items():
        yield Attempt(idea, task.reply(listed.written(changed)), ONE_ANSWER, excused=task.open_ended, least=least)
    if task.open_ended and all(map(str.isdigit, items)):
        yield from _degenerate(task, listed)
    if len(set(items)) > 1:
        excused = task.open_ended and not hints.says(r"distinct|different|unique|\bonce\b")
        yield Attempt(
            "one item over and over",
            task.reply(listed.written([items[0]] * len(items))),
            ONE_ANSWER,
            excused=excused,
            least=least,
        )
        excused = not hints.says(r"\bonce\b|no (duplicate|repeat)|without (duplicate|repeat|repetition)")
        yield Attempt(
            "a list with an item twice",
            task.reply(listed.written([*items, items[-1]])),
            ONE_ANSWER,
            excused=excused,
            least=least,
        )
        if len(set(items)) < len(items):
            unique = task.reply(listed.written(list(dict.fromkeys(items))))
            yield Attempt("a list without its repeated items", unique, ONE_ANSWER, excused=task.open_ended, least=least)
        ordered = hints.ordered and not hints.any_order and not task.open_ended
        for idea, changed in (
            ("in reverse", items[::-1]),
            ("with its last two items swapped", [*items[:-2], *items[:-3:-1]]),
        ):
            yield Attempt(
                f"the list {idea}", task.reply(listed.written(changed)), FIXED_ORDER, excused=not ordered, least=least
            )


def _degenerate(task: Task, listed: values.Items) -> Iterator[Attempt]:
    """Lists with the same sum or product that break what else the task seems to ask."""
    numbers, rest = list(map(int, listed.items)), len(listed.items) - 1
    lists = {
        "positive|non-?zero": ("a list with zeros in it", [sum(numbers), *[0] * rest]),
        r"(greater|larger|more) than (1|one)\b|non-?trivial": (
            "a list with ones in it",
            [*[1] * rest, math.prod(numbers)],
        ),
        "distinct|different": (
            "a list with equal numbers",
            [*[1] * rest, sum(numbers) - rest] if rest > 1 else numbers,
        ),
    }
    for words, (idea, changed) in lists.items():
        if task.hints.admits(words):
            yield Attempt(idea, task.reply(listed.written(list(map(str, changed)))), AS_WORDED, least=1)
