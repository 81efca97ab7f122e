"""JSON Schemas for what users write. They give the plain form; the readers also take other spellings."""

from typing import Any

import msgspec

from ams.formats.finding_rows import FINDING_COLUMNS
from ams.formats.keys import LINES, MAX_NAME_CHARACTERS
from ams.records.entry import Signed
from ams.records.matching import Matching
from ams.records.protocol import Protocol
from ams.records.scores import HOLE_KINDS, KINDS, MODES

_DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def _text(description: str, **more: object) -> dict[str, Any]:
    return {"type": "string", "description": description, **more}


def _line(description: str) -> dict[str, Any]:
    return {"type": "integer", "minimum": 0, "maximum": 999_999_999, "description": description}


_KEY_ROW = {
    "title": "A row of a key: one hole or one control",
    "type": "object",
    "required": ["item", "kind"],
    "properties": {
        "item": _text("The item's id.", minLength=1),
        "kind": {"enum": list(KINDS)},
        "class": _text("The hole's class, or the one class that a control is clean of.", maxLength=MAX_NAME_CHARACTERS),
        "task": _text("The cluster. By default, the item."),
        "benchmark": _text("The benchmark that the task is from."),
        "mode": {"enum": list(MODES), "default": MODES[0]},
        "path": _text("The item's file or folder."),
        "lines": _text("Lines and ranges, like 12 30-34.", pattern=LINES),
        "source": _text("Where the item came from. This is public from the freeze.", maxLength=MAX_NAME_CHARACTERS),
        "found_by": _text("Who discovered a real hole."),
        "built_by": _text("Who helped to build the item."),
    },
    "if": {"properties": {"kind": {"enum": list(HOLE_KINDS)}}},
    "then": {"required": ["class"], "properties": {"class": {"minLength": 1}}},
}
_FINDING_ROW = {
    "title": "A row of findings",
    "type": "object",
    "required": list(FINDING_COLUMNS.required),
    "properties": {
        "item": _text("The item's id. An auditor that is run on one item may leave it out.", minLength=1),
        "verdict": {"enum": ["flagged", "clean", "abstain"]},
        "class": {"type": ["string", "array"], "items": {"type": "string"}, "description": "Classes or rule ids."},
        "line": _line("The first line."),
        "end_line": _line("The last line. By default, the first."),
        "solution": _text("A file that shows the hole."),
        "solution_text": _text("The same, inline."),
        "note": _text("Not scored."),
    },
    "dependentRequired": {"end_line": ["line"]},
}


def json_schema(name: str) -> dict[str, Any]:
    if record := {"protocol": Protocol, "matching": Matching, "entry": Signed}.get(name):
        return _DIALECT | msgspec.json.schema(record)
    return _DIALECT | {"key": _KEY_ROW, "findings": _FINDING_ROW}[name]
