"""Four ways to score a frame against a reference. A frame is (height, width) or (height, width, 3), in 0 to 255."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ams.errors import BadInputError

Pixels = NDArray[np.uint8]
Frames = NDArray[Any]  # uint8, or bool for 0 and 255
Scores = NDArray[np.float64]

# Scores this close are equal but for the order in which floats were summed.
TIE = 1e-12
_C1, _C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
_LUMA = np.array([0.299, 0.587, 0.114])
# Batches are scored this many values at a time, which stays in the processor's cache.
_CHUNK = 1 << 17


@dataclass(frozen=True)
class Metric:
    """`score_planes` takes two uint8 arrays of (pair, channel, height, width) and gives a score for each pair."""

    label: str
    score_planes: Callable[[Pixels, Pixels], Scores]
    lower_is_better: bool = False

    def score(self, reference: Frames, candidate: Frames) -> float:
        return float(self.score_batch(np.asarray(reference)[None], np.asarray(candidate)[None])[0])

    def score_batch(self, references: Frames, candidates: Frames) -> Scores:
        """Score two stacks of frames, pair by pair."""
        if references.shape != candidates.shape or references.ndim not in (3, 4) or not references.size:
            cause = f"their shapes are {references.shape[1:]} and {candidates.shape[1:]}"
            raise BadInputError("the frames", cause, "Give frames of one size, both grey or both colour.")
        step = max(_CHUNK // references[0].size, 1)
        chunks = [slice(at, at + step) for at in range(0, len(references), step)]
        return np.concatenate([self.score_planes(_planes(references[c]), _planes(candidates[c])) for c in chunks])

    def lead(self, score: float, rival: float) -> float:
        """How much better `score` is than `rival`: negative if it is worse, and exactly 0 for a tie."""
        lead = rival - score if self.lower_is_better else score - rival
        return lead if abs(lead) > TIE * max(abs(score), abs(rival)) else 0.0


def as_pixels(frames: Frames) -> Pixels:
    if frames.dtype == np.bool_:
        return frames * np.uint8(255)
    if frames.dtype != np.uint8:
        raise BadInputError("the frames", f"their type is {frames.dtype}", "Give bool, or uint8 from 0 to 255.")
    return frames


def _planes(frames: Frames) -> Pixels:
    pixels = as_pixels(frames)
    return pixels[:, None] if pixels.ndim == 3 else np.moveaxis(pixels, -1, 1)


def pixel_share(a: Pixels, b: Pixels) -> Scores:
    """The share of pixels that are equal in every channel."""
    return np.asarray((a == b).all(axis=1).mean(axis=(1, 2)))


def _block_sums(values: NDArray[Any], block: int) -> Scores:
    *outer, height, width = values.shape
    if height % block or width % block:
        values = np.pad(values, [(0, 0)] * len(outer) + [(0, -height % block), (0, -width % block)])
    rows = values.reshape(*outer, -1, block, values.shape[-1]).sum(axis=-2, dtype=np.uint32)
    return np.asarray(rows.reshape(*rows.shape[:-1], -1, block).astype(np.float64) @ np.ones(block))


def block_ssim(a: Pixels, b: Pixels, *, block: int = 8) -> Scores:
    """SSIM (Wang et al., 2004) on blocks that do not overlap, with population variances.

    Where blocks do not tile the frame, those at the edge are smaller and count by their area: no pixel goes unscored.
    """
    area = _block_sums(np.ones(a.shape[-2:], np.uint8), block)
    wide_a, wide_b = a.astype(np.uint16), b.astype(np.uint16)
    mean_a, mean_b, square_a, square_b, product = (
        _block_sums(values, block) / area for values in (a, b, wide_a * wide_a, wide_b * wide_b, wide_a * wide_b)
    )
    cross, power = mean_a * mean_b, mean_a**2 + mean_b**2
    blocks = (2 * cross + _C1) * (2 * (product - cross) + _C2) / ((power + _C1) * (square_a + square_b - power + _C2))
    return np.asarray((blocks * area).sum(axis=(2, 3)).mean(axis=1) / area.sum())


def ssim(a: Pixels, b: Pixels) -> Scores:
    """scikit-image's SSIM, with its 7-pixel window or the largest odd one that fits."""
    from skimage import metrics

    similarity: Callable[..., float] = metrics.structural_similarity
    window = min(7, min(a.shape[-2:]) - 1 | 1)
    options = {"win_size": window, "data_range": 255, "use_sample_covariance": window > 1}
    return np.array(
        [
            np.mean([similarity(*planes, **options) for planes in zip(*pair, strict=True)])
            for pair in zip(a, b, strict=True)
        ]
    )


def _gradient(planes: Pixels) -> Scores:
    grey = planes[:, 0].astype(np.float64) if planes.shape[1] == 1 else np.tensordot(_LUMA, planes, (0, 1))
    padded = np.pad(grey, [(0, 0), (1, 1), (1, 1)], mode="edge")
    across, down = padded[:, :, 2:] - padded[:, :, :-2], padded[:, 2:] - padded[:, :-2]
    across = across[:, :-2] + across[:, 1:-1] + across[:, 2:]
    down = down[:, :, :-2] + down[:, :, 1:-1] + down[:, :, 2:]
    return np.asarray(np.sqrt(across**2 + down**2) / 3)


def gmsd(a: Pixels, b: Pixels) -> Scores:
    """Gradient magnitude similarity deviation (Xue et al., 2014) of the luma, with T = 170 and no downsampling."""
    first, second = _gradient(a), _gradient(b)
    return np.asarray(((2 * first * second + 170) / (first**2 + second**2 + 170)).std(axis=(1, 2)))


METRICS = {
    "pixel": Metric("pixel share", pixel_share),
    "block_ssim": Metric("block SSIM", block_ssim),
    "ssim": Metric("SSIM", ssim),
    "gmsd": Metric("GMSD", gmsd, lower_is_better=True),
}
