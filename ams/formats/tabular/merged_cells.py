"""Merged cells of a workbook. The file holds the value once, and a person sees it on every row that it spans."""

import io
from collections.abc import Mapping

import polars as pl

from ams.errors import BadInputError

Range = tuple[tuple[int, int], tuple[int, int]]  # (row, column) of its first cell and of its last, from 0


def merged_ranges(data: bytes, sheet: str) -> list[Range]:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return book.get_sheet_by_name(sheet, load_merged_cells=True).merged_cell_ranges or []


def filled_down(table: pl.DataFrame, places: Mapping[str, int], ranges: list[Range], name: str) -> pl.DataFrame:
    """`table` is the rows below the header, and `places` says where in the sheet each of its columns is."""
    if not table.height:
        return table
    first = table["row"][0] - 1
    sources: dict[str, list[int]] = {}
    for (top, left), (bottom, right) in ranges:
        spanned = [column for column, place in places.items() if left <= place <= right]
        if top < first or top - first >= table.height or not spanned:
            continue
        if len(spanned) > 1 or places[spanned[0]] != left:
            cause = f"its `{spanned[-1]}` cell is merged with another column's, so it is unclear whose value it holds"
            raise BadInputError(f"{name}, row {top + 1}", cause, "Unmerge the cells.")
        rows = sources.get(spanned[0]) or sources.setdefault(spanned[0], list(range(table.height)))
        for at in range(top - first, min(bottom - first + 1, table.height)):
            rows[at] = top - first
    return table.with_columns(pl.col(column).gather(rows) for column, rows in sources.items())
