"""Print a score or a comparison."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import asdict

from ams.cli.output import one_line, say, say_table
from ams.records.scores import Rate, Score
from ams.scoring.display import NOT_MEASURED, counted, interval_text, k_of_n, share_text
from ams.scoring.intervals import anytime, clustered, wilson
from ams.scoring.report import findings_per_item

if TYPE_CHECKING:
    from ams.scoring.compare import Comparison

BAR_CELLS = 20
TASK_SHAPES = 8
TITLES = ("Holes found, search", "Holes found, confirmation", "Clean items flagged", "Correct solutions flagged")


def _headlines(score: Score) -> list[tuple[str, Rate]]:
    recall, alarms = score.recall, score.false_alarms
    rates = recall.search.overall, recall.confirmation.overall, alarms.clean, alarms.correct_solutions
    return list(zip(TITLES, rates, strict=True))


def show_score(score: Score, *, scope: str, sequential: bool = False) -> None:
    lines = []
    below = (
        score.recall.search.classes,
        score.recall.confirmation.classes,
        *(
            {"worst case": worst} if worst != rate else {}
            for worst, rate in zip(asdict(score.worst_case).values(), asdict(score.false_alarms).values(), strict=True)
        ),
    )
    for headline, parts in zip(_headlines(score), below, strict=True):
        lines += [headline, *((f"  {name}", rate) for name, rate in parts.items())]
    shared = any(rate.shares_tasks for _, rate in lines)
    header = ["", "k of n", "rate", "95% Wilson", "0%" + "100%".rjust(BAR_CELLS), "tasks"]
    header += ["95% clustered"] * shared + ["95% anytime"] * sequential + [""]
    say(f"Scope: {one_line(scope)}\n")
    say_table(header, [_row(name, rate, shared, sequential) for name, rate in lines], right=[1, 2, 5])
    say()
    for note in (*_rate_notes(score, shared, sequential), *_run_notes(score)):
        say(note)


def _row(name: str, rate: Rate, shared: bool, sequential: bool) -> list[str]:
    if not rate.n:
        return [name, "", "", NOT_MEASURED, *[""] * (3 + shared + sequential)]
    row = [name, k_of_n(rate), share_text(rate), interval_text(wilson(rate.k, rate.n)), _bar(rate), f"{rate.tasks:,}"]
    row += [interval_text(clustered(rate))] if shared else []
    row += [interval_text(anytime(rate.k, rate.n))] if sequential else []
    return [*row, "small class" if rate.small_class else ""]


def _bar(rate: Rate) -> str:
    low, high = wilson(rate.k, rate.n) or (0, 1)
    first, point, last = (min(BAR_CELLS - 1, int(share * BAR_CELLS)) for share in (low, rate.k / rate.n, high))
    return "|" + "".join("o" if at == point else "-" if first <= at <= last else " " for at in range(BAR_CELLS)) + "|"


def _rate_notes(score: Score, shared: bool, sequential: bool) -> Iterator[str]:
    yield "Each heading pools its items; it is not a mean of classes."
    if shared:
        yield "Items share tasks, which Wilson ignores and the clustered interval allows for."
    if sequential:
        yield "The stop rule is sequential, so only the anytime interval holds. It assumes independent items."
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
            yield f"{title}, by task: {', '.join(parts)}{'; --json has the rest' * (len(shapes) > TASK_SHAPES)}."
        if rate.benchmarks:
            yield f"{title}: from {counted(rate.benchmarks, 'benchmark')}."


def _run_notes(score: Score) -> Iterator[str]:
    flags, unanswered = score.flags, score.unanswered
    yield "Items: " + ", ".join(f"{n:,} {status}" for status, n in asdict(score.statuses).items() if n) + "."
    if unanswered.holes:
        yield f"Unanswered: {counted(unanswered.holes, 'hole')}, counted as missed."
    if unanswered.clean:
        yield f"Unanswered: {counted(unanswered.clean, 'clean item')}, left out of n and flagged in the worst case."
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


def show_comparison(comparison: "Comparison", *, names: tuple[str, str], scope: str) -> None:
    """Its JSON twin is `scoring.compare.comparison_json`."""
    say(f"Scope: {one_line(scope)}\nA is {one_line(names[0])}. B is {one_line(names[1])}.\n")
    own = [
        [title, *(text for rate in (a, b) for text in (k_of_n(rate), interval_text(clustered(rate))))]
        for (title, a), (_, b) in zip(_headlines(comparison.a), _headlines(comparison.b), strict=True)
        if a.n or b.n
    ]
    say_table(["", "A", "95% interval", "B", "95% interval"], own, right=[1, 3])
    say()
    tables = comparison.search, comparison.confirmation, comparison.clean, comparison.correct_solutions
    rows = [
        [
            title,
            *(f"{n:,}" for n in (table.both, table.a_only, table.b_only, table.neither, table.tasks)),
            f"{100 * (table.difference or 0):+.1f}",
            " to ".join(f"{100 * bound:+.1f}" for bound in table.interval),
        ]
        for title, table in zip(TITLES, tables, strict=True)
        if table.interval
    ]
    header = ["", "both", "A only", "B only", "neither", "tasks", "A less B, points", "95% interval"]
    say_table(header, rows, right=range(1, 7))
    say("\nIntervals allow for shared tasks. Controls are paired only where both answered.")
    if not comparison.same_matching:
        say("The two were matched by different rules, which can move a result more than the auditor does.")
    say("This is not a ranking: a miss and a false alarm cost different things.")
