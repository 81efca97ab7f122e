"""key.csv: one row for each hole or control.

item,kind,class,task,lines
sum-substring,planted,loose-matching,sum,12 30-34
sum-exact,clean,,sum,
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from ams.errors import BadInputError
from ams.formats.disk import read_file
from ams.formats.tabular.checks import Fault, as_words
from ams.formats.tabular.columns import Columns
from ams.formats.tabular.tables import read_table, write_csv
from ams.records.scores import KINDS, MODES
from ams.scoring.classes import folded
from ams.scoring.findings import may_repeat, shown
from ams.scoring.key import COLUMNS, IS_HOLE, Key
from ams.scoring.methods import FIRST

KEY_COLUMNS = Columns(COLUMNS[:2], COLUMNS[2:], KINDS)
MAX_NAMES = 2_000  # of classes, of sources and of benchmarks
MAX_NAME_CHARACTERS = 300
_OF_THE_ITEM = ("task", "benchmark", "path")
_SPAN = r"[0-9]{1,9}(?:-[0-9]{1,9})?"
LINES = rf"^{_SPAN}(?: {_SPAN})*$"


def read_key(data: bytes, name: str) -> Key:
    """A key as its author saved it."""
    key = key_from_table(cells := read_table(data, name, KEY_COLUMNS), name)
    if key.hole_classes != key.classes:
        stray = min(set(key.classes) - set(key.hole_classes))
        cause = f"a control has the class {shown(stray)}, which no hole has, so no finding could count against it"
        remedy = "Give it the class of some hole, or leave the cell empty so that every flag counts."
        raise Fault(cells.filter(key.frame["class"] == stray), cause, remedy).error(name)
    return key


def read_frozen_labels(data: bytes, name: str) -> Key:
    """A key as `write_key` wrote it into a ledger: every cell means what it says, whenever it was frozen."""
    return key_from_table(read_table(data, name, KEY_COLUMNS, FIRST), name)


def read_key_file(path: Path) -> Key:
    """`path` is a table, or a key's folder."""
    file = path / "key.csv" if path.is_dir() else path
    key = read_key(read_file(file), str(file))

    def largest_file(item: str) -> int:
        place = file.parent / key.paths.get(item, item)
        return max((each.stat().st_size for each in (place, *place.rglob("*")) if each.is_file()), default=0)

    return replace(key, largest_file=largest_file)


def key_from_table(cells: pl.DataFrame, name: str) -> Key:
    if not cells.height:
        raise BadInputError(name, "it has no rows", "A key has one row for each hole or control.")
    spellings = {column: _spellings(cells[column], name) for column in ("class", "source", "benchmark")}
    frame = cells.with_columns(
        as_words(cells["kind"], {kind: kind for kind in KINDS}, pl.Enum(KINDS)),
        _modes(cells["mode"]),
        *(pl.col(column).replace(one) for column, one in spellings.items() if len({*one.values()}) < len(one)),
        *([_tidy_lines()] if cells["lines"].count() else []),
    )
    for fault in _row_faults(cells, frame):
        raise fault.error(name)

    frame = frame.with_row_index("item_no")
    names = frame
    if may_repeat(frame["item"]):
        frame = frame.with_columns(pl.first("item_no").over("item"))
        for fault in _item_faults(frame):
            raise fault.error(name)
        given = [column for column in _OF_THE_ITEM if 0 < frame[column].count() < frame.height]
        frame = frame.with_columns(pl.col(column).drop_nulls().first().over("item_no") for column in given)
        names = frame.filter(pl.col("item_no").is_first_distinct())
    frame = _with_tasks(frame).select(*COLUMNS, "item_no", "task_no")
    names = names.select(name="item", path="path", item_no="item_no")
    classes = tuple(sorted({*spellings["class"].values()}))
    return Key(name, frame, names, classes, frame.height, tuple(sorted(frame.filter(IS_HOLE)["class"].unique())))


def write_key(key: Key) -> bytes:
    """The key as UTF-8 CSV with every column. Reading and writing it again gives the same bytes."""
    return write_csv(key.frame.select(COLUMNS))


