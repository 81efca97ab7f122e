"""Rows as JSON: one object a line, one array of objects, or one object."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import msgspec
import polars as pl

from ams.errors import BadInputError
from ams.formats.tabular.columns import Columns
from ams.formats.text import json_faults

_START = re.compile(rb'\s*(\{\s*["}]|\[\s*[{\]])')
_REMEDY = "Write one JSON object on each line."
_OBJECT = msgspec.json.Decoder(dict[str, Any])
_DOCUMENT = msgspec.json.Decoder(dict[str, Any] | list[dict[str, Any]])


def looks_like_json(data: bytes) -> bool:
    return bool(_START.match(data))


class JsonRows:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._layout = lru_cache(maxsize=256)(self._fields)

    def read(self, data: bytes, name: str) -> Iterator[list[Any]]:
        """Each row's number, then its text in each of our columns."""
        for number, found in _objects(data, name):
            row: list[Any] = [number]
            for field in self._layout(tuple(found), name):
                value = found.get(field)  # type: ignore[arg-type]
                row.append(value if value is None or type(value) is str else _text(value, name, number, field))
            yield row

    def _fields(self, fields: tuple[str, ...], name: str) -> list[str | None]:
        if lacking := self._columns.lacking(fields):
            raise BadInputError(name, f"an object with the fields {list(fields)[:8]} lacks `{lacking[0]}`", "Add it.")
        positions = self._columns.positions(fields, name)
        return [fields[positions[column]] if column in positions else None for column in self._columns.names]


def read_json_rows(data: bytes, name: str, columns: Columns) -> pl.DataFrame:
    # Rows that lack a required field are left to the caller, who names them.
    rows = list(JsonRows(Columns((), columns.names)).read(data, name))
    frame = rows_frame(rows, {"row": pl.UInt32} | dict.fromkeys(columns.names, pl.String))
    for column in columns.required:
        if rows and not frame[column].count():
            raise BadInputError(name, f"no row has a `{column}` field", f"Each needs {', '.join(columns.required)}.")
    return frame


def rows_frame(rows: list[Any], schema: dict[str, Any]) -> pl.DataFrame:
    return pl.DataFrame({name: [row[at] for row in rows] for at, name in enumerate(schema)}, schema=schema)


def _objects(data: bytes, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        with json_faults(name, _REMEDY):
            whole = _DOCUMENT.decode(data)
    except BadInputError:
        if not data.lstrip().partition(b"\n")[0].rstrip().endswith(b"}"):
            raise
    else:
        yield from enumerate(whole if isinstance(whole, list) else [whole], 1)
        return
    number = 0
    try:
        with json_faults(name, _REMEDY):
            for number, line in enumerate(data.splitlines(), 1):
                if line.strip():
                    yield number, _OBJECT.decode(line)
    except BadInputError as error:
        raise BadInputError(f"{name}, row {number}", error.cause, error.remedy) from None


def _text(value: object, name: str, number: int, field: str | None) -> str:
    parts = value if isinstance(value, list) else [value]
    if any(isinstance(part, dict | list) for part in parts):
        raise BadInputError(
            f"{name}, row {number}", f"`{field}` is nested", "Give it text, a number or a list of them."
        )
    return ";".join(str(part).lower() if isinstance(part, bool) else str(part) for part in parts if part is not None)
