"""Two auditors on the same items. Misses and false alarms are compared apart, and nothing is ranked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl

from ams.errors import BadInputError
from ams.records.matching import Matching
from ams.records.scores import Score
from ams.scoring.findings import Findings
from ams.scoring.key import COLUMNS, IS_HOLE, Key
from ams.scoring.match import Judged, built_by, judge
from ams.scoring.rates import GROUP, GROUPS
from ams.scoring.report import interval_json, score_json
from ams.scoring.score import score_judged
from ams.scoring.statistics.intervals import Interval, paired


@dataclass(frozen=True)
class Paired:
    """Rows of the key by who flagged them. Controls count only where both auditors answered."""

    both: int
    a_only: int
    b_only: int
    neither: int
    tasks: int
    interval: Interval | None  # for A's rate less B's

    @property
    def n(self) -> int:
        return self.both + self.a_only + self.b_only + self.neither

    @property
    def difference(self) -> float | None:
        return (self.a_only - self.b_only) / self.n if self.n else None

    @property
    def difference_text(self) -> str:
        """In percentage points."""
        return f"{100 * (self.difference or 0):+.1f}"

    @property
    def interval_text(self) -> str:
        return " to ".join(f"{100 * bound:+.1f}" for bound in self.interval or ())


@dataclass(frozen=True)
class Comparison:
    a: Score  # each auditor's own rates, on the items that they share
    b: Score
    pairs: dict[str, Paired]  # by the group of rows: a hole's mode, or a control's kind
    same_matching: bool  # whether both were held to one `by`, one `silence` and one `max_lines`


@dataclass(frozen=True, eq=False)
class Side:
    """An auditor's findings, and the key as that auditor saw it: its own sample, under its own blind ids."""

    key: Key
    repeats: Sequence[Findings]
    matching: Matching
    auditor: str = ""

    @cached_property
    def runs(self) -> list[Judged]:
        return [judge(self.key, findings, self.matching) for findings in self.repeats]

    @cached_property
    def flags(self) -> pl.DataFrame:
        """For each row, whether it was flagged and whether it counts. Of repeats, it takes the worst."""
        hole = self.key.frame.select(IS_HOLE).to_series()
        run = max(self.runs, key=lambda run: ((run.hit != hole) | ~run.answered).sum())
        counts = hole | (run.answered & ~built_by(self.key, self.auditor))
        return self.key.frame.select("item", "task_no", group=GROUP, hit=run.hit, counts=counts)

    @property
    def strictness(self) -> tuple[str, str, int]:
        return self.matching.by, self.matching.silence, self.matching.max_lines


def compare(a: Side, b: Side) -> Comparison:
    """Each auditor's rates are over all its repeats."""
    if a.key.items != b.key.items:
        a, b = replace(a, key=a.key.only(b.key.items)), replace(b, key=b.key.only(a.key.items))
    if not a.key.frame.height:
        raise BadInputError(a.key.name, "the two studies share no item", "Compare studies of the same sample.")
    if not a.key.frame.select(COLUMNS).equals(b.key.frame.select(COLUMNS)):
        raise BadInputError(a.key.name, "the two studies have different keys", "Compare studies of the same key.")
    scores = [score_judged(side.key, side.runs, auditor=side.auditor) for side in (a, b)]
    return Comparison(scores[0], scores[1], pair(a, b), a.strictness == b.strictness)


def pair(a: Side, b: Side) -> dict[str, Paired]:
    """Both sides have the same labels. Only the items in both samples are paired."""
    first, second = a.flags, b.flags
    if a.key.items != b.key.items:
        first, second = (
            one.filter(pl.col("item").is_in(other["item"].implode()))
            for one, other in ((first, second), (second, first))
        )
    rows = first.with_columns(a=first["hit"], b=second["hit"]).filter(first["counts"] & second["counts"])
    flag_a, flag_b = pl.col("a"), pl.col("b")
    cells = {
        "both": flag_a & flag_b,
        "a_only": flag_a & ~flag_b,
        "b_only": ~flag_a & flag_b,
        "neither": ~flag_a & ~flag_b,
    }
    tasks = rows.group_by("group", "task_no").agg(**{name: cell.sum() for name, cell in cells.items()})
    shapes = tasks.group_by("group", *cells).len().rows()
    return {group: _paired([shape[1:] for shape in shapes if shape[0] == group]) for group in GROUPS}


def _paired(shapes: list[tuple[int, ...]]) -> Paired:
    """A shape is a task's four counts, and how many tasks have just these."""
    both, a_only, b_only, neither = (sum(shape[at] * shape[4] for shape in shapes) for at in range(4))
    histogram = [(shape[1] - shape[2], sum(shape[:4]), shape[4]) for shape in shapes]
    interval = paired(a_only, b_only, both + a_only + b_only + neither, histogram)
    return Paired(both, a_only, b_only, neither, sum(shape[4] for shape in shapes), interval)


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    search, confirmation, clean, correct = (
        vars(of) | {"n": of.n, "difference": of.difference, "interval": interval_json(of.interval)}
        for of in comparison.pairs.values()
    )
    return {
        "a": score_json(comparison.a),
        "b": score_json(comparison.b),
        "recall": {"search": search, "confirmation": confirmation},
        "false_alarms": {"clean": clean, "correct_solutions": correct},
        "same_matching": comparison.same_matching,
    }
