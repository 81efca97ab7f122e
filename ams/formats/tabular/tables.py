"""Tables as people save them, and sheets that a spreadsheet opens unchanged."""

from collections.abc import Iterable, Sequence

import polars as pl

from ams.errors import BadInputError
from ams.formats.tabular.columns import Columns
from ams.formats.tabular.delimited import read_delimited
from ams.formats.tabular.json_rows import looks_like_json, read_json_rows, rows_frame
from ams.formats.text import as_utf8, check_size
from ams.scoring.methods import LATEST, Method

MAX_ROWS = 5_000_000
VERBATIM = "solution_text"  # code, whose spaces matter
_BLANKS = " \t\r\n\x0b\x0c\xa0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"
# How R, pandas, databases, spreadsheets and people write an empty cell.
_NOTHING = ("NA", "N/A", "N.A.", "#N/A", "<NA>", "NaN", "None", "NULL", "(none)", "-", "--", "\u2013", "\u2014")
_PLACEHOLDERS = sorted({spelt for word in _NOTHING for spelt in (word, word.lower(), word.upper(), word.capitalize())})
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
# Text that a spreadsheet would run, or turn into a number, date or truth value. An apostrophe before it keeps it text.
_RISKY = (
    r"(?i:'*(?:\s*[=+\-@]|[\t\r]"
    rf"|(?:[$€£(.]?\d[\d\s.,:/%)\-]*(?:e[+\-]?\d+|t[\d:.]+z?|[ap]m?)?|true|false"
    rf"|\d+[ /\-]?{_MONTH}[\d ,/\-]*|{_MONTH}[ /\-]?\d[\d ,/\-]*)$))"
)


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_table(data: bytes, name: str, columns: Columns, method: Method = LATEST) -> pl.DataFrame:
    """Read CSV, TSV, xlsx or JSON Lines, told apart by content.

    The result has `row`, the number that a spreadsheet shows, and every column asked for: trimmed text, null where
    empty. Title rows, empty rows and repeats of the header are dropped. What a ledger stores is read under the
    `method` that it was recorded with.
    """
    if is_workbook(data):
        from ams.formats.tabular.workbook import read_workbook

        check_size(len(data), name)
        return tidy(read_workbook(data, name, columns, method), columns, method, marked=True)
    return read_text_table(as_utf8(data, name), name, columns, method)


def read_text_table(utf8: bytes, name: str, columns: Columns, method: Method = LATEST) -> pl.DataFrame:
    if utf8.count(b"\n") > MAX_ROWS:
        raise BadInputError(name, f"it has more than {MAX_ROWS:,} lines, the limit", "Split the study.")
    if looks_like_json(utf8):
        return tidy(read_json_rows(utf8, name, columns), columns, method, typed=True)
    bare = utf8.isascii() and not any(byte in utf8 for byte in b' \t\v\f"')  # then there is nothing to trim
    return tidy(read_delimited(utf8, name, columns), columns, method, marked=b"'" in utf8, bare=bare)


def tidy(
    cells: pl.DataFrame,
    columns: Columns,
    method: Method,
    *,
    marked: bool = False,
    bare: bool = False,
    typed: bool = False,
) -> pl.DataFrame:
    """`typed` is for JSON, which can tell an empty solution from none."""
    present = [column for column in columns.names if column in cells.columns and cells[column].count()]
    trimmed = []
    for column in () if bare and not marked else present:
        text = pl.col(column) if column == VERBATIM else pl.col(column).str.strip_chars(_BLANKS)
        if marked:
            text = pl.when(text.str.contains(f"^'{_RISKY}")).then(text.str.slice(1)).otherwise(text)
        trimmed.append(text if typed and column == VERBATIM else pl.when(text != "").then(text).alias(column))
    absent = [pl.lit(None, pl.String).alias(column) for column in columns.names if column not in present]
    cells = cells.with_columns(*trimmed, *absent)
    if method.empties_placeholders:
        optional = pl.col(column for column in present if column in columns.optional and column != VERBATIM)
        cells = cells.with_columns(pl.when(~optional.is_in(_PLACEHOLDERS)).then(optional))
    keep = ~pl.all_horizontal(pl.col(present or columns.names).is_null())
    if len(columns.required) > 1:
        keep &= ~pl.all_horizontal(pl.col(column).eq_missing(column) for column in columns.required)
    return cells.filter(keep)


def write_sheet(columns: Sequence[str], rows: Iterable[Sequence[object]], suffix: str) -> bytes:
    """A .csv or .xlsx file in which every cell is text. `read_table` gives the same text back."""
    texts = [[None if cell is None else str(cell) or None for cell in row] for row in rows]
    frame = rows_frame(texts, dict.fromkeys(columns, pl.String))
    if suffix.lower() == ".csv":
        return b"\xef\xbb\xbf" + write_csv(frame)  # without the mark, Excel does not read UTF-8
    if suffix.lower() != ".xlsx":
        raise BadInputError(f"*{suffix}", "a sheet cannot be written in this format", "Name it .csv or .xlsx.")
    from ams.formats.tabular.workbook import write_workbook

    return write_workbook(columns, frame.select(_marked(pl.all(), f"^'{_RISKY}").fill_null("")).iter_rows())


def write_csv(frame: pl.DataFrame) -> bytes:
    return frame.select(_marked(pl.all().cast(pl.String), f"^{_RISKY}")).write_csv().encode()


def _marked(text: pl.Expr, pattern: str) -> pl.Expr:
    return text.str.replace(f"({pattern})", "'${1}")
