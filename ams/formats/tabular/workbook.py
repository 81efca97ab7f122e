"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from datetime import datetime

import polars as pl

from ams.errors import BadInputError
from ams.formats.tabular.columns import MAX_TITLE_ROWS, Columns
from ams.formats.tabular.merged_cells import filled_down, merged_ranges
from ams.formats.text import check_size
from ams.scoring.methods import Method

MAX_SHEET_CELLS = 30_000_000
EXCEL_ROWS, EXCEL_CELL_CHARACTERS = 1_048_576, 32_767
_TAG = r"<(?:[a-z0-9]+:)?(?:row|c)(?:\s[^<>]*[^/<>])?>"  # not those that are empty, and only styled


def read_workbook(data: bytes, name: str, columns: Columns, method: Method) -> pl.DataFrame:
    """The rows of the one visible sheet that has the required columns."""
    import fastexcel

    tables, seen = {}, []
    try:
        _check_extent(data, name)
        book = fastexcel.read_excel(data)
        for title in book.sheet_names:
            sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            cells = sheet.to_polars() if sheet.visible == "visible" else pl.DataFrame()
            for at, row in enumerate(cells.head(MAX_TITLE_ROWS + 1).iter_rows()):
                seen.append(row)
                if not columns.lacking(row):
                    columns.require_titles(cells.head(at).iter_rows(), row, name)
                    places = columns.positions(row, name)
                    picks = {column: pl.nth(place) for column, place in places.items()}
                    table = cells.select(**picks).with_row_index("row", 1).slice(at + 1)
                    if method.reads_workbooks_exactly:
                        numbers = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="float").to_polars()
                        table = _unrounded(table, numbers.select(**picks).slice(at + 1))
                        in_sheet = {of: sheet.selected_columns[place].absolute_index for of, place in places.items()}
                        table = filled_down(table, in_sheet, merged_ranges(data, title), name)
                    tables[title] = table
                    break
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
        cause = f"it is not a readable workbook ({str(error).splitlines()[0] if str(error) else 'cut short'})"
        raise BadInputError(name, cause, "Save it again as .xlsx or CSV, with no password.") from None
    if len(tables) > 1:
        raise BadInputError(name, f"the sheets {', '.join(map(repr, tables))} all fit", "Hide or delete all but one.")
    if not tables:
        raise columns.no_header(seen, name)
    return tables.popitem()[1]


def _unrounded(texts: pl.DataFrame, numbers: pl.DataFrame) -> pl.DataFrame:
    """The reader rounds a number to 9 decimals when it makes text of it. Excel keeps 15 digits."""
    for exact in numbers:
        rounded = (texts[exact.name].cast(pl.Float64, strict=False) != exact).fill_null(False) & exact.is_finite()
        if rounded.any():
            digits = [f"{number:.15g}" for number in exact.filter(rounded)]
            texts = texts.with_columns(texts[exact.name].clone().scatter(rounded.arg_true(), digits))
    return texts


def _check_extent(data: bytes, name: str) -> None:
    """The reader lays a sheet out in full, so one far-off cell would take all memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), name)
        if "xl/workbook.xml" not in archive.namelist():
            raise ValueError("it is an archive of another kind")
        for member in archive.infolist():
            if _extent(archive.read(member).decode(errors="replace")) > MAX_SHEET_CELLS:
                cause = f"a sheet spans more than {MAX_SHEET_CELLS:,} cells, the limit"
                raise BadInputError(name, cause, "Delete stray cells, or save it as CSV.")


def _extent(xml: str) -> float:
    """At least rows times columns. A row or cell with no `r` attribute follows the one before it."""
    if not re.search(_TAG, xml):
        return 0
    tags = pl.DataFrame({"xml": [xml]}).select(tag=pl.col("xml").str.extract_all(_TAG).explode())
    place = pl.col("tag").str.extract(r"""\sr\s*=\s*["']([^"']*)""")
    tags = tags.select(place=place, is_row=pl.col("tag").str.contains(r"^<(?:[a-z0-9]+:)?row"))
    unplaced, is_row = pl.col("place").is_null(), pl.col("is_row")
    height = pl.col("place").str.extract("([0-9]+)").cast(pl.Float64).max().fill_null(0)
    rows, cells = tags.select(
        rows=height + (unplaced & is_row).sum(), cells=(unplaced & ~is_row).sum().over(is_row.cum_sum()).max()
    ).row(0)
    columns = tags["place"].str.extract("([A-Za-z]+)").drop_nulls().unique()
    width = max((sum((ord(c) & 31) * 26**at for at, c in enumerate(s[:8][::-1])) for s in columns), default=0)
    return float(rows * (width + (cells or 0)))


def write_workbook(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    import xlsxwriter

    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # equal sheets, equal bytes
        sheet, text = book.add_worksheet(), book.add_format({"num_format": "@"})
        sheet.set_column(0, len(columns) - 1, 24, text)  # what people type into empty cells stays text too
        sheet.freeze_panes(1, 0)
        for at, row in enumerate((columns, *rows)):
            for place, cell in enumerate(row):
                if at >= EXCEL_ROWS or len(cell) > EXCEL_CELL_CHARACTERS:
                    raise BadInputError(f"row {at + 1}", "it does not fit in an Excel sheet", "Write a .csv file.")
                if re.fullmatch("<r>.*</r>", cell, re.DOTALL):
                    cell += " "  # XlsxWriter would copy it in as markup
                if cell:
                    sheet.write_string(at, place, cell, text)
    return out.getvalue()
