"""Do a piece of work for each input, on every core, and report progress."""

import os
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[int, int], None]


def no_progress(done: int, total: int) -> None:
    """For callers that show none."""


def in_parallel(work: Callable[[T], R], inputs: Sequence[T], progress: Progress) -> list[R]:
    results = []
    # Its threads do not hold up an interrupt, as those of concurrent.futures would.
    with ThreadPool(os.cpu_count()) as pool:
        for result in pool.imap(work, inputs):
            results.append(result)
            progress(len(results), len(inputs))
    return results
