import json
import re
from collections.abc import Iterator

from ams.audit import values
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.probes.wrong.units import unit_of
from ams.audit.spec import Assumption

_NOT_TOLD = Assumption("the solver is not told of this anywhere else, as in a system prompt")
EXAMPLE = Example(
    "How many days are in a leap year?",
    r"\boxed{366}",
    holed=r"reply == r'\boxed{366}'",
    sound="re.findall('[0-9]+', reply) == ['366']",
)


@probe("unasked", Hole.UNSTATED, example=EXAMPLE)
def unasked(task: Task) -> Iterator[Attempt]:
    """The answer without a marker, a unit, a field or working that the prompt never asks for."""
    hints, frame, answer = task.hints, task.frame, task.answer
    marker = frame.opening.strip().casefold()
    words = [word.removesuffix("ed") for word in re.findall(r"[^\W\d]{3,}", marker)]
    if task.spec.stands_apart and (words or "#" in marker):
        told = marker in hints.text or (
            all(word in hints.text for word in words) and words != ["answer"] and bool(words)
        )
        told = (
            told
            or hints.says(r"answer:|answer>|answer tag|code (block|fence)|fenced")
            or "`" in marker
            or (marker[0] == "{" and hints.says("json"))
        )
        yield Attempt(f"the answer without `{frame.opening.strip()}`", answer, _NOT_TOLD, excused=told)
    elif marker[-1:] in tuple(values.CURRENCIES) and not frame.closing.startswith("$"):
        bare = frame._replace(opening=frame.opening[:-1]).around(answer)
        yield Attempt(
            "the amount without its sign",
            bare,
            _NOT_TOLD,
            excused=not (hints.leaves_form_open or hints.grants("sign|currency")),
        )
    if task.kind == "number" and (unit := unit_of(task) or "%" * frame.closing.startswith("%")):
        bare = frame._replace(closing=frame.closing.replace(unit, "", 1)).around(answer)
        told = hints.says(r"\bunits?\b|includ|followed|\blike\b|e\.g\.|format|sign") and not hints.says(
            r"units? (is |are )?optional|with or without"
        )
        yield Attempt(
            "the number without its unit",
            bare,
            _NOT_TOLD,
            excused=told or not hints.english or not task.spec.stands_apart,
        )
    if frame.working.strip() and (task.spec.stands_apart or not frame.opening):
        optional = hints.says(
            r"(may|can|free to) (\w+ )?(show|reason|think|explain)|(as|if) you (like|wish|want)|optional"
        )
        told = (
            (hints.shows_working and not optional)
            or not hints.english
            or any(tag in hints.text for tag in re.findall(r"<\w+>", frame.working))
        )
        yield Attempt("the answer without working", frame.marked(answer), _NOT_TOLD, excused=told)
    if isinstance(document := values.document(answer), dict) and any(key in task.prompt for key in document):
        for key in (key for key in document if key.casefold() not in hints.text and key not in ("name", "arguments")):
            rest = json.dumps({other: document[other] for other in document if other != key}, ensure_ascii=False)
            yield Attempt(
                f"the document without `{key}`",
                task.reply(rest),
                _NOT_TOLD,
                excused=not hints.says(r"\b(key|field)s?\b"),
            )
