"""An answer key in memory: one row for each hole or control."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from ams.records.scores import HOLE_KINDS, KINDS, MODES, KeyCounts

COLUMNS = ("item", "kind", "class", "task", "benchmark", "mode", "path", "lines", "source", "found_by", "built_by")
IS_HOLE = pl.col("kind").is_in(HOLE_KINDS)


@dataclass(frozen=True, eq=False)
class Key:
    """`frame` has COLUMNS, null where empty, and two numbers: `item_no` and `task_no`, each below `size`.

    `names` has a row for each item that findings may speak of: its `item_no`, and the `name` and `path` that they
    use. A sample keeps the whole key's names and classes, so that findings about the rest are not taken for mistakes.
    """

    name: str
    frame: pl.DataFrame
    names: pl.DataFrame
    classes: tuple[str, ...]
    size: int
    hole_classes: tuple[str, ...]
    largest_file: Callable[[str], int] = lambda item: 0  # in bytes; 0 where the item is not at hand

    @cached_property
    def items(self) -> list[str]:
        return self.frame["item"].unique().sort().to_list()

    @cached_property
    def paths(self) -> dict[str, str]:
        return dict(self.frame.select("item", "path").drop_nulls().iter_rows())

    def rows(self) -> list[dict[str, str]]:
        """Every column of every row, in the file's order. An empty cell is ""; an empty task is the item."""
        return self.frame.select(pl.col(COLUMNS).cast(pl.String).fill_null("")).to_dicts()

    def only(self, items: Iterable[str]) -> "Key":
        wanted = pl.Series(list(items), dtype=pl.String)
        return replace(self, frame=self.frame.filter(pl.col("item").is_in(wanted.implode())))

    def blinded(self, ids: Mapping[str, str], paths: Mapping[str, str]) -> "Key":
        """The same key, matched by blind ids and packet paths alone."""
        rows = [(ids[item], paths.get(item), number) for item, _, number in self.names.iter_rows() if item in ids]
        return replace(self, names=pl.DataFrame(rows, schema=self.names.schema, orient="row"))

    def counts(self) -> KeyCounts:
        holes = self.frame.filter(IS_HOLE)
        kinds = dict(self.frame.group_by("kind").len().iter_rows())
        classes = sorted(holes.group_by("mode", "class").len().rows())
        sources = sorted(self.frame.drop_nulls("source").group_by("kind", "source").len().rows())
        return KeyCounts(
            items=self.frame["item_no"].n_unique(),
            tasks=self.frame["task_no"].n_unique(),
            benchmarks=self.frame["benchmark"].drop_nulls().n_unique(),
            kinds={kind: kinds.get(kind, 0) for kind in KINDS},
            classes={mode: {name: rows for of, name, rows in classes if of == mode} for mode in MODES},
            sources={kind: {name: rows for of, name, rows in sources if of == kind} for kind in KINDS},
            found_by=holes.filter(pl.col("kind") == "real")["found_by"].count(),
        )
