"""The studies that share a key, side by side. They are in the order of their names: AMS-1 has no ranking."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from ams.records.scores import MODES, NOTHING
from ams.registry.verifying.pairing import Pairer
from ams.scoring.compare import Paired, pair
from ams.scoring.measures import ANYTHING, TITLES
from ams.site import addresses
from ams.site.rates.items import meaning_of
from ams.site.rates.measurement import Count, Measurement
from ams.site.rates.scatter import Observed, Scatter, scatter
from ams.site.rates.scores import ResultView
from ams.site.view import File

SIDE_BY_SIDE, PAIRED = 12, 8


class ClassRow(NamedTuple):
    label: str
    meaning: str
    cells: list[list[Count]]


class PairRow(NamedTuple):
    when: str
    measure: str
    paired: Paired


class Pair(NamedTuple):
    a: Measurement
    b: Measurement
    rows: list[PairRow]
    same_matching: bool


def _in_order(studies: Sequence[Measurement]) -> list[Measurement]:
    return sorted(studies, key=lambda each: (each.is_baseline, not each.shown, each.protocol.auditor.name.casefold()))


class Comparison:
    """`studies` is newest first, and is not empty. With no key, they are studies of graded reports."""

    def __init__(self, studies: Sequence[Measurement]) -> None:
        self._studies, self.key, self.site = studies, studies[0].key, studies[0].site
        self.every, self.latest = _in_order(studies), _in_order(studies[:SIDE_BY_SIDE])
        self.left_out = len(self.every) - len(self.latest)
        self.scored = [each for each in self.latest if each.shown]
        self.address = addresses.key(self.key.body.name) if self.key else ""

    @cached_property
    def columns(self) -> dict[str, str]:
        """The name of each measure that some study has -> its heading."""
        figures = [figure for each in self.every for figure in each.standing.figures]
        named = [
            (measure.name, each.label) for each in figures for measure in (each.registered, each.present) if measure
        ]
        labels = dict(sorted(named, key=lambda pair: len(pair[1])))
        order = [name for group in ("detection", "clean-pass", *TITLES) for name in (group, f"{group} {ANYTHING}")]
        return {name: labels[name] for name in order if name in labels} or {"search": TITLES["search"]}

    @cached_property
    def conflicts(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (each.protocol.parties.conflicts for each in self.latest))))

    @cached_property
    def matched_differently(self) -> bool:
        return bool(self.key) and len({result.matching for each in self.every for result in each.shown}) > 1

    @property
    def timed(self) -> bool:
        return any(each.effort for each in self.every)

    @cached_property
    def plotted_mode(self) -> str:
        return "search" if "search" in self.columns else "confirmation"

    @cached_property
    def scatter(self) -> Scatter | None:
        observed = []
        for each in self.scored if self.key else ():
            for view in each.shown:
                result, now = view.result, view is each.present
                anything = result.measure(f"clean {ANYTHING}")
                found, flagged = (
                    result.measure(self.plotted_mode),
                    anything if anything.rate.n else result.measure("clean"),
                )
                style = "baseline" if each.is_baseline else "present" if now else "registered"
                label = each.protocol.auditor.name + ", now" * now
                observed.append(Observed(label, style, view.measure_row(found), view.measure_row(flagged)))
        return scatter(observed)

    @cached_property
    def by_class(self) -> dict[str, list[ClassRow]]:
        """For each mode, a row for each class, with a cell for each study."""
        tables = {}
        for mode in MODES if self.key else ():
            scores = [view.score for each in self.scored for view in each.shown if view.score]
            if names := sorted({name for score in scores for name in getattr(score.recall, mode).classes}):
                tables[TITLES[mode]] = [
                    ClassRow(name, meaning_of(name), [_of_class(each, mode, name) for each in self.scored])
                    for name in names
                ]
        return tables

    def pairs(self) -> Iterator[Pair]:
        """Only results that were recomputed can be paired, since pairing needs the revealed items."""
        pairer = Pairer(self.site.ledger)
        ready = [each for each in self._studies if each.shown and not any(view.result.unchecked for view in each.shown)]
        for a, b in combinations(_in_order([each for each in ready if not each.is_baseline][:PAIRED]), 2):
            pairings = list(pairer.pairings(a.standing, b.standing))
            rows = [
                PairRow(each.heading if pairings[1:] else "", TITLES[group], paired)
                for each in pairings
                for group, paired in pair(each.a, each.b).items()
                if paired.n
            ]
            if rows:
                yield Pair(a, b, rows, all(each.a.strictness == each.b.strictness for each in pairings))

    def page(self) -> File:
        assert self.key, "only studies on a key have a page in common"
        title = f"{self.key.body.name}: auditors compared"
        return self.site.page(
            self.address, title, "rates/key.md.j2", comparison=self, pairs=list(self.pairs()), paired=PAIRED
        )


def _of_class(of: Measurement, mode: str, name: str) -> list[Count]:
    def row(label: str, result: ResultView | None) -> Count:
        if not (result and result.score):
            return Count(label, None)
        return Count(label, result.row(name, getattr(result.score.recall, mode).classes.get(name, NOTHING), mode, name))

    return [row("as registered", of.registered), row("now", of.present)] if of.present else [row("", of.registered)]


def comparisons(measurements: Sequence[Measurement]) -> list[Comparison]:
    """One for each key, and one for all graded reports; that with the newest study first."""
    by_key: dict[str, list[Measurement]] = defaultdict(list)
    for each in measurements:
        by_key[each.key.id if each.key else ""].append(each)
    return list(map(Comparison, by_key.values()))
