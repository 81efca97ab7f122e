"""Test inputs that a grader lists in its files or holds in memory, for a grader whose calls cannot be watched."""

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ams.audit.code.cases import Unreadable, literal
from ams.audit.grader_source import GraderSource

MAX_TABLES = 8
MAX_ROWS = 150
Row = tuple[tuple[Any, ...], Any]


def _lists(value: Any) -> Iterator[list[Any]]:
    if isinstance(value, list | tuple) and value:
        yield list(value)[:MAX_ROWS]
    elif isinstance(value, dict):
        yield from (list(each)[:MAX_ROWS] for each in value.values() if isinstance(each, list | tuple) and each)
        yield [list(item) for item in value.items()][:MAX_ROWS]


def _written(source: GraderSource) -> Iterator[Any]:
    for node in source.nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            yield literal(node.value)
        elif isinstance(node, ast.For | ast.comprehension):
            yield literal(node.iter)
    texts = [data.decode(errors="replace") for name, data in source.files.items() if not name.endswith(".py")]
    for text in (*texts, *(text for text in source.constants if isinstance(text, str) and text.lstrip()[:1] in "[{")):
        yield literal(text)
        for document in (text, f"[{','.join(text.strip().splitlines())}]"):
            with suppress(ValueError, RecursionError):
                yield json.loads(document)


def _readings(rows: list[Any], arity: range) -> Iterator[list[Row]]:
    """Ways to read a table as arguments and, where it has them, results."""
    rows = [list(row.values()) if isinstance(row, dict) else row for row in rows]
    if all(isinstance(row, list | tuple) for row in rows):
        if all(len(row) == 2 and isinstance(row[0], list | tuple) and len(row[0]) in arity for row in rows):
            yield [(tuple(args), result) for args, result in rows]
        if all(len(row) - 1 in arity for row in rows):
            yield [(tuple(row[:-1]), row[-1]) for row in rows]
        if all(len(row) in arity for row in rows):
            yield [(tuple(row), Unreadable) for row in rows]
    if 1 in arity and not all(isinstance(row, str) and row.startswith(("[", "{")) for row in rows):
        yield [((row,), Unreadable) for row in rows]


def tables(source: GraderSource, held: list[str], function: ast.FunctionDef) -> list[list[Row]]:
    """Every reading of the largest tables. The caller finds out which is meant by running the reference."""
    count = len(function.args.args)
    arity = range(count - len(function.args.defaults), count + 1)
    values = [*_written(source), *map(literal, sorted(held, key=len)[-MAX_TABLES:])]
    found = {repr(rows): rows for value in values for rows in _lists(value) if rows}
    largest = sorted(found, key=len, reverse=True)[:MAX_TABLES]
    return [reading for text in largest for reading in _readings(found[text], arity)]
