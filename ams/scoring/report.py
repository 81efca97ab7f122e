"""A score as JSON: the record's counts, with the intervals that follow from them."""

from typing import Any

import msgspec

from ams.records.scores import FalseAlarms, Rate, Recall, Score
from ams.scoring.statistics.intervals import Interval, anytime, clustered, decision_interval, wilson


def rate_json(rate: Rate, *, sequential: bool = False) -> dict[str, Any]:
    fields = {
        "k": rate.k,
        "n": rate.n,
        "tasks": rate.tasks,
        "benchmarks": rate.benchmarks,
        "wilson": interval_json(wilson(rate.k, rate.n)),
        "clustered": interval_json(clustered(rate)),
        "decision": interval_json(decision_interval(rate, sequential=sequential)),
        "anytime": interval_json(anytime(rate.k, rate.n)) if sequential else None,
        "small_class": rate.small_class,
        "by_task": [{"k": k, "n": n, "tasks": tasks} for k, n, tasks in rate.histogram],
    }
    if rate.repeats:
        runs = [{"k": k, "n": n} for k, n in rate.repeats.runs]
        mean = sum(run["k"] for run in runs) / len(runs)
        return fields | {"repeats": msgspec.to_builtins(rate.repeats) | {"runs": runs, "mean_k": mean}}
    return fields


def interval_json(interval: Interval | None) -> list[float] | None:
    return list(interval) if interval else None


def score_json(score: Score, *, sequential: bool = False) -> dict[str, Any]:
    def recall(of: Recall) -> dict[str, Any]:
        classes = {name: rate_json(rate, sequential=sequential) for name, rate in of.classes.items()}
        return {"overall": rate_json(of.overall, sequential=sequential), "classes": classes}

    def alarms(of: FalseAlarms) -> dict[str, Any]:
        return {name: rate_json(rate, sequential=sequential) for name, rate in msgspec.structs.asdict(of).items()}

    counts: dict[str, Any] = msgspec.to_builtins(score)
    return counts | {
        "recall": {"search": recall(score.recall.search), "confirmation": recall(score.recall.confirmation)},
        "false_alarms": alarms(score.false_alarms),
        "worst_case": alarms(score.worst_case),
        "flagged_for_anything": score.flagged_for_anything and alarms(score.flagged_for_anything),
        "findings_per_item": findings_per_item(score),
    }


def findings_per_item(score: Score) -> float:
    return score.flags.distinct / max(1, score.items * score.repeats)
