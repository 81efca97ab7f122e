"""Time whole processes, in a private home that is thrown away."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

AMS = [sys.executable, "-m", "ams"]


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    said: str


def timed(*line, codes=(0,), **options):
    with tempfile.TemporaryFile() as said:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, line)), stdout=said, stderr=said, **options)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        said.seek(0)
        text = said.read().decode(errors="replace")
    if os.waitstatus_to_exitcode(status) not in codes:
        sys.exit(f"{str(line)[:300]} ended with {os.waitstatus_to_exitcode(status)}:\n{text[-2000:]}")
    return Timing(seconds, usage.ru_maxrss / 1024, text)


def medians(rounds, *runs):
    """The median seconds of each function, taken in turn so that a busy moment falls on all alike."""
    return [
        statistics.median(each) for each in zip(*([run().seconds for run in runs] for _ in range(rounds)), strict=True)
    ]


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ.update(AMS_HOME=f"{folder}/home", AMS_LOOPBACK_ONLY="1")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        yield Path(folder)
