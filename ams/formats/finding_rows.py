"""Findings as rows.

item,verdict,class,line,end_line,solution,note
sum-substring,flagged,loose-matching,7,,wrong.txt,pays any answer that ends in the right one
"""

from collections.abc import Iterator

import polars as pl

from ams.formats.tabular.checks import Fault, as_words
from ams.formats.tabular.columns import Columns
from ams.scoring.findings import SCHEMA, STATUS, shown

VERDICTS = {"flagged": "flagged", "clean": "clean", "abstain": "abstained", "abstained": "abstained"}
FINDING_COLUMNS = Columns(
    ("item", "verdict"), ("class", "line", "end_line", "solution", "solution_text", "note"), VERDICTS
)


def convert(cells: pl.DataFrame) -> pl.DataFrame:
    """The cells, and beside them the columns of SCHEMA; null where a cell cannot be read."""
    line, end_line = (_number(cells, column) for column in ("line", "end_line"))
    return cells.with_columns(
        name="item",
        is_path=False,
        status=as_words(cells["verdict"], VERDICTS, STATUS),
        rule="class",
        aliases=pl.lit(None, pl.String),
        line=line,
        end_line=pl.when(pl.col("end_line").is_null()).then(line).otherwise(end_line),
        line_cell="line",
        end_line_cell="end_line",
    )


def in_schema(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select(SCHEMA.names())


def _number(cells: pl.DataFrame, column: str) -> pl.Expr:
    if not cells[column].count():
        return pl.lit(None, pl.Int64)
    return pl.col(column).str.extract(r"^([0-9]{1,9})(?:\.00?)?$").cast(pl.Int64)


def faults(rows: pl.DataFrame) -> Iterator[Fault]:
    """What is wrong with converted rows. Each fault has every row that shows it."""
    if rows["name"].has_nulls():
        yield Fault(rows.filter(rows["name"].is_null()), "it has no item", "Name the item, or delete the row.")
    if rows["status"].has_nulls():
        bad = rows.filter(rows["status"].is_null())
        cause = f"the verdict {shown(bad['verdict'][0])} is unknown" if bad["verdict"][0] else "it has no verdict"
        yield Fault(bad, cause, "Use flagged, clean or abstain.")
    for column in "line", "end_line":
        cells = rows[f"{column}_cell"]
        if cells.count() and (bad := rows.filter(cells.is_not_null() & rows[column].is_null())).height:
            yield Fault(bad, f"the {column} {shown(bad[cells.name][0])} is not a line number", "Use a whole number.")
    if rows["end_line_cell"].count():
        backward = (pl.col("end_line") < pl.col("line")) | (pl.col("line").is_null() & pl.col("end_line").is_not_null())
        if (bad := rows.filter(backward)).height:
            yield Fault(bad, "its end_line is not at or after its line", "Correct one of them.")
