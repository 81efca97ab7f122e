"""Where a blank frame starts to outscore a right answer whose content has moved.

A share d of the pixels is lit, at random, and a share φ of those moves. The boundary is the φ past which blank wins.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from ams.errors import BadInputError
from ams.fairness.metrics import TIE, Metric, Scores

MAX_SIMULATED_PIXELS = 1 << 26
MAX_TRIALS = 10_000
# Stands for an infinite score, such as the PSNR of an exact copy.
HUGE = 1e100
_GRID, _HALVINGS = 10, 3


@dataclass(frozen=True)
class Model:
    """What "moves" means, and the boundary that follows for pixel share while d is at most a half."""

    label: str
    formula: str
    closed_form: Callable[[float], float]


MODELS = {
    "or": Model(
        "land anywhere, OR", "((2-d) - √((2-d)² - 4d)) / 2d", lambda d: 2 / (2 - d + sqrt((2 - d) ** 2 - 4 * d))
    ),
    "xor": Model("land anywhere, XOR", "(1 - √(1-2d)) / 2d", lambda d: 1 / (1 + sqrt(1 - 2 * d))),
    "replace": Model("area replaced", "1 / (2(1-d))", lambda d: 1 / (2 * (1 - d))),
    "dark": Model("land on dark only", "0.5", lambda d: 0.5),
}


class Scenes:
    """Random frames, and the same frames with any share of their content moved. One draw serves every φ."""

    def __init__(self, width: int, height: int, density: float, model: str, *, trials: int, seed: int) -> None:
        self.model, self.pixels = model, width * height
        if model not in MODELS:
            raise BadInputError(model, "there is no such model", f"Choose from {', '.join(MODELS)}.")
        if not 2 <= trials <= MAX_TRIALS or self.pixels * trials > MAX_SIMULATED_PIXELS:
            cause = f"the limits are 2 to {MAX_TRIALS:,} trials, and {MAX_SIMULATED_PIXELS:,} pixels over them all"
            raise BadInputError(f"{trials} trials at {width}x{height}", cause, "Change the trials or the size.")
        if not 0 < density < 1 or not 0 < round(density * self.pixels) < self.pixels:
            cause = f"it does not leave some of {width}x{height} pixels lit and some dark"
            raise BadInputError(f"density {density}", cause, "Give the share that is lit, such as 0.1.")
        self.lit = round(density * self.pixels)
        random = np.random.default_rng(seed)
        order = np.broadcast_to(np.arange(self.pixels, dtype=np.int32), (trials, self.pixels))
        # Each is a random ranking of the pixels, so "the first n" is a uniform choice of exactly n.
        self._own, self._landing, self._content = (
            random.permuted(order, axis=1).reshape(trials, height, width) for _ in range(3)
        )
        # Counts are rounded at these offsets, so that their mean is exact even with a handful of lit pixels.
        self._rounding = ((np.arange(trials) + 0.5) / trials)[:, None, None]
        self.references = self._own < self.lit

    @property
    def density(self) -> float:
        return self.lit / self.pixels

    def __str__(self) -> str:
        _, height, width = self.references.shape
        return f"{width}x{height}, {100 * self.density:.3g}% lit"

    def _share(self, phi: float, whole: int) -> NDArray[np.int32]:
        return (phi * whole + self._rounding).astype(np.int32)

    def moved(self, phi: float) -> NDArray[np.bool_]:
        if self.model == "replace":
            return np.where(self._landing < self._share(phi, self.pixels), self._content < self.lit, self.references)
        moving = self._share(phi, self.lit)
        if self.model == "dark":
            return (self._own >= moving) & (self._own < self.lit + moving)
        stayed, landed = self.references & (self._own >= moving), self._landing < moving
        return stayed | landed if self.model == "or" else stayed ^ landed


@dataclass(frozen=True)
class Boundary:
    """None means that blank never wins. `interval` inverts a 95% t-test; `scores` maps φ to a mean score."""

    phi: float | None
    interval: tuple[float | None, float | None]
    ties_from: float | None
    blank: float
    scores: dict[float, float]


def find_boundary(metric: Metric, scenes: Scenes, *, progress: Callable[[int, int], None] | None = None) -> Boundary:
    """Score a grid of φ, halve the step in which blank first wins, and interpolate."""
    scores: dict[float, Scores] = {}

    def score(candidates: NDArray[np.bool_]) -> Scores:
        if progress:
            progress(len(scores), _GRID + 1 + _HALVINGS)
        return metric.score_batch(scenes.references, candidates).clip(-HUGE, HUGE)

    def leads(phi: float) -> Scores:
        if phi not in scores:
            scores[phi] = score(scenes.moved(phi))
        lead = blank - scores[phi] if metric.lower_is_better else scores[phi] - blank
        return np.where(abs(lead) > TIE * abs(blank), lead, 0.0)

    blank = score(np.zeros_like(scenes.references))
    if leads(0.0).mean() < 0:
        flag = "Leave out" if metric.lower_is_better else "If it is a distance, pass"
        cause = f"it rates a blank frame ({blank.mean():.4g}) better than an exact copy ({scores[0.0].mean():.4g})"
        raise BadInputError(metric.label, cause, f"{flag} --lower-is-better; otherwise that is its fault.")
    if lost := [step for step in range(_GRID + 1) if leads(step / _GRID).mean() < 0]:
        low, high = (lost[0] - 1) / _GRID, lost[0] / _GRID
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            low, high = (low, middle) if leads(middle).mean() < 0 else (middle, high)
    phis = sorted(scores)
    table = np.array([leads(phi) for phi in phis])
    mean, trials = table.mean(axis=1), table.shape[1]
    margin = stdtrit(trials - 1, 0.975) * table.std(axis=1, ddof=1) / sqrt(trials)
    return Boundary(
        _crossing(phis, mean),
        (_crossing(phis, mean - margin), _crossing(phis, mean + margin)),
        next((phi for phi, row in zip(phis, table, strict=True) if not row.any()), None),
        float(blank.mean()),
        {phi: float(scores[phi].mean()) for phi in phis},
    )


def _crossing(phis: list[float], leads: Scores) -> float | None:
    if (leads >= 0).all():
        return None
    if not (at := int((leads < 0).argmax())):
        return 0.0
    return float(phis[at - 1] + (phis[at] - phis[at - 1]) * leads[at - 1] / (leads[at - 1] - leads[at]))


def verdict(boundary: Boundary) -> str:
    if boundary.ties_from == 0:
        return "Unfair: it scores a blank frame the same as an exact copy."
    least, most = boundary.interval
    if least is not None and most is None:
        return f"Too close to call: blank does not win until {least:.0%} of the lit pixels move, and may never."
    if boundary.phi is not None:
        return (
            f"Unfair once more than about {boundary.phi:.0%} of the lit pixels move: a blank frame then scores better."
        )
    if boundary.ties_from is not None:
        return f"Blank never wins, but by the time {boundary.ties_from:.0%} of the lit pixels move it scores the same."
    return "Blank never won on these random frames, however many of the lit pixels moved."
