"""A study's numbers as JSON, CSV and a badge, and its kit. Each carries the history of its numbers."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from hashlib import sha256
from typing import Any, NamedTuple

from ams.registry.storing.statements import readable_json
from ams.registry.verifying.kits import recorded_kit
from ams.scoring.report import rate_json
from ams.scoring.standings.standing_json import history_json, result_json
from ams.site import addresses
from ams.site.rates.badge import badge
from ams.site.rates.executions import RunView
from ams.site.rates.items import Items
from ams.site.rates.measurement import Measurement
from ams.site.rates.plots import Plot

_INTERVALS = ("Wilson", "clustered", "anytime")
_DECIMALS = 6  # A verifier makes these files again, and machines differ in the last digits of a logarithm.


class Download(NamedTuple):
    address: str
    saved_as: str
    data: bytes

    @property
    def digest(self) -> str:
        return sha256(self.data).hexdigest()


def downloads(of: Measurement, runs: list[RunView]) -> dict[str, Download]:
    made: dict[str, bytes] = {}
    if of.results:
        made["results.json"] = readable_json(_rounded(_results(of, runs)))
        made |= {"results.csv": spreadsheet(map(_rounded, _rate_rows(of, runs))), "badge.svg": badge(of)}
    if of.kit:
        made["kit.zip"] = recorded_kit(of.site.ledger, of.kit)
    for result in of.results:
        if result.items:
            made[f"items-{result.entry.index}.csv"] = spreadsheet(_item_rows(result.items, result.result.heading))
    return {name: Download(addresses.of_study(of.name, name), f"{of.name}-{name}", data) for name, data in made.items()}


def spreadsheet(rows: Iterable[Sequence[object]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe. The BOM makes Excel read UTF-8."""

    def cell(value: object) -> object:
        runs = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if runs else value

    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_rounded, value))
    return round(value, _DECIMALS) if isinstance(value, float) else value


def _results(of: Measurement, runs: list[RunView]) -> dict[str, Any]:
    site, results = of.site, [(each.result, each is of.registered) for each in of.results]
    return {
        "origin": site.state.origin,
        "notice": site.opening.notice,
        "entries": site.size,
        "study": of.name,
        "title": of.view.title,
        "tier": of.tier,
        "abandoned": bool(of.view.abandoned),
        **history_json(of.standing),
        "scores": [result_json(each) | {"headline": first} for each, first in results if each.score],
        "graded": [result_json(each) for each, _ in results if each.board],
        "attested": [
            {"kind": each.title.lower(), "entry": each.entry.index, "run": run.number, "said": each.said}
            | {"rates": {row.label: rate_json(row.rate) for row in (each.plot.rows if each.plot else ())}}
            for run in runs
            for each in run.executions
        ],
        "conformance": [asdict(row) for row in of.view.report.conformance],
        "corrections": [case.summary(site.at) for case in of.view.cases],
    }


def _rate_rows(of: Measurement, runs: list[RunView]) -> Iterator[Sequence[object]]:
    marks, abandoned = "; ".join(mark.words for mark in of.standing.marks), bool(of.view.abandoned)

    def rows(plot: Plot, *rest: object) -> Iterator[Sequence[object]]:
        for row in plot.rows:
            rate, intervals = row.rate, row.intervals
            bounds = [bound for name in _INTERVALS for bound in intervals.get(name, ("", ""))]
            yield of.name, plot.title, row.label, rate.k, rate.n, rate.tasks, rate.small_class, *bounds, *rest, marks

    bounds = [f"{name.lower()}_{end}" for name in _INTERVALS for end in ("low", "high")]
    about = "entry", "run", "rule", "headline", "abandoned", "recomputed", "scope", "result", "marks"
    yield "study", "measure", "of", "k", "n", "tasks", "small_class", *bounds, *about
    for view in of.results:
        result = view.result
        which = result.entry.index, result.run or "", result.plan_position or "", result.is_registered, abandoned
        for plot in (*(plot for plot, _ in view.misses), view.false_alarms) if view.score else (view.graded,):
            yield from rows(plot, *which, not result.unchecked, result.scope, result.heading)
    for run in runs:
        for each in run.executions:
            if each.plot:
                yield from rows(
                    each.plot, each.entry.index, run.number, "", False, abandoned, False, of.scope, "Attested"
                )


def _item_rows(items: Items, result: str) -> Iterator[Sequence[object]]:
    yield "item", "seen_as", "repeat", "kind", "class", "mode", "task", "lines", "status", "outcome", "why", "result"
    for row in items.rows:
        for repeat, outcome in enumerate(row.repeats, 1):
            yield row.name, row.seen_as, repeat, *(value for name, value in outcome.items() if name != "item"), result
