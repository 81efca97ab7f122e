"""A grader that is both fair and strict: one quirk profile must explain all of an interpreter's frames exactly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ams.errors import BadInputError
from ams.fairness.compare import commonest_colour
from ams.fairness.metrics import Frames
from ams.formats.frames import read_frame
from ams_chip8 import PROFILES, Job, Profile, roms, run_batch

SUITE = (*roms.FIVE, "flags", "opcodes", "sprites", "quirks")
SUPER_SUITE = (*SUITE, "super")
# Every ROM has settled by then at any speed from 7 instructions a frame.
FRAMES, TICKS = 600, 15
_SUFFIXES = {".png", ".json", ".pbm", ".pgm", ".ppm", ".bmp", ".gif", ".tif", ".tiff", ".webp"}


@dataclass(frozen=True)
class Grade:
    """`profile` explains every frame or, failing that, comes nearest. `faults` says what it leaves unexplained."""

    profile: Profile
    faults: dict[str, str]

    @property
    def accepted(self) -> bool:
        return not self.faults


@cache
def expected_frames(rom: str) -> NDArray[np.bool_]:
    """The frame under each of the profiles, in their order."""
    jobs = [Job(roms.load(rom), profile, FRAMES, TICKS) for profile in PROFILES]
    return np.array([result.frame for result in run_batch(jobs)])


def grade(frames: Mapping[str, Frames], suite: Sequence[str] = SUITE) -> Grade:
    """Grade the last frame of each ROM. A frame may be enlarged by whole numbers, and an image has any two colours."""
    faults: dict[str, str] = {}
    wrong: dict[str, NDArray[np.int64]] = {}
    images = [frames[rom] for rom in suite if rom in frames and frames[rom].dtype != np.bool_]
    # One background for them all: most of every right frame is unlit.
    background = commonest_colour(_colour(images[0])) if images else None
    for rom in suite:
        expected = expected_frames(rom)
        if rom not in frames:
            faults[rom] = "there is no frame"
        elif isinstance(lit := _lit(frames[rom], expected.shape[1:], background), str):
            faults[rom] = lit
        else:
            wrong[rom] = (expected != lit).sum(axis=(1, 2))
    nearest = min(
        range(len(PROFILES)),
        key=lambda at: (
            sum(bool(counts[at]) for counts in wrong.values()),
            sum(counts[at] for counts in wrong.values()),
        ),
    )
    for rom, counts in wrong.items():
        if counts[nearest]:
            reason = (
                "no profile draws this" if counts.all() else "only a profile that contradicts other frames draws this"
            )
            faults[rom] = f"{reason}; pixels that differ: {counts[nearest]}"
    return Grade(PROFILES[nearest], {rom: faults[rom] for rom in suite if rom in faults})


def _colour(image: Frames) -> Frames:
    return image if image.ndim == 3 else np.dstack([image] * 3)


def _lit(frame: Frames, shape: tuple[int, ...], background: Frames | None) -> NDArray[np.bool_] | str:
    """Which of the machine's pixels are lit, or why that cannot be read from the frame."""
    (height, width), (rows, columns) = frame.shape[:2], shape
    if height % rows or width % columns or not frame.size:
        return f"it is {width}x{height}, and not {columns}x{rows} or a whole multiple of that"
    down, across = height // rows, width // columns
    small = frame[::down, ::across]
    if not np.array_equal(small.repeat(down, axis=0).repeat(across, axis=1), frame):
        return f"it is not made of flat {across}x{down} squares; save it with no smoothing, grid or lossy compression"
    if frame.dtype == np.bool_:
        return small
    lit = np.asarray((_colour(small) != background).any(axis=2))
    return lit if len(np.unique(_colour(small)[lit], axis=0)) <= 1 else "it has more than two colours"


def read_frames(folder: Path, suite: Sequence[str] = SUITE) -> dict[str, Frames]:
    """The files that are named after the ROMs, such as flags.png or flags.ch8.json."""
    remedy = "Run the ROMs that `ams fairness suite` writes, and save each last frame as NAME.png or NAME.json."
    if not folder.is_dir():
        raise BadInputError(folder, "it is not a folder", remedy)
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        rom = path.stem.lower().removesuffix(".ch8")
        if rom in suite and path.suffix.lower() in _SUFFIXES and found.setdefault(rom, path) != path:
            raise BadInputError(folder, f"it has both {found[rom].name} and {path.name}", "Keep one of them.")
    if not found:
        raise BadInputError(folder, f"it has no frame, such as {suite[0]}.png", remedy)
    return {rom: read_frame(path) for rom, path in found.items()}
