"""Models and judges (requirement 8): who shares a company, and how often reviewers agreed."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from ams.records.kinds import Grade, Rating, Reviewer
from ams.records.protocol import Model


class Pair(NamedTuple):
    """Two reviewers on the same reports. The 2x2 table is of detection: PASS or PARTIAL."""

    a: Reviewer
    b: Reviewer
    same: int
    n: int
    both: int
    a_only: int
    b_only: int
    neither: int

    @property
    def word(self) -> str:
        """Only a person who checked blind turns a model's agreement into accuracy."""
        kinds = {(reviewer.kind, reviewer.kind == "person" and reviewer.blind) for reviewer in (self.a, self.b)}
        return "accuracy against a blind human check" if kinds == {("model", False), ("person", True)} else "agreement"


class Agreement(NamedTuple):
    unanimous: int
    n: int
    pairs: list[Pair]


def agreement(grades: Sequence[Grade]) -> Agreement:
    """Over the report files that two or more reviewers rated; each one's first rating of a file stands."""
    rated: dict[tuple[str, str], dict[str, Rating]] = {}
    reviewers: dict[str, Reviewer] = {}
    for grade in grades:
        reviewers.setdefault(grade.reviewer.name, grade.reviewer)
        for benchmark, rating in grade.ratings.items():
            rated.setdefault((benchmark, grade.reports[benchmark]), {}).setdefault(grade.reviewer.name, rating)
    shared = [ratings for ratings in rated.values() if len(ratings) > 1]
    pairs = []
    for a, b in combinations(reviewers, 2):
        if both := [(ratings[a], ratings[b]) for ratings in shared if a in ratings and b in ratings]:
            table = Counter((first != "FAIL", second != "FAIL") for first, second in both)
            cells = table[True, True], table[True, False], table[False, True], table[False, False]
            pairs.append(Pair(reviewers[a], reviewers[b], sum(x == y for x, y in both), len(both), *cells))
    return Agreement(sum(len(set(ratings.values())) == 1 for ratings in shared), len(shared), pairs)


def same_company(models: Sequence[Model], grades: Sequence[Grade] = ()) -> list[str]:
    """A sentence for each judge that shares its company with a model in another role."""
    reviewers = {grade.reviewer.name for grade in grades if grade.reviewer.kind == "model"}
    judges = [model for model in models if "judge" in model.role.casefold() or model.name in reviewers]
    return [
        f"The judge {judge.name} and the {other.role} {other.name} are both from {judge.company}."
        for judge in judges
        for other in models
        if "judge" not in other.role.casefold()
        and judge.company.strip()
        and other.company.strip().casefold() == judge.company.strip().casefold()
    ]
