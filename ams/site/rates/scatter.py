"""Holes found against false alarms, for the studies on one key.

Across, the plot is in percent of whatever width it is given; down, in pixels. Its text is then never scaled.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ams.site.rates.plots import Row, axis_end

LEFT, RIGHT, TOP, BOTTOM, HEIGHT = 13, 96, 34, 294, 340
_LABEL_HEIGHT, _LABEL_CHARACTERS = 15, 24


class Observed(NamedTuple):
    """`style` is "registered", "present" or "baseline"."""

    label: str
    style: str
    found: Row
    flagged: Row


class Point(NamedTuple):
    label: str
    style: str
    x: float
    y: float
    across: tuple[float, float]
    down: tuple[float, float]
    label_y: float
    label_on_left: bool


@dataclass(frozen=True)
class Scatter:
    end: float
    points: list[Point]
    off_the_axis: list[str]
    left: int = LEFT
    right: int = RIGHT
    top: int = TOP
    bottom: int = BOTTOM
    height: int = HEIGHT

    @property
    def x_ticks(self) -> list[tuple[str, float]]:
        return [(f"{25 * step * self.end:g}%", _across(step / 4)) for step in range(5)]

    @property
    def y_ticks(self) -> list[tuple[str, float]]:
        return [(f"{25 * step}%", _down(step / 4)) for step in range(5)]


def _across(share: float) -> float:
    return round(LEFT + min(share, 1) * (RIGHT - LEFT), 1)


def _down(share: float) -> float:
    return round(BOTTOM + share * (TOP - BOTTOM), 1)


def scatter(observed: Sequence[Observed]) -> Scatter | None:
    observed = [each for each in observed if each.found.rate.n and each.flagged.rate.n]
    if not (auditors := [each for each in observed if each.style != "baseline"]):
        return None
    end = axis_end(max(each.flagged.widest[1] for each in auditors))
    points: list[Point] = []
    beyond = []
    for each in sorted(observed, key=lambda each: -each.found.rate.k / each.found.rate.n):
        found, flagged = each.found.rate, each.flagged.rate
        if flagged.k / flagged.n > end:
            beyond.append(each.label)
            continue
        x, y = _across(flagged.k / flagged.n / end), _down(found.k / found.n)
        label_y = y - 7
        for other in sorted(points, key=lambda point: point.label_y):
            if abs(other.x - x) < 45 and abs(other.label_y - label_y) < _LABEL_HEIGHT:
                label_y = other.label_y + _LABEL_HEIGHT
        (low, high), (least, most) = each.flagged.widest, each.found.widest
        label = each.label if len(each.label) <= _LABEL_CHARACTERS else each.label[: _LABEL_CHARACTERS - 1] + "…"
        bars = (_across(low / end), _across(high / end)), (_down(least), _down(most))
        points.append(Point(label, each.style, x, y, *bars, round(label_y, 1), x > 55))
    return Scatter(end, points, beyond)
