"""Batched block SSIM against scikit-image's SSIM in a loop, on 64-by-32 pairs; then the whole study as a process."""

import subprocess
import sys
import tempfile
import time
import timeit

import numpy as np
from skimage.metrics import structural_similarity

from ams.fairness.metrics import METRICS

SIZES, ROUNDS = (200, 2_000), 5


def compare(pairs):
    a, b = (np.random.default_rng(0).random((2, pairs, 32, 64)) < 0.1) * np.uint8(255)
    contenders = (
        lambda: METRICS["block_ssim"].score_batch(a, b),
        lambda: [structural_similarity(*pair, data_range=255) for pair in zip(a, b, strict=True)],
    )
    ours, theirs = pairs / np.min([[timeit.timeit(run, number=1) for run in contenders] for _ in range(ROUNDS)], axis=0)
    print(f"{pairs:>5} pairs: ours {ours:,.0f} a second, scikit-image {theirs:,.0f}, ratio {ours / theirs:.1f}")


def main():
    for pairs in SIZES:
        compare(pairs)
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "ams", "fairness", "study"], cwd=folder, capture_output=True, check=True)
    print(f"The whole study: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
