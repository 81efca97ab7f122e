"""The reviews behind a study of graded reports."""

from typing import NamedTuple

from ams.formats.grading import read_reviews
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.protocol import Benchmark
from ams.scoring.graded import Review
from ams.scoring.methods import FIRST
from ams.site.studies import StudyView


class Rated(NamedTuple):
    benchmark: Benchmark
    rating: str
    why: str
    report: str  # its hash
    file_name: str


def ratings_of(view: StudyView, grade: Entry[k.Grade]) -> list[Rated]:
    plan, body = view.report.protocols[grade.body.rule].graded, grade.body
    assert plan, "a grade is recorded under a graded protocol"
    reviews = read_reviews(view.site.ledger.read(body.sheet), "its sheet", plan, FIRST)
    return [
        Rated(
            each, body.ratings[each.name], _why(reviews[each.name]), body.reports[each.name], reviews[each.name].report
        )
        for each in plan.benchmarks
        if each.name in body.ratings
    ]


def _why(review: Review) -> str:
    short = ", ".join(criterion for criterion, passed in review.criteria.items() if not passed)
    said = (
        "The class was not identified." * (not review.identified),
        "A developer could not act on it." * (not review.actionable),
        short and f"Short on: {short}.",
        review.note,
    )
    return " ".join(filter(None, said))
