"""What a prediction study shows beside its verdicts: frames side by side, plots and gates."""

from base64 import b64decode
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from io import BytesIO
from math import ceil, floor, log10
from typing import Any, NamedTuple

from markupsafe import Markup

from ams.records.predictions import Band, Comparison, Exhibit, Gate, Plot
from ams.site.environment import render

# Across, a plot is in percent of whatever width it is given; down, in pixels. Its text is then never scaled.
_LEFT, _RIGHT, _TOP, _BOTTOM = 14, 95, 32, 272
_MOST_PIXELS = 1 << 20


class _CloseUp(NamedTuple):
    left: int
    top: int
    across: int
    down: int
    width: int
    height: int


@dataclass(frozen=True)
class _Axis:
    ticks: Sequence[float]
    start: float
    end: float

    def place(self, value: str | float) -> float:
        share = (float(value) - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 2)

    @property
    def labels(self) -> list[tuple[str, float]]:
        return [(f"{tick:.6g}", self.place(tick)) for tick in self.ticks]


def _axis(values: Sequence[float], start: float, end: float) -> _Axis:
    """Round numbers that span the values in about five steps."""
    low, high = min(values, default=0), max(values, default=1)
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        high += abs(high) or 1
    power = 10.0 ** floor(log10((high - low) / 6))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 6 >= high - low or factor == 10)
    return _Axis([n * step for n in range(floor(low / step + 1e-6), ceil(high / step - 1e-6) + 1)], start, end)


def _ends(band: Band) -> tuple[float, float]:
    return float(band.expected) - abs(float(band.tolerance)), float(band.expected) + abs(float(band.tolerance))


def _holds(band: Band) -> bool:
    return abs(Decimal(band.observed) - Decimal(band.expected)) <= Decimal(band.tolerance)


def _layout(plot: Plot) -> dict[str, Any]:
    points = [point for curve in plot.curves for point in curve.points]
    points += [(band.x, str(y)) for band in plot.bands for y in (band.observed, *_ends(band))]
    return {
        "plot": plot,
        "across": _axis([float(x) for x, _ in points], _LEFT, _RIGHT),
        "down": _axis([float(y) for _, y in points], _BOTTOM, _TOP),
        "labels": list(dict.fromkeys(curve.label for curve in plot.curves)),
        "bands": [(band, *_ends(band), _holds(band)) for band in plot.bands],
    }


def _score_rows(comparison: Comparison) -> dict[str, list[tuple[str, bool]]]:
    """For each metric, a cell for each picture that has scores."""
    columns = [{score.metric: score for score in picture.scores} for picture in comparison.pictures if picture.scores]
    return {
        metric: [(f"{Decimal(c[metric].value):.4f}", c[metric].best) if metric in c else ("", False) for c in columns]
        for column in columns
        for metric in column
    }


def _close_up(comparison: Comparison) -> _CloseUp | None:
    """Where all that is lit lies in a small part of the frames, that part."""
    from PIL import Image

    try:
        images = [Image.open(BytesIO(b64decode(picture.png))) for picture in comparison.pictures]
        (width, height), *other_sizes = {image.size for image in images}
        if other_sizes or width * height > _MOST_PIXELS:
            return None
        lit = [box for image in images if (box := image.convert("L").getbbox())]
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    if not lit:
        return None
    left, top = (max(min(box[side] for box in lit) - 2, 0) for side in (0, 1))
    across, down = (max(box[side] for box in lit) + 2 - start for side, start in ((2, left), (3, top)))
    across = min(max(across, 3 * down // 2), width - left)
    return _CloseUp(left, top, across, min(down, height - top), width, height) if 2 * across <= width else None


def render_exhibit(exhibit: Exhibit) -> Markup:
    """One raw HTML block, with no blank line for Markdown to end it at."""
    gates: dict[str, list[Gate]] = {}
    for gate in exhibit.gates:
        gates.setdefault(gate.rom, []).append(gate)
    comparisons = [(comparison, _score_rows(comparison), _close_up(comparison)) for comparison in exhibit.comparisons]
    by_rom = [(rom, results, sum(gate.passed for gate in results), len(results)) for rom, results in gates.items()]
    html = render("findings/exhibit.j2", comparisons=comparisons, plots=list(map(_layout, exhibit.plots)), gates=by_rom)
    return Markup("\n".join(filter(None, map(str.strip, html.splitlines()))))


def plot_file(plot: Plot) -> bytes:
    """A plot as an SVG file of its own."""
    return render("findings/exhibit_file.j2", layout=_layout(plot)).encode()
