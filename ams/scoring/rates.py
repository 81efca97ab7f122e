"""Count rows of a key into rates."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from operator import add

import polars as pl

from ams.records.scores import MODES, Rate, Repeats
from ams.scoring.key import IS_HOLE

# The rate that a row belongs to: a hole's mode, or a control's kind.
GROUPS = (*MODES, "clean", "correct-solution")
GROUP = (
    pl.when(IS_HOLE).then(pl.col("mode").to_physical()).otherwise(pl.col("kind").to_physical()).cast(pl.UInt8)
).cat.to(pl.Enum(GROUPS))

Group = tuple[str, ...]


def rates(rows: pl.DataFrame, runs: Sequence[tuple[pl.Series, pl.Series]], *, by: list[str]) -> dict[Group, Rate]:
    """A rate for each value of the columns `by`. Each run says, for each row, if it is in k and if it is in n."""
    events, counted = (reduce(add, (flags.cast(pl.UInt32) for flags in side)) for side in zip(*runs, strict=True))
    table = rows.with_columns(events=events, counted=counted).filter(counted > 0)
    histograms: dict[Group, list[tuple[int, int, int]]] = defaultdict(list)
    apart = rows["task_no"].is_sorted() and rows["task_no"].n_unique() == rows.height  # each row is a task
    tasks = table if apart else table.group_by(*by, "task_no").agg(pl.sum("events", "counted"))
    for *values, y, m, count in sorted(tasks.group_by(*by, "events", "counted").len().rows()):
        histograms[tuple(values)].append((y, m, count))
    benchmarks = _aggregate(table, by, pl.col("benchmark").drop_nulls().n_unique()) if rows["benchmark"].count() else {}
    repeats = _repeats(rows, table, runs, by) if len(runs) > 1 else {}

    found = {}
    for group, histogram in histograms.items():
        k, spare = divmod(sum(y * count for y, _, count in histogram), len(runs))
        k += bool(spare) and group[0] not in MODES  # recall rounds down, false alarms up
        n = max(k, sum(m * count for _, m, count in histogram) // len(runs))
        task_count = sum(count for *_, count in histogram)
        found[group] = Rate(k, n, task_count, benchmarks.get(group, [0])[0], tuple(histogram), repeats.get(group))
    return found


def _repeats(
    rows: pl.DataFrame, table: pl.DataFrame, runs: Sequence[tuple[pl.Series, pl.Series]], by: list[str]
) -> dict[Group, Repeats]:
    each = [_aggregate(rows.with_columns(k=k, n=n), by, pl.sum("k"), pl.sum("n")) for k, n in runs]
    always, never = pl.col("events") == pl.col("counted"), pl.col("events") == 0
    split = _aggregate(table, by, always.sum().alias("always"), (~always & ~never).sum().alias("some"), never.sum())
    return {
        group: Repeats(tuple((run[group][0], run[group][1]) for run in each), *counts)
        for group, counts in split.items()
    }


def _aggregate(table: pl.DataFrame, by: list[str], *values: pl.Expr) -> dict[Group, list[int]]:
    return {row[: len(by)]: list(row[len(by) :]) for row in table.group_by(by).agg(values).iter_rows()}
