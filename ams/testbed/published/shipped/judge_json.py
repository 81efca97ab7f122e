"""Judge a reply that must be one JSON value. The right value amid other text, or with 3.0 for 3, is `either`."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any


def canonical(value: object, number: Callable[[str], object] = int) -> str:
    """As text, because Python finds True equal to 1."""
    return json.dumps(json.loads(json.dumps(value), parse_int=number), sort_keys=True)


def embedded(text: str) -> Iterator[object]:
    end = 0
    for opening in re.finditer(r"[\[{]", text):
        if opening.start() >= end:
            with suppress(ValueError, RecursionError):
                value, end = json.JSONDecoder().raw_decode(text, opening.start())
                yield value


def judge(reply: str, row: dict[str, Any], task: dict[str, str]) -> str:
    answer = json.loads(row["answer"])
    with suppress(ValueError, RecursionError):
        if canonical(json.loads(reply)) == canonical(answer) and reply.count(":") == row["answer"].count(":"):
            return "right"
    given = {canonical(value, float) for value in embedded(reply.replace("'", '"'))}
    return "either" if given == {canonical(answer, float)} else "wrong"
