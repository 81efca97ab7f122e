"""Frames and curves as the records that pages show."""

from base64 import b64encode
from collections.abc import Iterable, Mapping

import numpy as np

from ams.fairness.boundary import MODELS, Boundary
from ams.fairness.compare import Standing
from ams.fairness.metrics import METRICS, Frames
from ams.formats.frames import png_bytes
from ams.records.predictions import Comparison, Curve, Picture, Plot, Score, decimal_text

_PLOTTED = 1e20  # Larger scores stand for infinity.
DENSITY_LABEL, MOVED_LABEL = "d, the share of pixels that are lit", "φ, the share of lit pixels that move"


def rounded(value: float, places: int = 4) -> str:
    return decimal_text(round(value, places) + 0)  # Adding 0 turns -0.0 into 0.0.


def side_by_side(
    title: str, note: str, reference: tuple[str, Frames], other: tuple[str, Frames], standings: Mapping[str, Standing]
) -> Comparison:
    def picture(caption: str, frame: Frames, role: str = "") -> Picture:
        scores = [
            Score(METRICS[name].label, rounded(getattr(standing, role), 16), standing.winner == role)
            for name, standing in standings.items()
            if role
        ]
        return Picture(caption, b64encode(png_bytes(frame)).decode(), tuple(scores))

    blank = picture("Blank", np.zeros_like(reference[1]), "blank")
    return Comparison(title, (picture(*reference), picture(*other, "candidate"), blank), note)


def curve(label: str, points: Iterable[tuple[float, float]], *, dots: bool = False) -> Curve:
    return Curve(label, tuple((rounded(x), rounded(y, 6)) for x, y in points), dots)


def closed_form_curve(model: str) -> Curve:
    densities = [step / 50 for step in range(24)] + [0.47, 0.48, 0.49, 0.495, 0.5]
    return curve(MODELS[model].label, ((d, MODELS[model].closed_form(d)) for d in densities))


def score_plot(title: str, boundary: Boundary) -> Plot:
    """One metric's scores for moved content and for blank, which cross at the boundary."""
    scores = {"right answer, moved": boundary.scores, "blank": {0.0: boundary.blank, 1.0: boundary.blank}}
    curves = [
        Curve(
            label, tuple((rounded(phi), rounded(score, 20)) for phi, score in points.items() if abs(score) < _PLOTTED)
        )
        for label, points in scores.items()
    ]
    return Plot(title[:300], MOVED_LABEL, "mean score", tuple(curves))
