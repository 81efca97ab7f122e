"""Score findings against a key."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from ams.errors import BadInputError
from ams.records.matching import Matching
from ams.records.scores import NOTHING, FalseAlarms, Flags, Rate, Recall, Recalls, Score, Statuses, Unanswered
from ams.scoring.explain import claims, outcomes
from ams.scoring.findings import STATUSES, Findings
from ams.scoring.key import IS_HOLE, Key
from ams.scoring.match import WRONG_CLASS, WRONG_LINE, Judged, built_by, judge, on_items
from ams.scoring.rates import GROUP, Group, rates
from ams.scoring.resolve import unmapped

__all__ = ["claims", "outcomes", "score", "score_judged"]


def score(key: Key, repeats: Sequence[Findings], matching: Matching, *, auditor: str = "") -> Score:
    """`repeats` has one entry for each run of the auditor over the same items."""
    return score_judged(key, [judge(key, findings, matching) for findings in repeats], auditor=auditor)


def score_judged(key: Key, runs: Sequence[Judged], *, auditor: str = "") -> Score:
    if not runs:
        raise BadInputError(key.name, "there are no findings to score", "Give at least one run.")
    rows = key.frame.select("class", "task_no", "benchmark", group=GROUP, hole=IS_HOLE)
    hole, fair = rows["hole"], ~built_by(key, auditor)
    control = ~hole & fair

    # An unanswered hole stays in n as a miss. An unanswered control leaves n, and is an alarm in the worst case.
    tallies = [(run.hit & fair, hole | (run.answered & fair)) for run in runs]
    overall = rates(rows, tallies, by=["group"])
    by_class = rates(rows, [(run.hit & hole, hole) for run in runs], by=["group", "class"])
    unanswered = [~run.answered for run in runs]
    worst = overall
    if any((silent & control).any() for silent in unanswered):
        worst = rates(rows, [((run.hit | ~run.answered) & control, control) for run in runs], by=["group"])

    method, anything = runs[0].method, None
    if method.counts_every_flag:
        # An item that also holds a hole may be rightly flagged, so only wholly sound items can say how noisy it is.
        sound = control & ~on_items(key, key.frame["item_no"].filter(hole))
        flagged = [on_items(key, run.resolved.flagged_items) & sound for run in runs]
        counted = [(each, each | (run.answered & sound)) for each, run in zip(flagged, runs, strict=True)]
        same = sound.equals(control) and all(
            each.equals(run.hit & control) for each, run in zip(flagged, runs, strict=True)
        )
        anything = overall if same else rates(rows, counted, by=["group"])

    def recall(mode: str) -> Recall:
        classes = {name: rate for (group, name), rate in sorted(by_class.items()) if group == mode}
        return Recall(overall.get((mode,), NOTHING), classes)

    def mean_up(among: pl.Series) -> int:
        return -(-sum(int((silent & among).sum()) for silent in unanswered) // len(runs))

    first = key.frame["item_no"].is_first_distinct() if key.names.height != key.size else None
    statuses: Counter[int] = Counter()
    for run in runs:
        statuses.update(dict((run.status if first is None else run.status.filter(first)).value_counts().iter_rows()))
    return Score(
        method=method.name,
        items=statuses.total() // len(runs),
        repeats=len(runs),
        recall=Recalls(recall("search"), recall("confirmation")),
        false_alarms=_of_controls(overall),
        worst_case=_of_controls(worst),
        unanswered=Unanswered(mean_up(hole), mean_up(control)),
        statuses=Statuses(**{name: statuses[STATUSES.index(name)] for name in Statuses.__struct_fields__}),
        flags=_flags(runs, hole),
        built_by_auditor=int((~fair).sum()),
        flagged_for_anything=None if anything is None else _of_controls(anything),
        controls_with_class=rows["class"].filter(control).count() if method.counts_every_flag else 0,
    )


def _of_controls(by_group: dict[Group, Rate]) -> FalseAlarms:
    return FalseAlarms(by_group.get(("clean",), NOTHING), by_group.get(("correct-solution",), NOTHING))


def _flags(runs: Sequence[Judged], hole: pl.Series) -> Flags:
    distinct = sum(run.resolved.flags.n_unique(["item_no", "class", "line", "end_line"]) for run in runs)
    rules, paths = unmapped([run.resolved for run in runs])
    return Flags(
        distinct=distinct,
        repeated=sum(run.resolved.flags.height for run in runs) - distinct,
        ignored=sum(run.resolved.ignored for run in runs),
        suppressed=sum(run.resolved.suppressed for run in runs),
        wrong_class=sum(int((hole & (run.nearness == WRONG_CLASS)).sum()) for run in runs),
        wrong_line=sum(int((hole & (run.nearness == WRONG_LINE)).sum()) for run in runs),
        unmapped_rules=len(rules),
        unmapped_rule_findings=rules.total(),
        unmapped_paths=len(paths),
        unmapped_path_findings=paths.total(),
    )
