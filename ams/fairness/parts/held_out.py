"""Densities that the sweep leaves out, predicted from the closed form before they run."""

from decimal import Decimal

from ams.fairness.boundary import MODELS
from ams.fairness.exhibits import DENSITY_LABEL, MOVED_LABEL, closed_form_curve, curve, rounded
from ams.fairness.parts import REPLICATION, Observed
from ams.fairness.parts.sweep import measure, or_one
from ams.records.predictions import Band, Exhibit, Plot, Prediction, Predictions

DENSITIES = (0.15, 0.25, 0.35, 0.49)
_MODEL, _TOLERANCE = "or", "0.04"


def _expected(density: float) -> str:
    return rounded(MODELS[_MODEL].closed_form(density), 3)


def predictions() -> Predictions:
    listed = [
        Prediction(
            f"d-{density}",
            f"At d = {density}, with moved pixels landing anywhere, blank wins on pixel share "
            f"above φ = {_expected(density)}.",
            f"A measured boundary more than {_TOLERANCE} away.",
            Decimal(_expected(density)),
            Decimal(_TOLERANCE),
        )
        for density in DENSITIES
    ]
    about = f"Four densities that the sweep does not use, each predicted from {MODELS[_MODEL].formula}."
    ours = (
        "The write-up does not give its four densities, so these are our own choice. Of its own, three came within "
        "0.01 and one fell 0.009 outside its band and was recorded as falsified."
    )
    return Predictions("held-out", "Held-out densities, predicted to ±0.04", tuple(listed), about, (REPLICATION, ours))


def observe() -> Observed:
    found = {density: or_one(measure("pixel", _MODEL, density)) for density in DENSITIES}
    bands = tuple(Band(f"d-{d}", rounded(d), _expected(d), _TOLERANCE, rounded(phi)) for d, phi in found.items())
    curves = (closed_form_curve(_MODEL), curve("the first guess", [(0, 0.5), (0.5, 0.5)]))
    plot = Plot("Held-out densities", DENSITY_LABEL, MOVED_LABEL, curves, bands, "Blank wins above the boundary.")
    return {f"d-{density}": phi for density, phi in found.items()}, Exhibit(plots=(plot,))
