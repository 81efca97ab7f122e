"""One result of a study, as rows to plot."""

from functools import cached_property

from ams.records import kinds as k
from ams.records.scores import MODES, Rate
from ams.scoring.display import counted
from ams.scoring.measures import TITLES, Measure
from ams.scoring.notes import matching_text, score_notes
from ams.scoring.standings.results import Result
from ams.site.rates.items import Items, meaning_of
from ams.site.rates.plots import Plot, Row
from ams.site.view import SiteView


class ResultView:
    def __init__(self, site: SiteView, result: Result) -> None:
        self._site, self.result, self.entry, self.score = site, result, result.entry, result.score

    @cached_property
    def items(self) -> Items | None:
        """Only of a score that was recomputed: otherwise the items might not add up to it."""
        return Items(self._site.ledger, self.result) if self.score and not self.result.unchecked else None

    @cached_property
    def links(self) -> dict[tuple[str, ...], str]:
        return self.items.links if self.items else {}

    def forget_items(self) -> None:
        """Lists of studies need only the links, and every study's output at once might not fit in memory."""
        self.__dict__.update(links=self.links, items=None)

    def row(self, label: str, rate: Rate, *group: str, total: bool = False) -> Row:
        meaning = meaning_of(group[1]) if group[1:] else ""
        return Row(label, rate, self.result.protocol.sequential, total, self.links.get(group, ""), meaning)

    def measure_row(self, measure: Measure) -> Row:
        return self.row(measure.label, measure.rate, measure.group)

    @cached_property
    def misses(self) -> list[tuple[Plot, str]]:
        """For each mode that was measured: its classes, and a sentence."""
        plots = []
        for mode in MODES if self.score else ():
            recall = getattr(self.score.recall, mode) if self.score else None
            if recall and (overall := recall.overall).n:
                rows = [self.row(name, rate, mode, name) for name, rate in recall.classes.items()]
                rows.append(self.row("All classes, pooled", overall, mode, total=True))
                given = "has only the task" if mode == "search" else "is also given a wrong solution to judge"
                said = f"The auditor {given}. It missed {overall.n - overall.k:,} of {counted(overall.n, 'hole')}."
                plots.append((Plot(TITLES[mode], "Found", rows), said))
        return plots

    @cached_property
    def false_alarms(self) -> Plot:
        rows = []
        for measure in (each for each in self.result.measures if each.is_alarm):
            rows.append(self.measure_row(measure))
            if measure.worst:
                rows.append(self.row("if every unanswered one were flagged", measure.worst, "unanswered"))
        return Plot("False alarms", "Flagged", rows, zoomed=True)

    @cached_property
    def graded(self) -> Plot:
        return Plot("Graded reports", "Reports", [self.measure_row(each) for each in self.result.measures[:2]])

    @property
    def matching(self) -> str:
        """In a few words, for a table."""
        matching = self._site.ledger.protocol(self._site.state.get(self.entry.body.rule, k.Register)).matching
        return f"by {matching.by}" + ", silence is clean" * (matching.silence == "clean")

    @property
    def notes(self) -> list[str]:
        matching = self._site.ledger.protocol(self._site.state.get(self.entry.body.rule, k.Register)).matching
        notes = score_notes(self.score, sequential=self.result.protocol.sequential) if self.score else []
        return [matching_text(matching), *notes, f"The method is {self.entry.body.method}."]
