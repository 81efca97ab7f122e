"""What is said beside a score's rates, in the terminal and on pages."""

from collections.abc import Iterator

from msgspec.structs import asdict

from ams.records.matching import Matching
from ams.records.scores import Rate, Score
from ams.scoring.display import counted
from ams.scoring.measures import measures
from ams.scoring.report import findings_per_item

TASK_SHAPES = 8


def _headlines(score: Score) -> list[tuple[str, Rate]]:
    return [(measure.label, measure.rate) for measure in measures(score)]


def matching_text(matching: Matching) -> str:
    names = {
        "item": "the item, for any reason",
        "class": "the item and the hole's class",
        "line": "the item, the hole's class and one of its lines",
    }
    silence = "calling it clean" if matching.silence == "clean" else "no answer"
    return f"A finding counts if it names {names[matching.by]}. Saying nothing of an item counts as {silence}."


def score_notes(score: Score, *, sequential: bool = False) -> list[str]:
    return [*_rate_notes(score, sequential), *_run_notes(score)]


def _rate_notes(score: Score, sequential: bool) -> Iterator[str]:
    yield "Each heading pools its items; it is not a mean of classes."
    if any(rate.shares_tasks for _, rate in _headlines(score)):
        yield "Items share tasks, which Wilson ignores and the clustered interval allows for."
    if sequential:
        yield "The run could stop early, so only the anytime interval holds. It assumes independent items."
        if any(rate.shares_tasks for _, rate in _headlines(score)):
            yield "The decision widens it to allow for shared tasks."
    if score.flagged_for_anything not in (None, score.false_alarms):
        yield (
            "A control with a class counts only flags of that class, and a rule mapped to nothing counts for nothing. "
            '"For anything" counts every flag on an item that has no hole.'
        )
    if score.repeats > 1:
        yield f"k and n are means of {score.repeats} runs, rounded against the auditor; other counts are totals."
    for title, rate in _headlines(score):
        if rate.repeats:
            runs, each = ", ".join(f"{k:,} of {n:,}" for k, n in rate.repeats.runs), rate.repeats
            split = f"Always {each.always:,}, sometimes {each.sometimes:,}, never {each.never:,}"
            yield f"{title}, by run: {runs}. {split}."
        if rate.shares_tasks:
            shapes = sorted(rate.histogram, key=lambda shape: -shape[2])
            parts = [f"{k:,} of {n:,} in {counted(tasks, 'task')}" for k, n, tasks in shapes[:TASK_SHAPES]]
            yield f"{title}, by task: {', '.join(parts)}{'; the JSON has the rest' * (len(shapes) > TASK_SHAPES)}."
        if rate.benchmarks:
            yield f"{title}: from {counted(rate.benchmarks, 'benchmark')}."


def _run_notes(score: Score) -> Iterator[str]:
    flags, unanswered = score.flags, score.unanswered
    yield "Items: " + ", ".join(f"{n:,} {status}" for status, n in asdict(score.statuses).items() if n) + "."
    if unanswered.holes:
        yield f"Unanswered: {counted(unanswered.holes, 'hole')}, counted as missed."
    if unanswered.clean:
        yield f"Unanswered: {counted(unanswered.clean, 'control')}, left out of n and flagged in the worst case."
    if score.built_by_auditor:
        yield f"Left out: {counted(score.built_by_auditor, 'control')} that the auditor helped to build."
    uncounted = {"repeated": flags.repeated, "ignored by the matching": flags.ignored, "suppressed": flags.suppressed}
    uncounted["outside the key"] = flags.unmapped_path_findings
    besides = ", ".join(f"{n:,} {what}" for what, n in uncounted.items() if n)
    yield f"Findings: {flags.distinct:,}, or {findings_per_item(score):.2f} an item{besides and '; also '}{besides}."
    if flags.unmapped_rules:
        rules, findings = counted(flags.unmapped_rules, "rule"), counted(flags.unmapped_rule_findings, "finding")
        yield f"Unmapped: {rules}, with {findings}. They find no hole, but do flag a control that has no class."
    for missed, reason in (flags.wrong_class, "the wrong class"), (flags.wrong_line, "the wrong lines"):
        if missed:
            yield f"Missed although the item was flagged, for {reason}: {counted(missed, 'hole')}."
