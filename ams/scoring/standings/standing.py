"""A study's standing: its result as registered, its result as it now stands, and the marks that qualify both.

A number never travels without these. Pages, badges, downloads, the terminal and the API only display a `Standing`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ams.scoring.measures import ANYTHING, Measure
from ams.scoring.standings.history import History
from ams.scoring.standings.marks import Mark, marks
from ams.scoring.standings.results import Result, graded_results, scored_results


class Figure(NamedTuple):
    """One rate of a study. `present` is None while the study has only its registered result."""

    label: str
    registered: Measure | None
    present: Measure | None

    @property
    def text(self) -> str:
        first = self.registered.text if self.registered else "no score"
        return f"{first} as registered, {self.present.text} now" if self.present else first


@dataclass(frozen=True)
class Standing:
    """`present` is the latest result, or None where its counts are those of the registered one."""

    study: str
    registered: Result | None
    present: Result | None
    results: list[Result]
    marks: list[Mark]

    @property
    def latest(self) -> Result | None:
        return self.present or self.registered

    @cached_property
    def figures(self) -> list[Figure]:
        """What was measured of misses and of false alarms. Neither is ever left out."""
        every = [measure for result in (self.registered, self.present) if result for measure in result.measures]
        # A label that names what was matched is the longer one, and then suits both results.
        labels = {measure.name: measure.label for measure in sorted(every, key=lambda measure: len(measure.label))}
        groups = [measure.group for measure in every]
        rows = {measure.name: measure for measure in sorted(every, key=lambda measure: groups.index(measure.group))}
        measured = {measure.name for measure in every if measure.rate.n or measure.worst or ANYTHING in measure.name}
        shown: list[str] = []
        for alarms in False, True:
            names = [name for name, measure in rows.items() if measure.is_alarm == alarms]
            shown += [name for name in names if name in measured] or names[:1]
        return [Figure(labels[name], *self.measure(name)) for name in shown]

    def measure(self, name: str) -> tuple[Measure | None, Measure | None]:
        """As registered, and now."""
        first, now = self.registered, self.present
        return first.measure(name) if first else None, now.measure(name) if now else None


def standing(history: History) -> Standing:
    study = history.study
    results = scored_results(history) if study.keys else graded_results(history)
    registered = next((result for result in results if result.is_registered), None)
    present = results[-1] if results else None
    if registered and present and registered.counts == present.counts:
        present = None
    return Standing(study.name, registered, present, results, marks(history, results))
