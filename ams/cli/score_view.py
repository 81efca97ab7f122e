"""Print a score or a comparison."""

from typing import TYPE_CHECKING

from msgspec.structs import asdict

from ams.cli.output import one_line, say, say_table
from ams.records.scores import Rate, Score
from ams.scoring.display import NOT_MEASURED, interval_text, k_of_n, share_text
from ams.scoring.intervals import anytime, clustered, wilson
from ams.scoring.notes import TITLES, headlines, score_notes

if TYPE_CHECKING:
    from ams.scoring.compare import Comparison

BAR_CELLS = 20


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
    for headline, parts in zip(headlines(score), below, strict=True):
        lines += [headline, *((f"  {name}", rate) for name, rate in parts.items())]
    shared = any(rate.shares_tasks for _, rate in lines)
    header = ["", "k of n", "rate", "95% Wilson", "0%" + "100%".rjust(BAR_CELLS), "tasks"]
    header += ["95% clustered"] * shared + ["95% anytime"] * sequential + [""]
    say(f"Scope: {one_line(scope)}\n")
    say_table(header, [_row(name, rate, shared, sequential) for name, rate in lines], right=[1, 2, 5])
    say()
    for note in score_notes(score, sequential=sequential):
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


def show_comparison(comparison: "Comparison", *, names: tuple[str, str], scope: str) -> None:
    """Its JSON twin is `scoring.compare.comparison_json`."""
    say(f"Scope: {one_line(scope)}\nA is {one_line(names[0])}. B is {one_line(names[1])}.\n")
    own = [
        [title, *(text for rate in (a, b) for text in (k_of_n(rate), interval_text(clustered(rate))))]
        for (title, a), (_, b) in zip(headlines(comparison.a), headlines(comparison.b), strict=True)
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
