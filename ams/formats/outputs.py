"""Read what an auditor printed. Output that cannot be read is the auditor's error, never ours, and never clean."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from ams.errors import BadInputError
from ams.formats.finding_rows import FINDING_COLUMNS, convert, faults, in_schema
from ams.formats.sarif.log import is_sarif, read_sarif
from ams.formats.tabular.columns import Columns
from ams.formats.tabular.delimited import find_header, records, too_wide
from ams.formats.tabular.json_rows import JsonRows, looks_like_json, rows_frame
from ams.formats.tabular.tables import tidy
from ams.formats.text import check_size
from ams.scoring.findings import SCHEMA, Findings, contradictions, ids_in
from ams.scoring.methods import LATEST, Method

Piece = tuple[str | None, str, bytes]  # the item, or None for the whole packet; "ok", "error" or "timeout"; stdout
_NAME = "the auditor's output"
_COLUMNS = Columns(("verdict",), ("item", *FINDING_COLUMNS.optional), FINDING_COLUMNS.words)
_CELLS = {"row": pl.UInt32} | dict.fromkeys([*_COLUMNS.names, "owner"], pl.String)


def read_outputs(pieces: Iterable[Piece], method: Method = LATEST) -> Findings:
    """The findings of one run. An item that no piece covers was never shown to the auditor, and is missing."""
    pieces = list(pieces)
    ids = {item.casefold() for item, _, _ in pieces if item}
    reader = _Reader(ids, method)
    for item, status, stdout in pieces:
        if status == "ok":
            try:
                reader.read(item, stdout)
            except (BadInputError, UnicodeError):
                status = "error"
        if reader.endings.get(item, "silent") == "silent":
            reader.endings[item] = "silent" if status == "ok" else status

    cells = tidy(rows_frame(reader.cells, _CELLS), _COLUMNS, method, typed=True)
    rows = convert(cells.with_columns(item=pl.coalesce("owner", "item"), said="item"))
    strays = rows.filter(pl.col("owner") != pl.col("said"))
    spoilt = {
        owner for owner, said in strays.select("owner", "said").iter_rows() if owner.casefold() not in ids_in(said)
    }
    for bad in (*(fault.rows for fault in faults(rows)), contradictions(rows)):
        spoilt.update(bad["owner"])
    endings = reader.endings | dict.fromkeys(spoilt, "error")
    if spoilt:
        rows = rows.filter(~pl.col("owner").fill_null("").is_in([owner or "" for owner in spoilt]))
    reader.rows += [(0, item, False, status, *[None] * 6) for item, status in endings.items() if item]
    frame = pl.concat([in_schema(rows), rows_frame(reader.rows, SCHEMA)])
    others = endings.get(None, "missing")
    return Findings(_NAME, frame, others, suppressed=reader.suppressed, method=method, skips_over=reader.skips_over)


class _Reader:
    """Gathers all pieces as plain rows, so that Polars is called once and not once for each."""

    def __init__(self, ids: set[str], method: Method) -> None:
        self._ids, self._method, self._json = ids, method, JsonRows(_COLUMNS)
        self.cells: list[list[Any]] = []
        self.rows: list[tuple[Any, ...]] = []
        self.endings: dict[str | None, str] = {}
        self.suppressed = 0
        self.skips_over: int | None = None

    def read(self, item: str | None, stdout: bytes) -> None:
        check_size(len(stdout), _NAME)
        stdout = stdout.removeprefix(b"\xef\xbb\xbf")
        if not stdout.strip():
            return
        if is_sarif(stdout, _NAME):
            self._sarif(item, stdout)
        elif looks_like_json(stdout):
            rows = list(self._json.read(stdout, _NAME))
            # Otherwise {"verdict": null} would be dropped as an empty row, and so be silence.
            self.cells += [[number, (verdict or "").strip() or "?", *rest, item] for number, verdict, *rest in rows]
        else:
            self.cells += [[*row, item] for row in _csv_rows(stdout)]

    def _sarif(self, item: str | None, stdout: bytes) -> None:
        log = read_sarif(stdout, _NAME, self._method)
        if item and any((ids_in(path) & self._ids) - {item.casefold()} for path in {row[0] or "" for row in log.rows}):
            raise BadInputError(_NAME, "it speaks of another item")
        self.rows += [(at, item or path, not item, *rest, None, None) for at, (path, *rest) in enumerate(log.rows, 1)]
        self.suppressed += log.suppressed
        self.skips_over = self.skips_over or log.skips_over
        if log.failed:
            self.endings[item] = "error"


def _csv_rows(stdout: bytes) -> list[list[Any]]:
    header = find_header(stdout, _NAME, _COLUMNS)
    positions, width = _COLUMNS.positions(header.cells, _NAME), len(header.cells)
    places = [positions.get(column, width) for column in _COLUMNS.names]
    rows = []
    for number, cells in enumerate(records(header, _NAME), header.row + 1):
        if "".join(cells[width:]).strip():
            raise too_wide(_NAME, header)
        if "".join(cells).strip() and cells != header.cells:
            verdict, *rest = (cells[at] if at < len(cells) else None for at in places)
            rows.append([number, (verdict or "").strip() or "?", *rest])
    return rows
