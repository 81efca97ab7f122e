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
        self._states = np.zeros(1, core.STATE)
        self._state = state = self._states[0]
        state["pc"], state["ticks"], state["random"] = START, self.ticks, _within("the seed", seed, 0, 2**64 - 1)
        for quirk, readings in QUIRKS.items():
            reading = getattr(self.profile, quirk)
            state[quirk] = readings.index(reading) if isinstance(reading, str) else reading
        memory = state["memory"].data
        for address, data in ((0, fonts.SMALL), (core.BIG_FONT, fonts.BIG), (START, read_rom(rom))):
            memory[address : address + len(data)] = data
        for address, byte in (poke or {}).items():
            memory[_within("an address", address, 0, MEMORY_BYTES - 1)] = _within("a byte", byte, 0, 255)
        script = [(_within("a key's frame", at, 0, MAX_FRAMES), tuple(held)) for at, held in (keys or {}).items()]
        self._script = sorted(script, reverse=True)

    def hold(self, keys: Iterable[int]) -> None:
        """Hold these keys and no others. As on the VIP, FX0A takes a key when it is let go."""
        held = sum({1 << _within("a key", key, 0, 15) for key in keys})
        released = int(self._state["held"]) & ~held
        if released and self._state["status"] == core.WAITING:
            self._state["v"][self._state["key_register"]] = (released & -released).bit_length() - 1
            self._state["status"] = core.RUNNING
        self._state["held"] = held

    def advance(self, frames: int = 1) -> "Machine":
        """Run that many more frames. After a FaultError the screen and registers can still be read."""
        end = self.frames + _within("frames", frames, 0, MAX_FRAMES)
        while self.frames < end:
            if self._script and self._script[-1][0] == self.frames:
                self.hold(self._script.pop()[1])
            stop = min(end, self._script[-1][0] if self._script else end, self.frames + _SLICE // self.ticks)
            core.advance(self._states, stop - self.frames)
            self.frames = stop
            if fault := self.fault:
                raise fault
        return self

    @property
    def fault(self) -> FaultError | None:
        if (status := int(self._state["status"])) not in _FAULTS:
            return None
        error, name, cause = _FAULTS[status]
        address = (int(self._state["pc"]) - 2) & core.ADDRESS
        opcode = self._state["memory"].take([address, address + 1], mode="wrap").tobytes().hex().upper()
        return error(f"{name}: {opcode} at 0x{address:03X}: {cause}")

    @property
    def frame(self) -> NDArray[np.bool_]:
        """The screen: 32 rows of 64, or 64 rows of 128 in high resolution."""
        scale = int(self._state["hires"]) + 1
        words = self._state["screen"].reshape(64, 2)[: 32 * scale, :scale].astype(">u8")
        return np.unpackbits(words.view(np.uint8), axis=1).view(np.bool_)

    @property
    def registers(self) -> Registers:
        status, executed, pc, index, delay, sound = (
            int(self._state[name]) for name in ("status", "executed", "pc", "index", "delay", "sound")
        )
        return Registers(_STATES[status], executed, pc, index, self._state["v"].tobytes(), delay, sound)
