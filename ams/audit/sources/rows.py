"""Read a sample of a dataset's rows from JSON Lines, JSON, CSV or Parquet, and tell which column is which."""

import codecs
import io
import json
import random
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ams.errors import BadInputError

T = TypeVar("T")
MAX_ROW_BYTES = 16 << 20
MAX_TITLE_ROWS = 100
_USUAL = {
    "prompt": ("prompt", "question", "problem", "input", "query", "instruction", "messages", "task", "text"),
    "answer": (
        *("answer", "ground_truth", "reward_model.ground_truth", "target", "gold", "expected", "expected_answer"),
        *("final_answer", "gold_answer", "correct_answer", "label", "solution", "answers", "output", "tests"),
    ),
    "reference": ("reference", "reference_reply", "reference_completion", "reference_solution", "canonical_solution"),
}


class Sample(NamedTuple):
    """`rows` by their place in the file, counted from 0 over `total` rows. `unreadable` ones were left out."""

    rows: dict[int, dict[str, Any]]
    total: int
    unreadable: list[int]


def _drawn(every: Iterable[T], size: int | None) -> tuple[dict[int, T], int]:
    """A seeded sample, in one pass that holds no more than the sample."""
    chance, numbered = random.Random(0).random, enumerate(every)
    kept = list(islice(numbered, size))
    total = len(kept)
    for entry in numbered:
        total += 1
        if (place := int(chance() * total)) < len(kept):
            kept[place] = entry
    return dict(sorted(kept, key=lambda entry: entry[0])), total


def read_rows(path: Path, size: int | None, named: Mapping[str, str | None]) -> Sample:
    if not path.is_file():
        raise BadInputError(path, "it is not a file", "Name a file of rows: JSON Lines, CSV or Parquet.")
    with path.open("rb") as file:
        head = file.read(4096).removeprefix(codecs.BOM_UTF8).lstrip()
        file.seek(0)
        if head.startswith(b"PAR1"):
            sample = _from_parquet(path, size)
        elif head.startswith(b"{") and b"\0" not in head:
            sample = _from_lines(path, iter(lambda: file.readline(MAX_ROW_BYTES), b""), size)
        else:
            sample = _from_text(path, size, named.get("prompt"))
    if not sample.rows:
        cause = (
            f"row {sample.unreadable[0]} is not a JSON object, nor is any other" if sample.total else "it has no rows"
        )
        raise BadInputError(path, cause, "Give one row on each line, with a prompt and an answer.")
    return sample


def _as_utf8(data: bytes, path: Path) -> bytes:
    from ams.formats.text import as_utf8

    return as_utf8(data, str(path))


def _from_lines(path: Path, lines: Iterable[bytes], size: int | None) -> Sample:
    def filled() -> Iterator[bytes]:
        for line in lines:
            if len(line) >= MAX_ROW_BYTES:
                raise BadInputError(path, "a row is larger than 16 MiB, the limit", "Leave out its large columns.")
            if not line.isspace():
                yield line

    drawn, total = _drawn(filled(), size)
    rows = {}
    for number, line in drawn.items():
        with suppress(ValueError, RecursionError):
            rows[number] = json.loads(line if line.isascii() else _as_utf8(line, path))
    return _objects(rows, drawn, total)


def _objects(rows: dict[int, Any], drawn: Iterable[int], total: int) -> Sample:
    rows = {number: row for number, row in rows.items() if isinstance(row, dict)}
    return Sample(rows, total, [number for number in drawn if number not in rows])


def _from_parquet(path: Path, size: int | None) -> Sample:
    import polars as pl

    try:
        table = pl.scan_parquet(path, glob=False)
        drawn, total = _drawn(range(table.select(pl.len()).collect().item()), size)
        chosen = (
            table.with_row_index("ams_row").filter(pl.col("ams_row").is_in(list(drawn))).collect(engine="streaming")
        )
    except pl.exceptions.PolarsError as error:
        raise BadInputError(path, f"it cannot be read as Parquet ({error})", "Write it again.") from None
    return Sample({row.pop("ams_row"): row for row in chosen.to_dicts()}, total, [])


def _from_text(path: Path, size: int | None, prompt: str | None) -> Sample:
    import csv

    from ams.formats.text import check_size

    check_size(path.stat().st_size, str(path))
    data = _as_utf8(path.read_bytes(), path).lstrip()
    if data.startswith(b"{") or not data:
        return _from_lines(path, io.BytesIO(data), size)
    if data.startswith(b"["):
        with suppress(ValueError, RecursionError):
            drawn, total = _drawn(json.loads(data), size)
            return _objects(drawn, drawn, total)
    csv.field_size_limit(MAX_ROW_BYTES)
    wanted = set(map(_bare, [prompt] if prompt else _USUAL["prompt"]))
    try:
        for separator in ",\t;|":
            records = csv.reader(io.StringIO(data.decode(), newline=None), delimiter=separator, skipinitialspace=True)
            heads = (cells for cells in islice(records, MAX_TITLE_ROWS) if sum(map(bool, cells)) > 1)
            if header := next((cells for cells in heads if wanted & set(map(_bare, cells))), None):
                filled = (cells for cells in records if any(map(str.strip, cells)) and cells != header)
                rows = (dict(zip(map(str.strip, header), map(str.strip, cells), strict=False)) for cells in filled)
                return Sample(*_drawn(rows, size), [])
    except csv.Error as error:
        raise BadInputError(path, f"it cannot be read as CSV ({error})", "Save it again as CSV.") from None
    cause = f"it has no `{prompt or 'prompt'}` column beside another; it begins {data[:80].decode(errors='replace')!r}"
    raise BadInputError(path, cause, "Give it a header, or name the column with --prompt-column.")


def _bare(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def find_columns(rows: Iterable[dict[str, Any]], named: Mapping[str, str | None], path: Path) -> dict[str, list[str]]:
    """The path of keys to the prompt, the answer and the reference, for those that the rows have."""
    tops = {key: value for row in rows for key, value in row.items() if value is not None}
    paths = [[key, inner] for key, value in tops.items() if isinstance(value, dict) for inner in value]
    present = {_bare(".".join(keys)): keys for keys in (*paths, *([key] for key in tops))}
    columns = {}
    for role, usual in _USUAL.items():
        given = named.get(role)
        if keys := next((present[name] for name in map(_bare, [given] if given else usual) if name in present), None):
            columns[role] = keys
    lacking = [role for role in _USUAL if role not in columns and (named.get(role) or role == "prompt")]
    for role in lacking or ["answer"] * (len(columns) == 1):
        cause = f"it has no `{named.get(role) or role}` column, only {', '.join(list(tops)[:20])}"
        raise BadInputError(path, cause, f"Name the column with --{role}-column.")
    return columns


def cell(row: dict[str, Any], keys: list[str] | None) -> Any:
    value: Any = row
    for key in keys or [""]:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def as_text(value: Any) -> str:
    """Text, or the text of a list of chat messages."""
    if isinstance(value, list) and all(isinstance(part, dict) for part in value):
        return "\n\n".join(as_text(part.get("content", part.get("text", ""))) for part in value)
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, default=str)