def _spellings(cells: pl.Series, name: str) -> dict[str, str]:
    """Names that differ only in case or spaces are one name, spelt as it is most often."""
    counts = cells.to_frame().group_by(cells.name).len().drop_nulls() if cells.count() else pl.DataFrame()
    if counts.height > MAX_NAMES:
        cause = f"its `{cells.name}` column has more than {MAX_NAMES:,} values, the limit"
        raise BadInputError(name, cause, "Name groups of items, not single ones.")
    ranked = [spelt for spelt, _ in sorted(counts.rows(), key=lambda pair: (pair[1], pair[0]))]
    if long := [spelt for spelt in ranked if len(spelt) > MAX_NAME_CHARACTERS]:
        cause = f"the {cells.name} {shown(long[0])} has more than {MAX_NAME_CHARACTERS} characters, the limit"
        raise BadInputError(name, cause, "Shorten it.")
    chosen = {folded(spelt): spelt for spelt in ranked}
    return {spelt: chosen[folded(spelt)] for spelt in ranked}


def _with_tasks(frame: pl.DataFrame) -> pl.DataFrame:
    """Tasks that differ only in case are one task, numbered and spelt as its first row is."""
    if not frame["task"].count():
        return frame.with_columns(task="item", task_no="item_no")
    task = pl.coalesce("task", "item")
    frame = frame.with_columns(task=task, task_no=pl.min("item_no").over(task.str.to_lowercase()))
    return frame.with_columns(pl.col("task").gather("task_no"))


def _modes(cells: pl.Series) -> pl.Series | pl.Expr:
    if not cells.count():
        return pl.lit(MODES[0], pl.Enum(MODES)).alias("mode")
    return as_words(cells.fill_null(MODES[0]), {mode: mode for mode in MODES}, pl.Enum(MODES))


def _tidy_lines() -> pl.Expr:
    text = pl.col("lines").str.replace(r"^(\d+)\.0$", "${1}").str.replace_all("\\s*[-\u2013]\\s*", "-")
    # "1,200" may be one line or two, so it is left to be refused.
    listed = text.str.replace_all(r"[ \t\n,;|]+", " ").str.strip_chars(" []")
    return pl.when(text.str.contains(r"^\d{1,2},\d{3}$")).then(text).otherwise(listed)


def _row_faults(cells: pl.DataFrame, frame: pl.DataFrame) -> Iterator[Fault]:
    if frame["item"].has_nulls():
        yield Fault(cells.filter(frame["item"].is_null()), "it has no item", "Name the item, or delete the row.")
    for column, words in ("kind", KINDS), ("mode", MODES):
        if frame[column].has_nulls():
            rows = cells.filter(frame[column].is_null())
            cause = f"the {column} {shown(rows[column][0])} is unknown" if rows[column][0] else f"it has no {column}"
            yield Fault(rows, cause, f"Use {', '.join(words)}.")
    if (rows := frame.filter(IS_HOLE, pl.col("class").is_null())).height:
        yield Fault(rows, f"the hole in {shown(rows['item'][0])} has no class", "Give every hole a class.")
    if frame["lines"].count():
        ends = pl.element().str.split("-").cast(pl.List(pl.Int64), strict=False)
        backward = pl.col("lines").str.split(" ").list.eval(ends.list.first() > ends.list.last()).list.any()
        bad = frame.select(~pl.col("lines").str.contains(LINES) | backward).to_series()
        if (rows := cells.filter(bad)).height:
            yield Fault(rows, f"the lines {shown(rows['lines'][0])} cannot be read", "Write them like 12 30-34 1200.")


def _item_faults(frame: pl.DataFrame) -> Iterator[Fault]:
    """Rows of one item that cannot all be true."""
    frame = frame.filter(pl.col("item_no").is_duplicated())
    checks = [
        (
            pl.col(column).str.to_lowercase().drop_nulls().n_unique().over("item_no") > 1,
            f"has more than one {column}",
            f"Give all rows of an item the same {column}.",
        )
        for column in _OF_THE_ITEM
        if frame[column].count()
    ]
    whole = ~IS_HOLE & pl.col("lines").is_null()
    mixed = IS_HOLE.any() & (~IS_HOLE).any()
    checks += [
        (
            (IS_HOLE.any() & (whole & pl.col("class").is_null()).any()).over("item_no")
            | (mixed & pl.col("lines").is_null().any()).over("item_no", "class")
            | mixed.over("item_no", "class", "lines"),
            "is both a hole and a control",
            "Delete one row, or give the control a class or lines of its own.",
        ),
        (
            pl.len().over("item_no", "class", "lines", "mode") > 1,
            "is listed twice",
            "Delete one row, or tell two holes apart by their lines.",
        ),
    ]
    for wrong, cause, remedy in checks:
        if (rows := frame.filter(wrong)).height:
            item = rows["item"][0]
            yield Fault(rows.filter(pl.col("item") == item), f"the item {shown(item)} {cause}", remedy)
