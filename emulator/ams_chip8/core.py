"""The interpreter loop. SUPER-CHIP's instructions are read as Octo reads them, under every profile.

The screen is two 64-bit words a row, highest bit leftmost; low resolution uses the first word of the first 32 rows.
Every address is masked to the 16 bits that I has and memory is that large, so no program can reach outside it.
Constants live in this file because numba's cache watches no other.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from ams_chip8.jit import compiled, inlined

ADDRESS = 0xFFFF
STACK_DEPTH = 16
BIG_FONT = 80
RUNNING, WAITING, EXITED, BAD_OPCODE, STACK_OVERFLOW, STACK_UNDERFLOW = range(6)

# One record holds it all, so the loop keeps a single pointer in a register.
# `index_after_load_store` is how far I falls short of X + 1, or 2 if it does not move.
_NUMBERS = "pc index delay sound depth hires status held key_register executed ticks index_after_load_store"
_SWITCHES = "shift_uses_vx jump_uses_vx logic_resets_vf clip display_wait"
STATE = np.dtype(
    [
        *((name, np.int64) for name in _NUMBERS.split()),
        *((name, np.bool_) for name in _SWITCHES.split()),
        ("random", np.uint64),
        ("v", np.uint8, 16),
        ("flags", np.uint8, 16),
        ("stack", np.int64, STACK_DEPTH),
        ("screen", np.uint64, 128),
        ("memory", np.uint8, ADDRESS + 1),
    ],
    align=True,
)
State = Any
# numba widens bytes to unsigned integers, and mixes those with signed ones as floats.
signed = cast(Callable[[Any], int], np.int64)


@inlined
def _draw(m: State, x: int, y: int, rows: int) -> None:
    """XOR a sprite onto the screen, and set VF if that puts out any pixel."""
    hires = m.hires & 1
    last_row = (32 << hires) - 1
    top, word, shift = y & last_row, (x >> 6) & hires, x & 63
    next_word = (word + 1) & hires
    spills = uint64(0) if m.clip and word == hires else ~uint64(0)
    height = rows or 16
    if m.clip:
        height = min(height, last_row + 1 - top)
    erased = uint64(0)
    for row in range(height):
        if rows:
            bits = uint64(m.memory[(m.index + row) & ADDRESS]) << uint64(56)
        else:
            left, right = m.memory[(m.index + 2 * row) & ADDRESS], m.memory[(m.index + 2 * row + 1) & ADDRESS]
            bits = uint64(left) << uint64(56) | uint64(right) << uint64(48)
        line = 2 * ((top + row) & last_row & 63)
        body, spill = bits >> uint64(shift), bits << uint64(1) << uint64(63 - shift) & spills
        erased |= m.screen[line + word] & body | m.screen[line + next_word] & spill
        m.screen[line + word] ^= body
        m.screen[line + next_word] ^= spill
    m.v[15] = erased != 0


@inlined
def _clear(m: State) -> None:
    for at in range(128):
        m.screen[at] = 0


@inlined
def _system(m: State, opcode: int) -> int:
    """The 0NNN instructions, except return."""
    screen, four, sixty = m.screen, uint64(4), uint64(60)
    if opcode == 0x00E0:
        _clear(m)
    elif opcode & 0xFFF0 == 0x00C0:
        step = 2 * (opcode & 15)
        for at in range(127 if m.hires else 63, -1, -1):
            screen[at] = screen[at - step] if at >= step else uint64(0)
    elif opcode == 0x00FB:
        for at in range(0, 128, 2):
            if m.hires:
                screen[at + 1] = screen[at + 1] >> four | screen[at] << sixty
            screen[at] >>= four
    elif opcode == 0x00FC:
        for at in range(0, 128, 2):
            screen[at] = screen[at] << four | screen[at + 1] >> sixty
            screen[at + 1] <<= four
    elif opcode == 0x00FD:
        return EXITED
    elif opcode & 0xFFFE == 0x00FE:
        m.hires = opcode & 1
        _clear(m)
    else:
        return BAD_OPCODE
    return RUNNING


@inlined
def _arithmetic(m: State, x: int, y: int, operation: int) -> int:
    """8XYN. The flag is written last, so it wins when X is F."""
    v = m.v
    a, b = signed(v[x]), signed(v[y])
    if operation == 0:
        v[x] = b
    elif operation == 1 or operation == 2 or operation == 3:
        v[x] = a | b if operation == 1 else a & b if operation == 2 else a ^ b
        if m.logic_resets_vf:
            v[15] = 0
    elif operation == 4:
        v[x], v[15] = (a + b) & 255, a + b > 255
    elif operation == 5:
        v[x], v[15] = (a - b) & 255, a >= b
    elif operation == 7:
        v[x], v[15] = (b - a) & 255, b >= a
    elif operation == 6:
        source = a if m.shift_uses_vx else b
        v[x], v[15] = source >> 1, source & 1
    elif operation == 14:
        source = a if m.shift_uses_vx else b
        v[x], v[15] = (source << 1) & 255, source >> 7
    else:
        return BAD_OPCODE
    return RUNNING


@inlined
def _random_byte(m: State) -> int:
    """The top byte of SplitMix64, in which neighbouring seeds give unrelated streams."""
    m.random += uint64(0x9E3779B97F4A7C15)
    mixed = (m.random ^ m.random >> uint64(30)) * uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> uint64(27)) * uint64(0x94D049BB133111EB)
    return signed(mixed >> uint64(56))


@inlined
def _miscellaneous(m: State, x: int, operation: int) -> int:
    """FXNN."""
    v, memory = m.v, m.memory
    if operation == 0x07:
        v[x] = m.delay
    elif operation == 0x0A:
        m.key_register = x
        return WAITING
    elif operation == 0x15:
        m.delay = v[x]
    elif operation == 0x18:
        m.sound = v[x]
    elif operation == 0x1E:
        m.index = (m.index + v[x]) & ADDRESS
    elif operation == 0x29:
        m.index = 5 * (v[x] & 15)
    elif operation == 0x30:
        m.index = BIG_FONT + 10 * (v[x] & 15)
    elif operation == 0x33:
        memory[m.index & ADDRESS] = v[x] // 100
        memory[(m.index + 1) & ADDRESS] = v[x] // 10 % 10
        memory[(m.index + 2) & ADDRESS] = v[x] % 10
    elif operation == 0x55 or operation == 0x65:
        for at in range(x + 1):
            if operation == 0x55:
                memory[(m.index + at) & ADDRESS] = v[at]
            else:
                v[at] = memory[(m.index + at) & ADDRESS]
        if m.index_after_load_store < 2:
            m.index = (m.index + x + 1 - m.index_after_load_store) & ADDRESS
    elif operation == 0x75:
        for at in range(x + 1):
            m.flags[at] = v[at]
    elif operation == 0x85:
        for at in range(x + 1):
            v[at] = m.flags[at]
    else:
        return BAD_OPCODE
    return RUNNING


@inlined
def _skip(m: State, pc: int) -> int:
    # The store keeps a skip a branch, which the processor predicts. A conditional move would stall the next fetch.
    m.pc = pc + 2
    return pc + 2


@inlined
def _run_frame(m: State) -> None:
    v, pc, left, status = m.v, m.pc, m.ticks, RUNNING
    while left and status == RUNNING:
        left -= 1
        high, byte = signed(m.memory[pc & ADDRESS]), signed(m.memory[(pc + 1) & ADDRESS])
        pc += 2
        group, x = high >> 4, high & 15
        if 0x10 <= high < 0x20:  # As a range, the commonest instruction is tested before the jump table.
            pc = (high << 8 | byte) - 0x1000
        elif group == 0x0:
            if high or byte != 0xEE:
                status = _system(m, high << 8 | byte)
            elif m.depth:
                m.depth -= 1
                pc = m.stack[m.depth]
            else:
                status = STACK_UNDERFLOW
        elif group == 0x2:
            if m.depth < STACK_DEPTH:
                m.stack[m.depth] = pc
                m.depth += 1
                pc = x << 8 | byte
            else:
                status = STACK_OVERFLOW
        elif group == 0x3:
            if v[x] == byte:
                pc = _skip(m, pc)
        elif group == 0x4:
            if v[x] != byte:
                pc = _skip(m, pc)
        elif group == 0x5 or group == 0x9:
            if byte & 15:
                status = BAD_OPCODE
            elif (v[x] == v[byte >> 4]) == (group == 0x5):
                pc = _skip(m, pc)
        elif group == 0x6:
            v[x] = byte
        elif group == 0x7:
            v[x] = (v[x] + byte) & 255
        elif group == 0x8:
            status = _arithmetic(m, x, byte >> 4, byte & 15)
        elif group == 0xA:
            m.index = x << 8 | byte
        elif group == 0xB:
            pc = (x << 8 | byte) + v[x if m.jump_uses_vx else 0]
        elif group == 0xC:
            v[x] = _random_byte(m) & byte
        elif group == 0xD:
            _draw(m, signed(v[x]), signed(v[byte >> 4]), byte & 15)
            if m.display_wait:
                break
        elif group == 0xE:
            if byte != 0x9E and byte != 0xA1:
                status = BAD_OPCODE
            elif (m.held >> (v[x] & 15) & 1 == 1) == (byte == 0x9E):
                pc = _skip(m, pc)
        else:
            status = _miscellaneous(m, x, byte)
    m.pc, m.status = pc & ADDRESS, status
    m.executed += m.ticks - left


@compiled
def advance(states: NDArray[np.void], frames: int) -> None:
    """Run the one machine in `states` for some frames, with the same keys held."""
    m: State = states[0]
    for _ in range(frames):
        if m.status == RUNNING:
            _run_frame(m)
        if m.status >= EXITED:
            break
        m.delay, m.sound = max(m.delay - 1, 0), max(m.sound - 1, 0)
