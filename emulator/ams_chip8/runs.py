"""Whole runs, singly and in batches. numba is first imported when one starts."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from ams_chip8.errors import FaultError
from ams_chip8.profiles import Profile
from ams_chip8.rom import Rom

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ams_chip8.machine import Machine, Registers

# Below this many instructions a run, threads cost more than they save.
_WORTH_A_THREAD = 100_000


class Job(NamedTuple):
    """The arguments of one `run`."""

    rom: Rom
    profile: Profile | str = "vip"
    frames: int = 60
    ticks: int = 15
    seed: int = 0
    keys: Mapping[int, Iterable[int]] | None = None
    poke: Mapping[int, int] | None = None

    def start(self) -> "Machine":
        from ams_chip8.machine import Machine

        return Machine(self.rom, self.profile, ticks=self.ticks, seed=self.seed, keys=self.keys, poke=self.poke)


class Result(NamedTuple):
    frame: "NDArray[np.bool_]"
    registers: "Registers"
    fault: FaultError | None


def run(
    rom: Rom,
    profile: Profile | str = "vip",
    frames: int = 60,
    ticks: int = 15,
    *,
    seed: int = 0,
    keys: Mapping[int, Iterable[int]] | None = None,
    poke: Mapping[int, int] | None = None,
) -> "NDArray[np.bool_]":
    """Run a ROM, given as bytes or a path, for `frames` frames of `ticks` instructions, and return the last frame."""
    return Job(rom, profile, frames, ticks, seed, keys, poke).start().advance(frames).frame


def run_batch(jobs: Iterable[Job]) -> list[Result]:
    """Run every job, long ones on all cores. A fault ends its own run only, and is in that run's result."""
    jobs = list(jobs)
    if sum(job.frames * job.ticks for job in jobs) <= _WORTH_A_THREAD * len(jobs):
        return list(map(_finish, jobs))
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return list(threads.map(_finish, jobs))


def _finish(job: Job) -> Result:
    machine = job.start()
    with suppress(FaultError):
        machine.advance(job.frames)
    return Result(machine.frame, machine.registers, machine.fault)
