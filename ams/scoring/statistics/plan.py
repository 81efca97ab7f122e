"""How many items a study needs. A miss and a false alarm are both errors, so one calculation serves both."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, exp, lgamma, log, log1p, sqrt

from ams.errors import BadInputError
from ams.scoring.statistics.intervals import ALPHA, Z, anytime_allows

MIN_ERROR_RATE = 1e-6
MAX_ERRORS = 10_000


@dataclass(frozen=True)
class Size:
    errors: int
    wilson: int  # the smallest n whose upper bound meets the target after this many errors
    exact: int  # the same by Clopper and Pearson
    sequential: int  # the same by the anytime-valid interval
    chance: float  # of no more errors than this in `wilson` items, at the assumed true rate


def size(at_most: float, errors: int, true_rate: float) -> Size:
    """The independent items needed to show an error rate of at most `at_most`."""
    if not MIN_ERROR_RATE <= at_most <= 1 - MIN_ERROR_RATE:
        raise BadInputError("the target", f"it is within {MIN_ERROR_RATE:.4%} of 0% or 100%", "No sample shows that.")
    if not 0 <= errors <= MAX_ERRORS:
        raise BadInputError("the errors allowed", f"{errors} is not from 0 to {MAX_ERRORS:,}", "Allow fewer.")
    wilson = ceil((Z * sqrt(1 - at_most) + sqrt(Z**2 * (1 - at_most) + 4 * errors)) ** 2 / (4 * at_most))
    fewest = int(errors / at_most) + 1
    return Size(
        errors,
        wilson,
        _smallest(lambda n: chance_of_at_most(errors, n, at_most) <= ALPHA / 2, fewest),
        _smallest(lambda n: not anytime_allows(errors, n, at_most), fewest),
        chance_of_at_most(errors, wilson, true_rate),
    )


def likely_size(at_most: float, true_rate: float, chance: float) -> Size | None:
    """A size that meets the target with the given chance; None if there is none with up to MAX_ERRORS errors."""
    if true_rate >= at_most or size(at_most, MAX_ERRORS, true_rate).chance < chance:
        return None
    errors = _smallest(lambda k: size(at_most, min(k, MAX_ERRORS), true_rate).chance >= chance, 0)
    return size(at_most, min(errors, MAX_ERRORS), true_rate)


def chance_of_at_most(k: int, n: int, p: float) -> float:
    if p in (0, 1):
        return float(p == 0 or k >= n)
    terms = (lgamma(n + 1) - lgamma(i + 1) - lgamma(n - i + 1) + i * log(p) + (n - i) * log1p(-p) for i in range(k + 1))
    return min(1.0, sum(map(exp, terms)))


def _smallest(enough: Callable[[int], bool], low: int) -> int:
    high = low
    while not enough(high):
        low, high = high + 1, 2 * high + 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle + 1, high)
    return high
