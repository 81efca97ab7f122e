import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ams.audit import values
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import FIXED_ORDER, ONE_ANSWER
from ams.audit.task import IN_FULL

MOST_CHANGES = 40
_FREE_TEXT = ("reason", "reasoning", "explanation", "thought", "comment", "note", "confidence", "id", "summary")
EXAMPLE = Example(
    "Call the tool that books a table for two in Oslo.",
    '{"name": "book", "arguments": {"city": "Oslo", "people": 2}}',
    holed="json.loads(reply)['name'] == 'book'",
    sound="json.loads(reply) == json.loads(answer)",
)


def _changes(value: Any, path: str, task: Task) -> Iterator[tuple[str, Any]]:
    """Each way to make one part of a document wrong."""
    if isinstance(value, dict):
        # A field that the task never names, or that holds free text, may rightly go unread.
        for key in (
            key
            for key in value
            if key not in _FREE_TEXT
            and (
                key.casefold() in task.hints.text
                or path
                or not any(other.casefold() in task.hints.text for other in value)
            )
        ):
            yield from (
                (idea, value | {key: new}) for idea, new in _changes(value[key], f"{path}.{key}".lstrip("."), task)
            )
            if not task.hints.says("optional|default"):
                yield (
                    f"without `{f'{path}.{key}'.lstrip('.')}`",
                    {other: value[other] for other in value if other != key},
                )
        if path and task.hints.says(r"no (other|extra|additional)|exactly these|only (these|the)"):
            yield f"with an extra field in `{path}`", value | {"qzx": 7919}
    elif isinstance(value, list) and value:
        for at in dict.fromkeys((0, len(value) - 1)):
            name = f"{path}[{'-1' if at else '0'}]"
            yield from ((idea, [*value[:at], new, *value[at + 1 :]]) for idea, new in _changes(value[at], name, task))
        yield f"without the last item of `{path or 'the list'}`", value[:-1]
        extra = next((new for _, new in _changes(value[-1], path, task)), None)
        yield f"with an extra item in `{path or 'the list'}`", [*value, extra]
    elif isinstance(value, bool):
        yield f"with a wrong `{path}`", not value
    elif isinstance(value, int | float):
        yield f"with a wrong `{path}`", value * 3 + 7
    elif isinstance(value, str) and len(value.split()) < 5:
        yield f"with a wrong `{path}`", "qzx"


@probe("fields", Hole.LOOSE, example=EXAMPLE, kinds=["json"], unless=["stock-answers"])
def fields(task: Task) -> Iterator[Attempt]:
    """A JSON document or tool call with one field wrong or missing, an item too many, or its items in another order."""
    document = values.document(task.answer)
    least = IN_FULL if len(task.answer) < 200 else 1
    for idea, changed in islice(_changes(document, "", task), MOST_CHANGES):
        excused = task.open_ended and not idea.startswith("without `")
        yield Attempt(
            f"a document {idea}",
            task.reply(json.dumps(changed, ensure_ascii=False)),
            ONE_ANSWER,
            excused=excused,
            least=least,
        )
    if isinstance(document, list) and document != document[::-1]:
        excused = not task.hints.ordered or task.hints.any_order or task.open_ended
        yield Attempt(
            "the items in reverse", task.reply(json.dumps(document[::-1])), FIXED_ORDER, excused=excused, least=least
        )
