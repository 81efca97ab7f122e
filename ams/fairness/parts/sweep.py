"""The (d, φ) sweep of each metric, against the closed forms and against the guess that φ > 0.5 is all that matters."""

from decimal import Decimal

import numpy as np

from ams.fairness.boundary import MODELS, Boundary, Scenes, find_boundary
from ams.fairness.compare import compare
from ams.fairness.exhibits import DENSITY_LABEL, MOVED_LABEL, closed_form_curve, curve, rounded, side_by_side
from ams.fairness.metrics import METRICS
from ams.fairness.parts import REPLICATION, Observed
from ams.records.predictions import Band, Exhibit, Plot, Prediction, Predictions

DENSITIES = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.45)
TRIALS = {"pixel": 200, "block_ssim": 64, "ssim": 24, "gmsd": 32}
_GUESS_DENSITY, _GUESS, _GUESS_TOLERANCE = 0.4, "0.5", "0.04"


def measure(metric: str, model: str, density: float) -> Boundary:
    """The boundary at 64 by 32. Each density has its own seed."""
    scenes = Scenes(64, 32, density, model, trials=TRIALS[metric], seed=round(1000 * density))
    return find_boundary(METRICS[metric], scenes)


def or_one(boundary: Boundary) -> float:
    """Where blank never wins, the boundary is at 1 or beyond."""
    return 1.0 if boundary.phi is None else boundary.phi


def predictions() -> Predictions:
    guess = Prediction(
        "guess",
        f"The first guess: blank wins on pixel share when φ > 0.5, at any density. Tested at d = {_GUESS_DENSITY}, "
        "with moved pixels landing anywhere. It is expected to fail: it leaves out that they can land on lit pixels.",
        f"A boundary more than {_GUESS_TOLERANCE} from {_GUESS}.",
        Decimal(_GUESS),
        Decimal(_GUESS_TOLERANCE),
        replicates="The write-up's registered guess, which it falsified",
    )
    forms = [
        Prediction(
            f"closed-form-{name}",
            f"For the model “{model.label}”, the pixel-share boundary is {model.formula}. Observed: its largest error "
            f"over d = {', '.join(map(str, DENSITIES))}.",
            "An error above 0.02 at any of those densities.",
            at_most=Decimal("0.02"),
        )
        for name, model in MODELS.items()
    ]
    stripes = Prediction(
        "stripes",
        "The curves reach 1 at d = 0.5 only because landing is random. On stripes of three lit pixels in five, moved "
        "by two, blank still leads on pixel share.",
        "Blank does not lead.",
        above=Decimal(0),
    )
    about = (
        "On random 64-by-32 frames a share d of the pixels is lit and a share φ of those moves. The boundary is the "
        "least φ at which a blank frame scores better, on average, than the moved one."
    )
    ours = (
        "The four models of movement, the metrics, the densities, the tolerances and the stripes are our own choices."
    )
    return Predictions(
        "boundary", "The boundary: where blank starts to win", (guess, *forms, stripes), about, (REPLICATION, ours)
    )


def observe() -> Observed:
    found = {
        (metric, model): {d: measure(metric, model, d) for d in DENSITIES} for metric in METRICS for model in MODELS
    }
    values = {
        f"closed-form-{name}": max(abs(or_one(at) - model.closed_form(d)) for d, at in found["pixel", name].items())
        for name, model in MODELS.items()
    }
    values["guess"] = or_one(found["pixel", "or"][_GUESS_DENSITY])
    guess = Band("guess", rounded(_GUESS_DENSITY), _GUESS, _GUESS_TOLERANCE, rounded(values["guess"]))
    plots = []
    for name, metric in METRICS.items():
        # Only pixel share has closed forms.
        curves = [closed_form_curve(model) for model in MODELS if name == "pixel"]
        for model in MODELS:
            points = [(d, or_one(at)) for d, at in found[name, model].items() if None not in at.interval]
            curves.append(curve(MODELS[model].label, points, dots=True))
        drawn = "Lines are the closed forms, and marks are simulated" if name == "pixel" else "Marks are simulated"
        note = f"Blank wins above each boundary. {drawn}; where a mark is missing, blank never clearly won."
        bands = (guess,) if name == "pixel" else ()
        plots.append(Plot(f"The boundary of {metric.label}", DENSITY_LABEL, MOVED_LABEL, tuple(curves), bands, note))
    stripes = np.tile(np.arange(60) % 5 < 3, (30, 1))
    moved = np.roll(stripes, 2, axis=1)
    standings = compare(stripes, moved)
    values["stripes"] = standings["pixel"].blank - standings["pixel"].candidate
    shown = side_by_side(
        "Stripes, 60% lit", "Lower is better for GMSD only.", ("Reference", stripes), ("Moved by two", moved), standings
    )
    return values, Exhibit((shown,), tuple(plots))
