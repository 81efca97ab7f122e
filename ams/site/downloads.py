"""A study's numbers as JSON, CSV and a badge, and its kit. Each carries the scope of its numbers."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ams.registry.kits import recorded_kit
from ams.registry.statements import readable_json
from ams.scoring.display import NOT_MEASURED, k_of_n
from ams.scoring.report import rate_json, score_json
from ams.site import addresses
from ams.site.items import Items
from ams.site.plots import Plot
from ams.site.scores import ScoreView
from ams.site.view import File

if TYPE_CHECKING:
    from ams.site.studies import StudyView

_INTERVALS = ("Wilson", "clustered", "anytime")
_BADGE_CHARACTER, _BADGE_PADDING = 6.6, 16


def downloads(view: "StudyView") -> Iterator[File]:
    made: dict[str, bytes] = {}
    if view.scores or view.graded:
        made |= {"results.json": readable_json(_results(view)), "results.csv": spreadsheet(_rate_rows(view))}
    if view.headline or view.graded:
        made["badge.svg"] = _badge(view)
    if view.kit:
        made["kit.zip"] = recorded_kit(view.site.ledger, view.kit)
    for score in view.scores:
        if score.items:
            made[f"items-{score.entry.index}.csv"] = spreadsheet(_item_rows(score.items))
    return ((addresses.of_study(view.name, name), data) for name, data in made.items())


def spreadsheet(rows: Iterable[Sequence[object]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe. The BOM makes Excel read UTF-8."""

    def cell(value: object) -> object:
        runs = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if runs else value

    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _score(view: "StudyView", score: ScoreView) -> dict[str, Any]:
    return {
        "entry": score.entry.index,
        "run": score.run.index,
        "rule": score.rule.index,
        "headline": score is view.headline,
        "scope": score.scope,
        "recomputed": not score.unchecked,
        "why_not_recomputed": score.unchecked,
        "supersedes": [entry.index for entry in score.superseded],
        "decision": [ruling._asdict() for ruling in score.rulings],
    } | score_json(score.score, sequential=score.sequential)


def _results(view: "StudyView") -> dict[str, Any]:
    site = view.site
    return {
        "origin": site.state.origin,
        "notice": site.opening.notice,
        "entries": site.size,
        "study": view.name,
        "title": view.title,
        "tier": view.tier,
        "abandoned": bool(view.abandoned),
        "scores": [_score(view, score) for score in view.scores],
        "graded": [
            {"version": board.version, "scope": view.graded_scope(board.version), "ratings": board.ratings}
            | {"detection": rate_json(board.detection), "clean_pass": rate_json(board.clean_pass)}
            for board in (view.report.dashboards if view.grades else ())
        ],
        "conformance": [asdict(row) for row in view.report.conformance],
        "corrections": [case.summary(site.at) for case in view.cases],
    }


def _rate_rows(view: "StudyView") -> Iterator[Sequence[object]]:
    def rows(plot: Plot, measure: str, *rest: object) -> Iterator[Sequence[object]]:
        for row in plot.rows:
            rate, intervals = row.rate, row.intervals
            bounds = [bound for name in _INTERVALS for bound in intervals.get(name, ("", ""))]
            yield view.name, measure, row.label, rate.k, rate.n, rate.tasks, rate.small_class, *bounds, *rest

    bounds = [f"{name.lower()}_{end}" for name in _INTERVALS for end in ("low", "high")]
    about = "entry", "run", "rule", "headline", "abandoned", "recomputed", "scope"
    yield "study", "measure", "of", "k", "n", "tasks", "small_class", *bounds, *about
    abandoned = bool(view.abandoned)
    for score in view.scores:
        which = score.entry.index, score.run.index, score.rule.index, score is view.headline
        for plot in (*score.misses, score.false_alarms):
            yield from rows(plot, plot.title, *which, abandoned, not score.unchecked, score.scope)
    for plot in view.graded:
        first, scope = plot is view.graded[0], view.graded_scope(plot.title)
        yield from rows(plot, "Graded reports", "", "", "", first, abandoned, not view.unchecked, scope)


def _item_rows(items: Items) -> Iterator[Sequence[object]]:
    yield "item", "seen_as", "repeat", "kind", "class", "mode", "task", "lines", "status", "outcome", "why"
    for row in items.rows:
        for repeat, outcome in enumerate(row.repeats, 1):
            yield row.name, row.seen_as, repeat, *(value for name, value in outcome.items() if name != "item")


def _badge(view: "StudyView") -> bytes:
    """A line for each rate, over one of the marks that qualify them."""
    lines = []
    for row in view.headline.both_rates if view.headline else view.graded[0].rows:
        worst = view.headline and view.headline.worst_case(row)
        count = k_of_n(row.rate) if row.rate.n else NOT_MEASURED
        lines.append((row.label, f"{count} (at worst {k_of_n(worst.rate)})" if worst else count))
    if not view.headline:
        lines.append(("False alarms", NOT_MEASURED))
    marks = ", ".join(view.marks)
    left, right = (_badge_width(max(column, key=len)) for column in zip(*lines, strict=True))
    width = max(left + right, _badge_width(marks))
    return view.site.render("badge.svg.j2", lines=lines, marks=marks, left=left, width=width, scope=view.scope).encode()


def _badge_width(text: str) -> int:
    return round(len(text) * _BADGE_CHARACTER) + _BADGE_PADDING
