"""A user's own metric, as a Python function or a command. Both are the user's own code, and run with no sandbox."""

import os
import runpy
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stdout
from math import isnan
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from ams.errors import BadInputError
from ams.fairness.metrics import METRICS, Metric, Pixels, Scores
from ams.formats.frames import png_bytes

COMMAND_SECONDS = 60
_FUNCTION = f"Name FILE.py:FUNCTION, MODULE:FUNCTION or one of {', '.join(METRICS)}; or pass --command."


def function_metric(
    function: Callable[[Pixels, Pixels], Any], label: str, *, lower_is_better: bool = False, colour: bool = False
) -> Metric:
    """`function(reference, candidate)` gets uint8 frames of 0 and 255, with three channels if `colour`."""

    def score(references: Pixels, candidates: Pixels) -> Scores:
        remedy = "It is called as function(reference, candidate), on NumPy arrays of uint8."
        with _users_code(label, remedy), redirect_stdout(sys.stderr):  # Its prints stay out of our JSON.
            values = [function(*pair) for pair in _pairs(references, candidates, colour)]
        return np.array([_number(value, label) for value in values])

    return Metric(label, score, lower_is_better)


def load_function(name: str) -> Callable[[Pixels, Pixels], Any]:
    place, _, attribute = name.rpartition(":")
    if not place:
        raise BadInputError(name, "it names no function", _FUNCTION)
    in_file = place.endswith(".py")
    sys.path.insert(0, str(Path(place).parent.resolve() if in_file else Path.cwd()))
    with _users_code(name, _FUNCTION), redirect_stdout(sys.stderr):
        function: object = runpy.run_path(place).get(attribute) if in_file else resolve_name(name)
    if not callable(function):
        raise BadInputError(name, f"{place} has no function `{attribute}`", _FUNCTION)
    return function


def command_metric(command: str, *, lower_is_better: bool = False, colour: bool = False) -> Metric:
    """The command gets two PNG files, as `{reference}` and `{candidate}` or else last, and prints the score last."""
    with _users_code(command, "Check its quotes."):
        words = shlex.split(command)
    if not words:
        raise BadInputError("--command", "it is empty", "Give a program that scores two PNG files.")
    words += [slot for slot in ("{reference}", "{candidate}") if slot not in command]

    def score_pair(pair: tuple[Pixels, Pixels]) -> float:
        with tempfile.TemporaryDirectory(prefix="ams-frames-") as folder:
            line = words
            for role, frame in zip(("reference", "candidate"), pair, strict=True):
                (path := Path(folder, f"{role}.png")).write_bytes(png_bytes(frame))
                line = [word.replace(f"{{{role}}}", str(path)) for word in line]
            with _users_code(command, f"It must start, and end within {COMMAND_SECONDS} seconds."):
                done = subprocess.run(
                    line, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=COMMAND_SECONDS
                )
        if done.returncode:
            cause = f"it exited with code {done.returncode}: {_last_line(done.stderr)[:300]}"
            raise BadInputError(command, cause, "It must exit 0 and print the score as its last line.")
        return _number(_last_line(done.stdout), command)

    def score(references: Pixels, candidates: Pixels) -> Scores:
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            return np.array(list(threads.map(score_pair, _pairs(references, candidates, colour))))

    return Metric(command, score, lower_is_better)


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def _pairs(references: Pixels, candidates: Pixels, colour: bool) -> Iterator[tuple[Pixels, Pixels]]:
    for (reference,), (candidate,) in zip(references, candidates, strict=True):
        yield (np.dstack([reference] * 3), np.dstack([candidate] * 3)) if colour else (reference, candidate)


def _number(value: Any, label: str) -> float:
    try:
        if not isnan(number := float(value)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    remedy = "It must give one number for every pair, a blank candidate included."
    raise BadInputError(label, f"it gave {repr(value)[:80]}, which is not a number", remedy)


@contextmanager
def _users_code(label: str, remedy: str) -> Iterator[None]:
    """Whatever it raises is the user's to fix."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise BadInputError(label, f"{type(error).__name__}: {str(error)[:300]}", remedy) from None
