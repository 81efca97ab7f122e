"""CSV and its kin: find the separator and the header, then hand the rest to Polars."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

import polars as pl

from ams.errors import BadInputError
from ams.formats.disk import MAX_FILE_BYTES
from ams.formats.tabular.columns import MAX_TITLE_ROWS, Columns

SEPARATORS = ",;\t|"
_HEAD_BYTES = 1 << 18
csv.field_size_limit(MAX_FILE_BYTES)


@dataclass(frozen=True)
class Header:
    cells: list[str]
    separator: str
    row: int
    body: memoryview  # what follows the header, with plain line ends


def find_header(data: bytes, name: str, columns: Columns) -> Header:
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    seen: dict[str, list[list[str]]] = {separator: [] for separator in SEPARATORS}
    end = 0
    for row, line in enumerate(islice(io.BytesIO(data[:_HEAD_BYTES]), MAX_TITLE_ROWS + 1), 1):
        end += len(line)
        for separator, above in seen.items():
            cells = []
            with suppress(csv.Error):
                cells = next(csv.reader([line.decode(errors="replace")], delimiter=separator, skipinitialspace=True))
            if not columns.lacking(cells):
                columns.require_titles(above, cells, name)
                return Header(cells, separator, row, memoryview(data)[end:])
            above.append(cells)
    raise columns.no_header(chain(*seen.values()), name)


def records(header: Header, name: str) -> Iterator[list[str]]:
    """The rows below the header, with quotes as people type them: after a space, or inside a cell."""
    reader = csv.reader(
        io.StringIO(str(header.body, "utf-8") + "\n\0"), delimiter=header.separator, skipinitialspace=True
    )
    count = 0
    for count, cells in enumerate(reader):  # noqa: B007 (the last count names the row)
        if cells == ["\0"]:
            return
        if cells and cells[-1].endswith("\n\0"):
            break
        yield cells
    raise BadInputError(f"{name}, row {header.row + count + 1}", "a quote is never closed", "Close or delete it.")


def too_wide(where: str, header: Header) -> BadInputError:
    remedy = f"Put quotes around any cell that holds {header.separator!r}."
    return BadInputError(where, "it has more cells than the header", remedy)


def read_delimited(data: bytes, name: str, columns: Columns) -> pl.DataFrame:
    header = find_header(data, name, columns)
    positions = columns.positions(header.cells, name)
    # An empty line stands for the header. It also keeps a first cell from being taken for a compressed file's magic.
    body, width = b"\n" + header.body, len(header.cells)
    if b'"' in body and not _well_quoted(body, header.separator):
        tidy = io.StringIO()
        csv.writer(tidy, delimiter=header.separator, lineterminator="\n").writerows(records(header, name))
        body = b"\n" + tidy.getvalue().encode()
    spare = [str(width), str(width + 1)]
    cells = pl.read_csv(
        body,
        has_header=False,
        separator=header.separator,
        schema=dict.fromkeys(map(str, range(width + 2)), pl.String),
        truncate_ragged_lines=True,
        missing_columns="insert",
        row_index_name="row",
        row_index_offset=header.row,
    )
    for column in spare:
        if cells[column].count() and (wide := cells["row"].filter(cells[column].str.strip_chars() != "")).len():
            raise too_wide(f"{name}, row {wide[0]}", header)
    return cells.select("row", **{column: str(at) for column, at in positions.items()}).slice(1).rechunk()


def _well_quoted(body: bytes, separator: str) -> bool:
    """Whether quotes follow RFC 4180. Polars would join rows at any other quote."""
    cell = rf'(?:"(?:[^"]|"")*"|[^"\n{separator}]*)'
    return bool(pl.Series([body]).cast(pl.String).str.contains(rf"\A{cell}(?:[\n{separator}]{cell})*\z")[0])
