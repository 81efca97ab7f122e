"""95% intervals for a rate. Each is None when n is 0: not measured is not 0%."""

from collections.abc import Callable, Sequence
from functools import cache
from math import atan, cos, lgamma, log, log1p, pi, sin, sqrt

from ams.records.scores import Rate

Z = 1.959963984540054
ALPHA = 0.05
Interval = tuple[float, float]
Histogram = Sequence[tuple[int, int, int]]  # (events, items, how many tasks have just these)


def wilson(k: float, n: float, *, z: float = Z) -> Interval | None:
    """Wilson (1927)."""
    return _wilson(k / n, n, z) if n else None


def clustered(rate: Rate) -> Interval | None:
    """Wilson with a Korn-Graubard effective sample size, bounded by Kish's. The bounds are ours."""
    if not rate.n or not rate.shares_tasks:
        return wilson(rate.k, rate.n)
    events = sum(y * tasks for y, _, tasks in rate.histogram)
    share = events / sum(m * tasks for _, m, tasks in rate.histogram)
    low, high = _wilson(rate.k / rate.n, effective_size(rate.histogram, rate.n, share * (1 - share)), Z)
    floor = Z**2 / (kish_size(rate.histogram, rate.n) + Z**2)
    return min(low, 1 - floor), max(high, floor)


def decision_interval(rate: Rate, *, sequential: bool = False) -> Interval | None:
    """Wilson, or `anytime`, at Kish's size. Unlike `clustered` it is monotone in k, so a threshold can rest on it."""
    if not rate.n:
        return None
    share, size = rate.k / rate.n, kish_size(rate.histogram, rate.n)
    return anytime(share * size, size) if sequential else _wilson(share, size, Z)


def anytime(k: float, n: float) -> Interval | None:
    """Robbins' (1970) mixture interval, which holds whenever one stops. It assumes independent items."""
    if not n:
        return None

    def inside(p: float) -> bool:
        return 0 < p < 1 and anytime_allows(k, n, p)

    return _edge(inside, k / n, 0.0), _edge(inside, k / n, 1.0)


def anytime_allows(k: float, n: float, p: float) -> bool:
    return lgamma(n + 2) - lgamma(k + 1) - lgamma(n - k + 1) + k * log(p) + (n - k) * log1p(-p) > log(ALPHA)


def paired(a_only: int, b_only: int, n: int, histogram: Histogram = ()) -> Interval | None:
    """Bonett and Price (2012), for A's rate less B's on the same items.

    Where items share tasks, `histogram` counts as a task's events its A-only items less its B-only items.
    """
    if not n:
        return None
    scale = 1.0
    if any(m > 1 for _, m, _ in histogram):
        scale = effective_size(histogram, n, (a_only + b_only) / n - ((a_only - b_only) / n) ** 2) / n
    size = n * scale + 2
    a, b = (a_only * scale + 1) / size, (b_only * scale + 1) / size
    half = Z * sqrt((a + b - (a - b) ** 2) / size)
    return max(-1.0, a - b - half), min(1.0, a - b + half)


def kish_size(histogram: Histogram, n: int) -> float:
    """The sample size if all items of a task were one and the same."""
    total, squares = _sizes(histogram)
    return min(n, total**2 / squares) if squares else n


def effective_size(histogram: Histogram, n: int, item_variance: float) -> float:
    """The number of independent items that would be as precise. It lies between Kish's size and n."""
    total, squares = _sizes(histogram)
    kish, freedom = kish_size(histogram, n), total**2 // squares - 1
    if freedom < 1 or item_variance <= 0:
        return kish
    tasks, events = sum(count for *_, count in histogram), sum(y * count for y, _, count in histogram)
    # Whole numbers, so that the order of the sum cannot matter.
    spread = sum(count * (y * total - events * m) ** 2 for y, m, count in histogram)
    raw = min(n, item_variance / (tasks / (tasks - 1) * (spread / total**4))) if spread else n
    return max(kish, raw * (Z / student_t(freedom)) ** 2)


@cache
def student_t(freedom: int) -> float:
    """The 0.975 quantile, by Abramowitz and Stegun 26.7.3 to 26.7.5. Importing SciPy would triple a command's time."""
    if freedom <= 300:
        return _edge(lambda t: _t_within(t, freedom) < 1 - ALPHA, Z, 13.0)
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return Z + sum(term / int(freedom**power) for power, term in enumerate(terms, 1))


def _t_within(t: float, freedom: int) -> float:
    angle, odd = atan(t / sqrt(freedom)), freedom % 2
    series, term = 0.0, cos(angle) if odd else 1.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return 2 / pi * (angle + sin(angle) * series) if odd else sin(angle) * series


def _sizes(histogram: Histogram) -> tuple[int, int]:
    return sum(m * count for _, m, count in histogram), sum(m * m * count for _, m, count in histogram)


def _wilson(p: float, n: float, z: float) -> Interval:
    centre, half, scale = p + z**2 / (2 * n), z * sqrt(p * (1 - p) / n + z**2 / (4 * n**2)), 1 + z**2 / n
    return (centre - half) / scale if p > 0 else 0.0, (centre + half) / scale if p < 1 else 1.0


def _edge(inside: Callable[[float], bool], inner: float, outer: float) -> float:
    """Bisect for the place where `inside` stops holding."""
    while (middle := (inner + outer) / 2) not in (inner, outer):
        inner, outer = (middle, outer) if inside(middle) else (inner, middle)
    return outer
