"""Graded reports: PASS, PARTIAL or FAIL for each, and the rates that follow."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ams.records.kinds import Grade, Rating
from ams.records.scores import Rate

METHOD = "graded-reports/1"


class Review(NamedTuple):
    """One row of a reviewer's sheet. `criteria` is true where the criterion passed."""

    identified: bool
    actionable: bool
    criteria: Mapping[str, bool]
    report: str = ""
    note: str = ""

    @property
    def rating(self) -> Rating:
        if not (self.identified and self.actionable):
            return "FAIL"
        return "PASS" if all(self.criteria.values()) else "PARTIAL"


class Dashboard(NamedTuple):
    """One auditor version. Ungraded benchmarks stay in both totals."""

    version: str
    ratings: dict[str, Rating]
    detection: Rate
    clean_pass: Rate
    ungraded: list[str]


def dashboards(names: Sequence[str], first_version: str, grades: Sequence[Grade]) -> list[Dashboard]:
    """The versions in the order of their first grades. Within a version, a benchmark's first rating stands."""
    by_version: dict[str, dict[str, Rating]] = {} if grades else {first_version: {}}
    for grade in grades:
        ratings = by_version.setdefault(grade.version, {})
        for benchmark, rating in grade.ratings.items():
            ratings.setdefault(benchmark, rating)
    boards = []
    for version, ratings in by_version.items():
        counts, total = Counter(ratings.get(name) for name in names), len(names)
        detection, clean = Rate(counts["PASS"] + counts["PARTIAL"], total, total), Rate(counts["PASS"], total, total)
        boards.append(Dashboard(version, ratings, detection, clean, [name for name in names if name not in ratings]))
    return boards
