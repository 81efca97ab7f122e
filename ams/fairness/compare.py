"""Does a candidate frame score better than drawing nothing?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ams.errors import BadInputError
from ams.fairness.metrics import METRICS, Frames, Pixels, as_pixels

Winner = Literal["candidate", "blank", "tie"]


@dataclass(frozen=True)
class Standing:
    """One metric's scores. `blank` is a black frame; `background` is the reference's commonest colour, if another."""

    candidate: float
    blank: float
    background: float | None
    winner: Winner


def commonest_colour(frame: Pixels) -> Pixels:
    channels = frame.reshape(frame.shape[0] * frame.shape[1], -1)
    packed = channels @ (1 << 8 * np.arange(channels.shape[1]))
    _, first, counts = np.unique(packed, return_index=True, return_counts=True)
    return np.asarray(channels[first[counts.argmax()]])


def lit_share(frame: Frames) -> float:
    """The share of pixels that are not the background: unlit in a frame of bool, the commonest colour in an image."""
    if frame.dtype == np.bool_:
        return float(frame.mean())
    return float((np.atleast_3d(frame) != commonest_colour(frame)).any(axis=2).mean())


def compare(reference: Frames, candidate: Frames) -> dict[str, Standing]:
    """The candidate wins only if it beats both kinds of empty frame."""
    if reference.shape[:2] != candidate.shape[:2]:
        sizes = [f"{frame.shape[1]}x{frame.shape[0]}" for frame in (candidate, reference)]
        raise BadInputError(
            "the candidate", f"it is {sizes[0]} and the reference is {sizes[1]}", "Save both at one size."
        )
    reference, candidate = as_pixels(reference), as_pixels(candidate)
    if reference.ndim != candidate.ndim:
        reference, candidate = np.broadcast_arrays(np.atleast_3d(reference), np.atleast_3d(candidate))
    empty = [np.zeros_like(reference)]
    if (colour := commonest_colour(reference)).any():
        empty.append(empty[0] + colour)
    standings = {}
    for name, metric in METRICS.items():
        score, blank, *background = (metric.score(reference, frame) for frame in (candidate, *empty))
        lead = min(metric.lead(score, rival) for rival in (blank, *background))
        winner: Winner = "candidate" if lead > 0 else "blank" if lead < 0 else "tie"
        standings[name] = Standing(score, blank, background[0] if background else None, winner)
    return standings
