"""Judge every row of a key against one run's findings."""

import re
from dataclasses import dataclass

import polars as pl

from ams.errors import BadInputError
from ams.records.matching import Matching
from ams.scoring.findings import STATUSES, Findings, shown
from ams.scoring.key import IS_HOLE, Key
from ams.scoring.methods import Method
from ams.scoring.resolve import Resolved, resolve

# How near the best flag on a row's item came to that row.
NO_FLAG, WRONG_CLASS, WRONG_LINE, HIT = range(4)
CLEAN, FLAGGED = STATUSES.index("clean"), STATUSES.index("flagged")


@dataclass(frozen=True, eq=False)
class Judged:
    """Each series has a value for each row of the key."""

    resolved: Resolved
    status: pl.Series  # the item's, as a position in STATUSES; never "silent"
    nearness: pl.Series
    method: Method

    @property
    def hit(self) -> pl.Series:
        return self.nearness == HIT

    @property
    def answered(self) -> pl.Series:
        """A flag counts even where the auditor went on to fail; its silence there does not."""
        return self.hit | (self.status == CLEAN) | (self.status == FLAGGED)


def judge(key: Key, findings: Findings, matching: Matching) -> Judged:
    resolved = resolve(key, findings, matching)
    if resolved.problem and not findings.recorded:
        raise resolved.problem
    statuses, method = _statuses(key, resolved, matching, findings.skips_over), findings.method
    return Judged(resolved, statuses, _nearness(key, resolved.flags, matching, method), method)


def on_items(key: Key, item_numbers: pl.Series) -> pl.Series:
    """Which rows of the key belong to these items."""
    return _filled(key.size, 0).scatter(item_numbers, 1).gather(key.frame["item_no"]).cast(pl.Boolean)


def built_by(key: Key, auditor: str) -> pl.Series:
    """Which rows are controls that the auditor helped to build: `built_by` holds its name as a whole word."""
    word = re.compile(rf"(?<![\w-]){re.escape(auditor.strip())}(?![\w-])", re.IGNORECASE)
    makers = key.frame["built_by"].drop_nulls().unique() if auditor.strip() else ()
    names = [maker for maker in makers if word.search(maker)]
    if not names:
        return _filled(key.frame.height, 0).cast(pl.Boolean)
    return key.frame.select(pl.col("built_by").is_in(names).fill_null(False) & ~IS_HOLE).to_series()


def _filled(size: int, value: int) -> pl.Series:
    return pl.Series("", [value], pl.UInt8).new_from_index(0, size)


def _statuses(key: Key, resolved: Resolved, matching: Matching, skips_over: int | None) -> pl.Series:
    def position(status: str) -> int:
        silence = "clean" if matching.silence == "clean" else "missing"
        return STATUSES.index(silence if status == "silent" else status)

    said, items = resolved.said["status"].to_physical(), resolved.said["item_no"]
    statuses = _filled(key.size, position(resolved.others))
    for code in sorted(said.unique()):
        statuses.scatter(items.filter(said == code), position(STATUSES[code]))
    if skips_over:
        silent = key.frame.filter(~pl.col("item_no").is_in(items.filter(said != STATUSES.index("silent")).implode()))
        skipped = [at for at, item in silent.select("item_no", "item").rows() if key.largest_file(item) > skips_over]
        statuses.scatter(pl.Series(skipped, dtype=pl.UInt32), position("error"))
    return statuses.gather(key.frame["item_no"])


def _nearness(key: Key, flags: pl.DataFrame, matching: Matching, method: Method) -> pl.Series:
    nearness = _filled(key.size, NO_FLAG).scatter(flags["item_no"], WRONG_CLASS).gather(key.frame["item_no"])
    if matching.by == "item":
        return nearness * HIT
    if matching.by == "line" and (bare := key.frame.filter(IS_HOLE, pl.col("lines").is_null())).height:
        cause = f"the hole in {shown(bare['item'][0])} has no `lines` in the key"
        raise BadInputError('[matching] by = "line"', cause, 'Give every hole its lines, or use by = "class".')
    near = pairs(key, key.frame.with_row_index("at"), flags, matching, method)
    near = near.filter(pl.col("nearness") > WRONG_CLASS)
    # Lines can pair every hole of an item with every flag on it, so those pairs are streamed.
    near = near.select("at", "nearness").unique() if matching.by == "line" else near.select("at", "nearness")
    found = near.collect(engine="streaming" if matching.by == "line" else "in-memory")
    for level in WRONG_LINE, HIT:
        nearness.scatter(found["at"].filter(found["nearness"] == level), level)
    return nearness


def pairs(key: Key, rows: pl.DataFrame, flags: pl.DataFrame, matching: Matching, method: Method) -> pl.LazyFrame:
    """Each row of a key, numbered `at`, beside each flag on its item, with their `nearness`."""
    wanted = rows.lazy().select("at", "item_no", "lines", hole=IS_HOLE, wanted="class")
    if method.counts_every_flag and key.hole_classes != key.classes:
        wanted = wanted.with_columns(wanted=pl.when(pl.col("wanted").is_in(key.hole_classes)).then("wanted"))
    right_class = pl.col("wanted").is_null() | (pl.col("mapped") & (pl.col("wanted") == pl.col("class")))
    right_line = pl.lit(True)
    if matching.by == "line":
        wanted = wanted.with_columns(pl.col("lines").str.split(" ")).explode("lines")
        ends = pl.col("lines").str.split("-")
        wanted = wanted.with_columns(first=ends.list.first().cast(pl.Int64), last=ends.list.last().cast(pl.Int64))
        covers = (pl.col("line") <= pl.col("last")) & (pl.col("end_line") >= pl.col("first"))
        if method.limits_line_ranges:  # A vague finding earns nothing, and still answers for the controls in it.
            covers &= ~pl.col("hole") | (pl.col("end_line") - pl.col("line") < matching.max_lines)
        right_line = pl.col("first").is_null() | covers
    nearness = pl.when(right_class & right_line).then(HIT).when(right_class).then(WRONG_LINE).otherwise(WRONG_CLASS)
    return wanted.join(flags.lazy(), on="item_no").with_columns(nearness=HIT if matching.by == "item" else nearness)
