"""Print a standing, a score or a comparison."""

from typing import TYPE_CHECKING

from ams.cli.output import one_line, say, say_table
from ams.records.scores import Rate, Score
from ams.scoring.display import NOT_MEASURED, interval_text, k_of_n, share_text
from ams.scoring.measures import TITLES, measures
from ams.scoring.notes import score_notes
from ams.scoring.statistics.intervals import anytime, clustered, wilson

if TYPE_CHECKING:
    from ams.scoring.compare import Comparison
    from ams.scoring.standings.standing import Standing

BAR_CELLS = 20


def show_standing(standing: "Standing", *, brief: bool = False) -> None:
    """The answer first. Unless `brief`, each result follows in full."""
    for figure in standing.figures:
        say(f"{figure.label}: {figure.text}")
    if standing.present:
        say(f"Now means: {standing.present.heading.lower()}.")
    say(one_line(f"Marks: {'; '.join(mark.words for mark in standing.marks)}."))
    if brief and standing.latest:
        say(f"Scope: {one_line(standing.latest.scope)}")
    for result in () if brief else standing.results:
        if result.score:
            say(f"\n== {result.heading}: run {result.run}, entry {result.entry.index}")
            show_score(result.score, scope=result.scope, sequential=result.protocol.sequential)
        for ruling in result.rulings:
            say(f"Decision, {ruling.rule}: {ruling.outcome} ({ruling.evidence}).")
    if not brief:
        say()
        for mark in standing.marks:
            say(one_line(f"{mark.words[0].upper()}{mark.words[1:]}: {mark.why}"))


def show_score(score: Score, *, scope: str, sequential: bool = False) -> None:
    lines = []
    for measure in measures(score):
        classes = {} if measure.is_alarm else getattr(score.recall, measure.name).classes
        below = {"worst case": measure.worst} if measure.worst else classes
        lines += [(measure.label, measure.rate), *((f"  {name}", rate) for name, rate in below.items())]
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


def show_comparison(comparison: "Comparison") -> None:
    """Its JSON twin is `scoring.compare.comparison_json`."""
    own = [
        [label, *(text for rate in (a, b) for text in (k_of_n(rate), interval_text(clustered(rate))))]
        for label, a, b in zip(TITLES.values(), _matched(comparison.a), _matched(comparison.b), strict=True)
        if a.n or b.n
    ]
    say_table(["On the items that they share", "A", "95% interval", "B", "95% interval"], own, right=[1, 3])
    say()
    rows = [
        [
            TITLES[group],
            *(f"{n:,}" for n in (table.both, table.a_only, table.b_only, table.neither, table.tasks)),
            table.difference_text,
            table.interval_text,
        ]
        for group, table in comparison.pairs.items()
        if table.interval
    ]
    header = ["", "both", "A only", "B only", "neither", "tasks", "A less B, points", "95% interval"]
    say_table(header, rows, right=range(1, 7))
    if not comparison.same_matching:
        say("The two were matched in different ways, which can move a result more than the auditor does.")


def _matched(score: Score) -> list[Rate]:
    return [measure.rate for measure in measures(score) if measure.name in TITLES]
