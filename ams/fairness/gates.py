"""Four gates that a quirk ROM must pass before it counts as a test. Each one runs the ROM."""

from collections.abc import Sequence

import numpy as np

from ams.errors import BadInputError
from ams.fairness.metrics import Frames
from ams.records.predictions import Gate
from ams.scoring.display import counted
from ams_chip8 import NAMED_PROFILES, PROFILES, QUIRKS, Job, Profile, Result, run_batch

_SEEDS = 16


def _picture(result: Result) -> bytes | None:
    """A run that faults has drawn nothing that counts."""
    return None if result.fault else result.frame.tobytes()


def run_gates(
    name: str, rom: bytes, quirk: str, registered: Sequence[Frames], *, frames: int = 60, ticks: int = 15
) -> list[Gate]:
    """`registered` holds the frames promised for the quirk's readings, in any order."""
    if quirk not in QUIRKS:
        raise BadInputError(quirk, "there is no such quirk", f"Choose from {', '.join(QUIRKS)}.")
    results = dict(zip(PROFILES, run_batch(Job(rom, profile, frames, ticks) for profile in PROFILES), strict=True))
    pictures = {profile: _picture(result) for profile, result in results.items()}
    checks = {
        "deterministic": _deterministic(rom, pictures, frames, ticks),
        "draws what was registered": _as_registered(list(results.values()), registered),
        "depends on its quirk alone": _one_quirk(pictures, quirk),
        "interpreters disagree": _disputed(pictures),
    }
    return [Gate(name, gate, passed, detail) for gate, (passed, detail) in checks.items()]


def _deterministic(rom: bytes, pictures: dict[Profile, bytes | None], frames: int, ticks: int) -> tuple[bool, str]:
    # Between them, the named profiles have every reading of every quirk.
    named = NAMED_PROFILES.values()
    changes = {
        "the random seed": [Job(rom, profile, frames, ticks, seed) for profile in named for seed in range(_SEEDS)],
        "when the run stops": [Job(rom, profile, n, ticks) for profile in named for n in (frames + 1, 2 * frames)],
    }
    for cause, jobs in changes.items():
        for job, result in zip(jobs, run_batch(jobs), strict=True):
            if isinstance(job.profile, Profile) and _picture(result) != pictures[job.profile]:
                return False, f"the frame depends on {cause}"
    return True, f"the same frame with {_SEEDS} seeds, and in longer runs"


def _as_registered(results: Sequence[Result], registered: Sequence[Frames]) -> tuple[bool, str]:
    if fault := next((result.fault for result in results if result.fault), None):
        return False, str(fault)
    if not registered:
        return False, "no frame was registered"
    matches = np.array([[np.array_equal(result.frame, frame) for frame in registered] for result in results])
    if strays := int((~matches.any(axis=1)).sum()):
        return False, f"{strays} of {len(results)} profiles draw a frame that was not registered"
    if unseen := int((~matches.any(axis=0)).sum()):
        return False, f"no profile draws {unseen} of the registered frames"
    return True, f"all {len(results)} profiles draw a registered frame, and each one is drawn"


def _one_quirk(pictures: dict[Profile, bytes | None], quirk: str) -> tuple[bool, str]:
    felt = [
        other
        for other, readings in QUIRKS.items()
        if any(pictures[profile] != pictures[profile.changed(other, readings[0])] for profile in PROFILES)
    ]
    return felt == [quirk], f"over all {len(PROFILES)} profiles it depends on {', '.join(felt) or 'no quirk'}"


def _disputed(pictures: dict[Profile, bytes | None]) -> tuple[bool, str]:
    camps: dict[bytes, list[str]] = {}
    for name, profile in NAMED_PROFILES.items():
        if (picture := pictures[profile]) is not None:
            camps.setdefault(picture, []).append(name)
    sides = " against ".join(", ".join(camp) for camp in camps.values())
    return len(camps) > 1, f"{counted(len(camps), 'frame')} among the named profiles: {sides or 'all of them fault'}"
