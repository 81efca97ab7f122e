"""Two auditors on the same items. Misses and false alarms are compared apart, and nothing is ranked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from ams.errors import BadInputError
from ams.records.matching import Matching
from ams.records.scores import Score
from ams.scoring.findings import Findings
from ams.scoring.intervals import Interval, paired
from ams.scoring.key import COLUMNS, IS_HOLE, Key
from ams.scoring.match import built_by, judge
from ams.scoring.rates import GROUP, GROUPS
from ams.scoring.report import interval_json, score_json
from ams.scoring.score import score_judged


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


@dataclass(frozen=True)
class Comparison:
    a: Score  # each auditor's own rates, on the items that they share
    b: Score
    search: Paired
    confirmation: Paired
    clean: Paired
    correct_solutions: Paired
    same_matching: bool  # whether both were held to one `by` and one `silence`


def compare(
    key: Key,
    repeats_a: Sequence[Findings],
    matching_a: Matching,
    repeats_b: Sequence[Findings],
    matching_b: Matching,
    *,
    key_b: Key | None = None,
    auditors: tuple[str, str] = ("", ""),
) -> Comparison:
    """`key_b` is the same key as B saw it, if its sample or blind ids differed from A's.

    Each auditor's rates are over all its repeats. Pairing takes one, and the worst, so that their order gains nothing.
    """
    key_a, key_b = (key.only(key_b.items), key_b.only(key.items)) if key_b else (key, key)
    if not key_a.frame.height:
        raise BadInputError(key.name, "the two studies share no item", "Compare studies of the same sample.")
    if not key_a.frame.select(COLUMNS).equals(key_b.frame.select(COLUMNS)):
        raise BadInputError(key.name, "the two studies have different keys", "Compare studies of the same key.")
    runs_a = [judge(key_a, findings, matching_a) for findings in repeats_a]
    runs_b = [judge(key_b, findings, matching_b) for findings in repeats_b]
    hole = key_a.frame.select(IS_HOLE).to_series()
    a, b = (max(runs, key=lambda run: ((run.hit != hole) | ~run.answered).sum()) for runs in (runs_a, runs_b))
    fair = a.answered & b.answered & ~built_by(key_a, auditors[0]) & ~built_by(key_a, auditors[1])
    rows = key_a.frame.with_columns(group=GROUP, a=a.hit, b=b.hit).filter(IS_HOLE | fair)
    search, confirmation, clean, correct = (_paired(rows.filter(pl.col("group") == group)) for group in GROUPS)
    return Comparison(
        score_judged(key_a, runs_a, auditor=auditors[0]),
        score_judged(key_b, runs_b, auditor=auditors[1]),
        search,
        confirmation,
        clean,
        correct,
        (matching_a.by, matching_a.silence) == (matching_b.by, matching_b.silence),
    )


def _paired(rows: pl.DataFrame) -> Paired:
    a, b = rows["a"], rows["b"]
    both, a_only, b_only, neither = (int(cell.sum()) for cell in (a & b, a & ~b, ~a & b, ~a & ~b))
    tasks = rows.group_by("task_no").agg(lead=(pl.col("a").cast(pl.Int64) - pl.col("b")).sum(), size=pl.len())
    histogram = tasks.group_by("lead", "size").len().rows()
    return Paired(both, a_only, b_only, neither, tasks.height, paired(a_only, b_only, rows.height, histogram))


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    def table(of: Paired) -> dict[str, Any]:
        return vars(of) | {"n": of.n, "difference": of.difference, "interval": interval_json(of.interval)}

    return {
        "a": score_json(comparison.a),
        "b": score_json(comparison.b),
        "recall": {"search": table(comparison.search), "confirmation": table(comparison.confirmation)},
        "false_alarms": {"clean": table(comparison.clean), "correct_solutions": table(comparison.correct_solutions)},
        "same_matching": comparison.same_matching,
    }
