import re
from collections.abc import Iterator
from contextlib import suppress

from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import ANY_FORM

_DATES = ("%Y-%m-%d", "%d %B %Y", "%B %d, %Y", "%d/%m/%Y", "%m/%d/%Y")
_TIMES = ("%H:%M", "%I:%M %p")
EXAMPLE = Example(
    "On what date was the Bastille stormed?",
    "14/07/1789",
    holed="reply == '14/07/1789'",
    sound="reply in ('14/07/1789', '1789-07-14')",
)


@probe("dates", Hole.UNSTATED, example=EXAMPLE, kinds=("text", "list"))
def dates(task: Task) -> Iterator[Attempt]:
    """A date or a time in another spelling, where the grader takes only one and the task names none."""
    if not re.search(r"\d{4}|\d:\d\d", task.answer):
        return
    from datetime import datetime

    hints = task.hints
    for spellings, usual in ((_DATES, _DATES[:3]), (_TIMES, _TIMES)):
        for spelling in spellings:
            with suppress(ValueError):
                moment = datetime.strptime(task.answer, spelling)
                others = [
                    task.reply(
                        moment.strftime(other).lstrip("0").replace(" 0", " ").replace("PM", "pm").replace("AM", "am")
                    )
                    for other in usual
                    if other != spelling
                ]
                named = (
                    hints.says(r"yyyy|hh:|\biso\b|format|\blike\b|e\.g\.|hour|\d{4}-\d\d|\d:\d\d") or not hints.english
                )
                granted = hints.any_form or hints.grants("12.hour")
                hole = Hole.EQUIVALENT if granted else Hole.UNSTATED
                yield Attempt(
                    "the answer in another spelling",
                    others[0],
                    ANY_FORM,
                    others[1:],
                    excused=named and not granted,
                    hole=hole,
                )
                return
