"""A CHIP-8 and SUPER-CHIP emulator. Importing it loads neither numba nor NumPy; `ams_chip8.machine` loads both."""

from ams_chip8.assembler import assemble
from ams_chip8.errors import (
    AssemblyError,
    BadOpcodeError,
    Chip8Error,
    FaultError,
    RomSizeError,
    SettingError,
    StackOverflowError,
    StackUnderflowError,
)
from ams_chip8.profiles import NAMED_PROFILES, PROFILES, QUIRKS, Profile, find_profile
from ams_chip8.runs import Job, Result, run, run_batch

__all__ = [
    "NAMED_PROFILES",
    "PROFILES",
    "QUIRKS",
    "AssemblyError",
    "BadOpcodeError",
    "Chip8Error",
    "FaultError",
    "Job",
    "Profile",
    "Result",
    "RomSizeError",
    "SettingError",
    "StackOverflowError",
    "StackUnderflowError",
    "assemble",
    "find_profile",
    "run",
    "run_batch",
]
