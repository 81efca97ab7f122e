"""One standing score, with all that has to go beside its numbers."""

from functools import cached_property

from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.scores import MODES, Rate, Score
from ams.records.state import Study
from ams.registry.reports import rulings, scope
from ams.registry.runs import Run
from ams.scoring.notes import headlines, score_notes
from ams.site.items import Items
from ams.site.plots import Plot, Row
from ams.site.view import SiteView

_CONTROLS = {"clean": "clean", "correct_solutions": "correct-solution"}


def _rate_at(score: Score, path: tuple[str, ...]) -> Rate | None:
    found: object = score
    for step in path:
        found = found.get(step) if isinstance(found, dict) else getattr(found, step)
    return found if isinstance(found, Rate) else None


class ScoreView:
    def __init__(self, site: SiteView, study: Study, entry: Entry[k.Scored]) -> None:
        body, state = entry.body, site.state
        self._ledger, self._study, self.entry, self.score = site.ledger, study, entry, body.score
        self.run = state.get(body.run, k.Start)
        self.rule, self.key = state.get(body.rule, k.Register), state.get(body.key, k.Freeze)
        self.output = state.get(body.output, k.Output)
        self.protocol = site.ledger.protocol(self.rule)
        self.sequential = site.ledger.protocol(state.get(self.run.body.rule, k.Register)).sequential
        self.scope = scope(site.ledger, entry)
        self.unchecked = site.verified.unchecked.get(entry.id)
        self.old_key = self.key.id != study.keys[-1].id
        chain = [each for each in study.of_run(self.run, k.Scored) if each.body.rule == body.rule]
        self.superseded = chain[:-1]
        self.cases = site.cases_about(chain)
        self.rulings = rulings(site.ledger, entry)
        self.notes = score_notes(self.score, sequential=self.sequential)

    @cached_property
    def items(self) -> Items | None:
        """Only of a score that was recomputed: otherwise the items might not add up to it."""
        run = Run(self._ledger, self._study, self.run)
        return None if self.unchecked else Items(self.entry, run, self.key, self.protocol.matching)

    @cached_property
    def links(self) -> dict[tuple[str, ...], str]:
        return self.items.links() if self.items else {}

    def forget_items(self) -> None:
        """Lists of studies need only the links, and every study's output at once might not fit in memory."""
        self.__dict__.pop("items", None)

    def _row(self, label: str, path: tuple[str, ...], group: tuple[str, ...], *, total: bool = False) -> Row:
        rate = _rate_at(self.score, path)
        assert rate, "rows are made from the score's own rates"
        was = _rate_at(self.superseded[-1].body.score, path) if self.superseded else None
        changed = was and (was.k, was.n) != (rate.k, rate.n)
        return Row(label, rate, self.sequential, total, path, group, was if changed else None)

    @cached_property
    def headlines(self) -> list[Row]:
        """Search, confirmation, clean items, correct solutions."""
        places: list[tuple[tuple[str, ...], tuple[str, ...]]] = [
            (("recall", mode, "overall"), (mode,)) for mode in MODES
        ]
        places += [(("false_alarms", name), (kind,)) for name, kind in _CONTROLS.items()]
        return [self._row(title, *place) for (title, _), place in zip(headlines(self.score), places, strict=True)]

    @cached_property
    def both_rates(self) -> list[Row]:
        """What was measured of misses and of false alarms. Neither is ever left out."""
        pairs = self.headlines[:2], self.headlines[2:]
        return [row for pair in pairs for row in [each for each in pair if each.rate.n] or pair[:1]]

    def worst_case(self, row: Row) -> Row | None:
        """Of a false-alarm rate, if any of its controls went unanswered."""
        if row.signed[0] != "false_alarms":
            return None
        worst = self._row("if every unanswered one were flagged", ("worst_case", row.signed[1]), row.group)
        return worst if worst.rate != row.rate else None

    @cached_property
    def misses(self) -> list[Plot]:
        plots = []
        for mode, overall in zip(MODES, self.headlines[:2], strict=True):
            classes = getattr(self.score.recall, mode).classes
            rows = [self._row(name, ("recall", mode, "classes", name), (mode, name)) for name in classes]
            pooled = self._row("All classes, pooled", overall.signed, overall.group, total=True)
            plots.append(Plot(overall.label, "found", [*rows, pooled]))
        return plots

    @cached_property
    def false_alarms(self) -> Plot:
        rows = [each for row in self.headlines[2:] for each in (row, self.worst_case(row)) if each]
        return Plot("False alarms", "flagged", rows, zoomed=True)
