"""Prediction studies: what is registered, what is then observed, the verdicts, and what pages show beside them.

study = "boundary"
title = "Where blank starts to win"

[[predictions]]
id = "d-0.1"
statement = "With a tenth of the pixels lit, blank wins once 55.6% of them move."
expected = 0.556
tolerance = 0.04
falsifier = "A measured boundary more than 0.04 away."
"""

import decimal
from collections import Counter
from typing import Annotated, Literal

from msgspec import Meta

from ams.records.base import Decimal, Line, Record, Slug, Text

MAX_PREDICTIONS = 10_000
MAX_DIGITS = 30
MAX_PICTURE_CHARACTERS = 100_000

# Read from a TOML number or a string, and always written as a string.
Number = decimal.Decimal
Words = Annotated[str, Meta(pattern=r"\S", max_length=2_000)]
Outcome = Literal["confirmed", "falsified", "unobserved"]


def _checked(number: Number, what: str) -> Number:
    exponent = number.as_tuple().exponent
    if not isinstance(exponent, int) or exponent < -MAX_DIGITS or number.adjusted() >= MAX_DIGITS:
        raise ValueError(f"{what} must be a finite number with at most {MAX_DIGITS} digits on each side of the point")
    return number


def decimal_text(value: str | float | Number) -> str:
    """A number as an observation holds it: `1e-3` becomes `0.001`. Raises ValueError for anything else."""
    try:
        return f"{_checked(Number(str(value)), 'a value'):f}"
    except decimal.InvalidOperation:
        raise ValueError(f"{str(value)[:40]!r} is not a number such as 0.25") from None


class Prediction(Record, frozen=True):
    """Either `expected` with `tolerance`, or one or two bounds. `replicates` names the result that it repeats."""

    id: Slug
    statement: Words
    falsifier: Words
    expected: Number | None = None
    tolerance: Number | None = None
    at_least: Number | None = None
    above: Number | None = None
    at_most: Number | None = None
    below: Number | None = None
    replicates: Line | None = None

    def __post_init__(self) -> None:
        fields = ("expected", "tolerance", "at_least", "above", "at_most", "below")
        given = {
            name: _checked(value, f"`{name}` of {self.id}")
            for name in fields
            if (value := getattr(self, name)) is not None
        }
        lows = [given[name] for name in ("at_least", "above") if name in given]
        highs = [given[name] for name in ("at_most", "below") if name in given]
        if given.keys() == {"expected", "tolerance"}:
            if given["tolerance"] < 0:
                raise ValueError(f"the tolerance of {self.id} is negative")
        elif not given or len(lows) + len(highs) < len(given) or len(lows) > 1 or len(highs) > 1:
            raise ValueError(
                f"{self.id} needs `expected` with `tolerance`, or else a lower bound (`at_least` or `above`), "
                "an upper bound (`at_most` or `below`), or one of each"
            )
        elif lows and highs and (lows > highs or (lows == highs and given.keys() & {"above", "below"})):
            raise ValueError(f"no value lies within the bounds of {self.id}")

    @property
    def rule(self) -> str:
        """What an observation must be, such as `0.556 ± 0.04` or `above 0 and at most 1`."""
        if self.expected is not None:
            return f"{self.expected:f} ± {self.tolerance:f}" if self.tolerance else f"exactly {self.expected:f}"
        bounds = {"at least": self.at_least, "above": self.above, "at most": self.at_most, "below": self.below}
        return " and ".join(f"{words} {bound:f}" for words, bound in bounds.items() if bound is not None)


class Predictions(Record, frozen=True):
    """The plan of a study of predictions."""

    study: Slug
    title: Line
    predictions: Annotated[tuple[Prediction, ...], Meta(min_length=1, max_length=MAX_PREDICTIONS)]
    about: Text = ""
    notes: Annotated[tuple[Words, ...], Meta(max_length=50)] = ()

    def __post_init__(self) -> None:
        name, times = Counter(prediction.id for prediction in self.predictions).most_common(1)[0]
        if times > 1:
            raise ValueError(f"{times} predictions have the id {name}")


class Observation(Record, frozen=True):
    """The value that was seen for the prediction of that id."""

    id: Slug
    value: Decimal


class Verdict(Record, frozen=True):
    """`distance` is how far the observed value lies outside what was predicted, and 0 within it."""

    id: Slug
    outcome: Outcome
    observed: Decimal | None = None
    distance: str | None = None


class Score(Record, frozen=True):
    """What one metric gave a picture."""

    metric: Line
    value: Decimal
    best: bool = False  # No other candidate in the comparison scores as well.


class Picture(Record, frozen=True):
    """A frame, as a PNG in base64."""

    caption: Line
    png: Annotated[str, Meta(pattern=r"^iVBORw0KGgo[A-Za-z0-9+/]*={0,2}$(?!\n)", max_length=MAX_PICTURE_CHARACTERS)]
    scores: Annotated[tuple[Score, ...], Meta(max_length=20)] = ()


class Comparison(Record, frozen=True):
    """Frames to be seen side by side."""

    title: Line
    pictures: Annotated[tuple[Picture, ...], Meta(min_length=1, max_length=6)]
    note: Text = ""


class Curve(Record, frozen=True):
    """Points of (x, y): a line, or dots if `dots`. Curves with one label share a colour."""

    label: Line
    points: Annotated[tuple[tuple[Decimal, Decimal], ...], Meta(max_length=500)]
    dots: bool = False


class Band(Record, frozen=True):
    """One prediction, placed on a plot."""

    id: Slug
    x: Decimal
    expected: Decimal
    tolerance: Decimal
    observed: Decimal


class Plot(Record, frozen=True):
    """Curves, and the predictions that lie among them."""

    title: Line
    x_label: Line
    y_label: Line
    curves: Annotated[tuple[Curve, ...], Meta(max_length=12)]
    bands: Annotated[tuple[Band, ...], Meta(max_length=50)] = ()
    note: Text = ""


class Gate(Record, frozen=True):
    """Whether a ROM passed one of the tests that it must pass to be used."""

    rom: Line
    gate: Line
    passed: bool
    detail: Line


class Exhibit(Record, frozen=True):
    """What pages show beside the verdicts. It is attested, like the observations; no verdict depends on it."""

    comparisons: Annotated[tuple[Comparison, ...], Meta(max_length=50)] = ()
    plots: Annotated[tuple[Plot, ...], Meta(max_length=50)] = ()
    gates: Annotated[tuple[Gate, ...], Meta(max_length=500)] = ()
