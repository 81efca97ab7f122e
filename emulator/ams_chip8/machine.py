"""One machine: load a ROM, hold keys, advance by frames, read the screen and the registers."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ams_chip8 import core, fonts
from ams_chip8.errors import BadOpcodeError, FaultError, SettingError, StackOverflowError, StackUnderflowError
from ams_chip8.profiles import QUIRKS, Profile, find_profile
from ams_chip8.rom import MEMORY_BYTES, START, Rom, read_rom

MAX_TICKS = 1_000_000
MAX_FRAMES = 100_000_000
# Compiled code does not see Ctrl-C, so it gets this many instructions at a time.
_SLICE = 1 << 26

_STATES = ("running", "waiting_for_key", "exited", "bad_opcode", "stack_overflow", "stack_underflow")
_FAULTS = {
    core.BAD_OPCODE: (BadOpcodeError, "bad opcode", "it is not a CHIP-8 or SUPER-CHIP instruction"),
    core.STACK_OVERFLOW: (StackOverflowError, "stack overflow", f"calls are already {core.STACK_DEPTH} deep"),
    core.STACK_UNDERFLOW: (StackUnderflowError, "stack underflow", "there is no call to return from"),
}


class Registers(NamedTuple):
    state: str
    instructions: int
    pc: int
    i: int
    v: bytes
    delay: int
    sound: int


def _within(name: str, value: int, least: int, most: int) -> int:
    if not isinstance(value, int | Integral) or not least <= value <= most:
        raise SettingError(f"{name} is {value!r}, and must be a whole number from {least} to {most:,}")
    return int(value)


class Machine:
    """`keys` maps a frame, counted from 0, to the keys held from then on. `poke` maps addresses to bytes."""

    def __init__(
        self,
        rom: Rom,
        profile: Profile | str = "vip",
        *,
        ticks: int = 15,
        seed: int = 0,
        keys: Mapping[int, Iterable[int]] | None = None,
        poke: Mapping[int, int] | None = None,
    ) -> None:
        self.profile = find_profile(profile)
        self.ticks = _within("ticks", ticks, 1, MAX_TICKS)
        self.frames = 0
        self._memory = np.zeros(core.ADDRESS + 1, np.uint8)
        for address, data in ((0, fonts.SMALL), (core.BIG_FONT, fonts.BIG), (START, read_rom(rom))):
            self._memory.data[address : address + len(data)] = data
        for address, byte in (poke or {}).items():
            self._memory[_within("an address", address, 0, MEMORY_BYTES - 1)] = _within("a byte", byte, 0, 255)
        self._v = np.zeros(2 * core.FLAGS, np.uint8)
        self._screen = np.zeros(128, np.uint64)
        self._cpu = np.zeros(core.CPU_SIZE, np.int64)
        self._cpu[core.PC], self._cpu[core.RANDOM] = START, _within("the seed", seed, 0, 2**63 - 1)
        script = [(_within("a key's frame", at, 0, MAX_FRAMES), tuple(held)) for at, held in (keys or {}).items()]
        self._script = sorted(script, reverse=True)

    def hold(self, keys: Iterable[int]) -> None:
        """Hold these keys and no others. As on the VIP, FX0A takes a key when it is let go."""
        held = sum({1 << _within("a key", key, 0, 15) for key in keys})
        released = int(self._cpu[core.HELD]) & ~held
        if released and self._cpu[core.STATUS] == core.WAITING:
            self._v[self._cpu[core.KEY_REGISTER]] = (released & -released).bit_length() - 1
            self._cpu[core.STATUS] = core.RUNNING
        self._cpu[core.HELD] = held

    def advance(self, frames: int = 1) -> "Machine":
        """Run that many more frames. After a FaultError the screen and registers can still be read."""
        end = self.frames + _within("frames", frames, 0, MAX_FRAMES)
        profile = self.profile
        quirks = (
            bool(profile.shift_uses_vx),
            QUIRKS["index_after_load_store"].index(profile.index_after_load_store),
            bool(profile.jump_uses_vx),
            bool(profile.logic_resets_vf),
            bool(profile.clip),
            bool(profile.display_wait),
        )
        while self.frames < end:
            if self._script and self._script[-1][0] == self.frames:
                self.hold(self._script.pop()[1])
            stop = min(end, self._script[-1][0] if self._script else end, self.frames + _SLICE // self.ticks)
            core.advance(self._memory, self._v, self._screen, self._cpu, stop - self.frames, self.ticks, *quirks)
            self.frames = stop
            if fault := self.fault:
                raise fault
        return self

    @property
    def fault(self) -> FaultError | None:
        if (status := int(self._cpu[core.STATUS])) not in _FAULTS:
            return None
        error, name, cause = _FAULTS[status]
        address = (int(self._cpu[core.PC]) - 2) & core.ADDRESS
        opcode = self._memory.take([address, address + 1], mode="wrap").tobytes().hex().upper()
        return error(f"{name}: {opcode} at 0x{address:03X}: {cause}")

    @property
    def frame(self) -> NDArray[np.bool_]:
        """The screen: 32 rows of 64, or 64 rows of 128 in high resolution."""
        scale = int(self._cpu[core.HIRES]) + 1
        words = self._screen.reshape(64, 2)[: 32 * scale, :scale].astype(">u8")
        return np.unpackbits(words.view(np.uint8), axis=1).view(np.bool_)

    @property
    def registers(self) -> Registers:
        cpu = self._cpu.tolist()
        return Registers(
            _STATES[cpu[core.STATUS]],
            cpu[core.EXECUTED],
            cpu[core.PC],
            cpu[core.INDEX],
            self._v[: core.FLAGS].tobytes(),
            cpu[core.DELAY],
            cpu[core.SOUND],
        )
