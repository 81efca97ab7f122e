"""A study that measures an auditor, ready to show. Its numbers all come from its standing."""

from functools import cached_property
from typing import NamedTuple

from ams.records import kinds as k
from ams.registry.verifying.auditors import plain_name
from ams.registry.verifying.effort import effort_phrase
from ams.registry.verifying.reports import tier
from ams.scoring.display import k_of_n
from ams.scoring.measures import Measure
from ams.scoring.standings.results import Result
from ams.site.rates.plots import Row
from ams.site.rates.scores import ResultView
from ams.site.studies import StudyView

_BASELINES = ("flagnothing", "flageverything", "trivialanswers", "baseline")


class Count(NamedTuple):
    """`when` is "as registered" or "now", and empty where the study has only one result."""

    when: str
    row: Row | None
    worst: str = ""


class Tile(NamedTuple):
    label: str
    counts: list[Count]


class Measurement:
    def __init__(self, view: StudyView) -> None:
        assert view.protocol, "only a protocol measures an auditor"
        self.view, self.site, self.name, self.study, self.protocol = (
            view,
            view.site,
            view.name,
            view.study,
            view.protocol,
        )
        self.standing = view.report.standing
        self.results = [ResultView(view.site, result) for result in self.standing.results]
        self.registered, self.present = self._shown(self.standing.registered), self._shown(self.standing.present)
        self.shown = [each for each in (self.registered, self.present) if each]
        self.latest = self.present or self.registered
        self.key = self.study.keys[0] if self.study.keys else None
        self.tier = tier(view.site.ledger, self.name, self.protocol)
        self.kit = next(reversed(self.study.all(k.Kit)), None)

    def _shown(self, result: Result | None) -> ResultView | None:
        return next((each for each in self.results if each.result is result), None)

    @property
    def subject(self) -> str:
        """The auditor and its version; and the later version, if the present result is another's."""
        subjects = [each.result.subject for each in self.shown]
        return (
            ", then ".join(dict.fromkeys(subjects)) or f"{self.protocol.auditor.name} {self.protocol.auditor.version}"
        )

    @property
    def is_baseline(self) -> bool:
        return plain_name(self.protocol.auditor.name).startswith(_BASELINES)

    @property
    def date(self) -> str:
        return f"{(self.shown[0].entry if self.shown else self.view.first_rule).time:%Y-%m-%d}"

    @property
    def scope(self) -> str:
        return self.shown[0].result.scope if self.shown else f"{self.subject}; registered {self.date}."

    @property
    def method(self) -> str:
        """How its findings were matched, in a few words."""
        return "; now ".join(dict.fromkeys(each.matching for each in self.shown))

    @property
    def effort(self) -> str:
        """The time and cost of its first run, for each item."""
        return effort_phrase(self.study, self.study.first_run) if self.study.first_run else ""

    @property
    def no_result(self) -> str:
        began = f", although a run began on {self.study.runs[0].time:%Y-%m-%d}" if self.study.runs else ""
        return f"No result is recorded{began}."

    @cached_property
    def tiles(self) -> list[Tile]:
        return [Tile(figure.label, self.counts(figure.registered, figure.present)) for figure in self.standing.figures]

    def counts(self, registered: Measure | None, present: Measure | None) -> list[Count]:
        def count(when: str, view: ResultView | None, measure: Measure | None) -> Count:
            if not (view and measure):
                return Count(when, None)
            return Count(when, view.measure_row(measure), k_of_n(measure.worst) if measure.worst else "")

        if not self.present:
            return [count("", self.registered, registered)]
        return [count("as registered", self.registered, registered), count("now", self.present, present)]

    def counts_of(self, name: str) -> list[Count]:
        """One measure, for a column that several studies share."""
        return self.counts(*self.standing.measure(name))
