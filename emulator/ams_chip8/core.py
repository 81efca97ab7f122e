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

Bytes = NDArray[np.uint8]
Words = NDArray[np.uint64]
Integers = NDArray[np.int64]
# numba widens bytes to unsigned integers, and mixes those with signed ones as floats.
signed = cast(Callable[[Any], int], np.int64)

ADDRESS = 0xFFFF
STACK_DEPTH = 16
BIG_FONT = 80

# Places in `cpu`. The stack follows the last of them.
PC, INDEX, DELAY, SOUND, DEPTH, HIRES, STATUS, HELD, KEY_REGISTER, RANDOM, EXECUTED, STACK = range(12)
CPU_SIZE = STACK + STACK_DEPTH
RUNNING, WAITING, EXITED, BAD_OPCODE, STACK_OVERFLOW, STACK_UNDERFLOW = range(6)
# `v` holds V0 to VF, then SUPER-CHIP's flag registers.
FLAGS = 16


@inlined
def _draw(memory: Bytes, screen: Words, index: int, x: int, y: int, rows: int, hires: int, clip: bool) -> bool:
    """XOR a sprite onto the screen, and say whether it put out any pixel."""
    last_row = (32 << hires) - 1
    top, word, shift = y & last_row, (x >> 6) & hires, x & 63
    next_word = (word + 1) & hires
    spills = uint64(0) if clip and word == hires else ~uint64(0)
    height = rows or 16
    if clip:
        height = min(height, last_row + 1 - top)
    erased = uint64(0)
    for row in range(height):
        if rows:
            bits = uint64(memory[(index + row) & ADDRESS]) << uint64(56)
        else:
            left, right = memory[(index + 2 * row) & ADDRESS], memory[(index + 2 * row + 1) & ADDRESS]
            bits = uint64(left) << uint64(56) | uint64(right) << uint64(48)
        line = 2 * ((top + row) & last_row & 63)
        body, spill = bits >> uint64(shift), bits << uint64(1) << uint64(63 - shift) & spills
        erased |= screen[line + word] & body | screen[line + next_word] & spill
        screen[line + word] ^= body
        screen[line + next_word] ^= spill
    return bool(erased)


@inlined
def _clear(screen: Words) -> None:
    for at in range(128):
        screen[at] = 0


@inlined
def _system(opcode: int, screen: Words, cpu: Integers) -> int:
    """The 0NNN instructions, except return."""
    hires, four, sixty = cpu[HIRES], uint64(4), uint64(60)
    if opcode == 0x00E0:
        _clear(screen)
    elif opcode & 0xFFF0 == 0x00C0:
        step = 2 * (opcode & 15)
        for at in range((64 << hires) - 1, -1, -1):
            screen[at] = screen[at - step] if at >= step else uint64(0)
    elif opcode == 0x00FB:
        for at in range(0, 128, 2):
            if hires:
                screen[at + 1] = screen[at + 1] >> four | screen[at] << sixty
            screen[at] >>= four
    elif opcode == 0x00FC:
        for at in range(0, 128, 2):
            screen[at] = screen[at] << four | screen[at + 1] >> sixty
            screen[at + 1] <<= four
    elif opcode == 0x00FD:
        return EXITED
    elif opcode & 0xFFFE == 0x00FE:
        cpu[HIRES] = opcode & 1
        _clear(screen)
    else:
        return BAD_OPCODE
    return RUNNING


@inlined
def _arithmetic(v: Bytes, x: int, y: int, operation: int, shift_uses_vx: bool, logic_resets_vf: bool) -> int:
    """8XYN. The flag is written last, so it wins when X is F."""
    a, b = signed(v[x]), signed(v[y])
    if operation == 0:
        v[x] = b
    elif operation <= 3:
        v[x] = a | b if operation == 1 else a & b if operation == 2 else a ^ b
        if logic_resets_vf:
            v[15] = 0
    elif operation == 4:
        v[x], v[15] = (a + b) & 255, a + b > 255
    elif operation == 5:
        v[x], v[15] = (a - b) & 255, a >= b
    elif operation == 7:
        v[x], v[15] = (b - a) & 255, b >= a
    elif operation == 6:
        source = a if shift_uses_vx else b
        v[x], v[15] = source >> 1, source & 1
    elif operation == 14:
        source = a if shift_uses_vx else b
        v[x], v[15] = (source << 1) & 255, source >> 7
    else:
        return BAD_OPCODE
    return RUNNING


@inlined
def _random_byte(cpu: Integers) -> int:
    """The top byte of SplitMix64, in which neighbouring seeds give unrelated streams."""
    mixed = uint64(cpu[RANDOM]) + uint64(0x9E3779B97F4A7C15)
    cpu[RANDOM] = signed(mixed)
    mixed = (mixed ^ mixed >> uint64(30)) * uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> uint64(27)) * uint64(0x94D049BB133111EB)
    return signed(mixed >> uint64(56))


@compiled
def advance(
    memory: Bytes,
    v: Bytes,
    screen: Words,
    cpu: Integers,
    frames: int,
    ticks: int,
    shift_uses_vx: bool,
    index_rule: int,
    jump_uses_vx: bool,
    logic_resets_vf: bool,
    clip: bool,
    display_wait: bool,
) -> None:
    """Run frames of up to `ticks` instructions with the same keys held. `index_rule` is 0: I += X + 1; 1: X; 2: 0."""
    pc, index, status, held, executed = cpu[PC], cpu[INDEX], cpu[STATUS], cpu[HELD], 0
    for _ in range(frames):
        left = ticks
        while left and status == RUNNING:
            left -= 1
            high, byte = signed(memory[pc & ADDRESS]), signed(memory[(pc + 1) & ADDRESS])
            pc += 2
            group, x, y = high >> 4, high & 15, byte >> 4
            if group == 0x0:
                if high or byte != 0xEE:
                    status = _system(high << 8 | byte, screen, cpu)
                elif cpu[DEPTH]:
                    cpu[DEPTH] -= 1
                    pc = cpu[STACK + (cpu[DEPTH] & 15)]
                else:
                    status = STACK_UNDERFLOW
            elif group == 0x1:
                pc = x << 8 | byte
            elif group == 0x2:
                if cpu[DEPTH] < STACK_DEPTH:
                    cpu[STACK + (cpu[DEPTH] & 15)] = pc
                    cpu[DEPTH] += 1
                    pc = x << 8 | byte
                else:
                    status = STACK_OVERFLOW
            elif group == 0x3:
                if v[x] == byte:
                    pc += 2
            elif group == 0x4:
                if v[x] != byte:
                    pc += 2
            elif group == 0x5 or group == 0x9:
                if byte & 15:
                    status = BAD_OPCODE
                elif (v[x] == v[y]) == (group == 0x5):
                    pc += 2
            elif group == 0x6:
                v[x] = byte
            elif group == 0x7:
                v[x] = (v[x] + byte) & 255
            elif group == 0x8:
                status = _arithmetic(v, x, y, byte & 15, shift_uses_vx, logic_resets_vf)
            elif group == 0xA:
                index = x << 8 | byte
            elif group == 0xB:
                pc = (x << 8 | byte) + v[x if jump_uses_vx else 0]
            elif group == 0xC:
                v[x] = _random_byte(cpu) & byte
            elif group == 0xD:
                v[15] = _draw(memory, screen, index, signed(v[x]), signed(v[y]), byte & 15, cpu[HIRES] & 1, clip)
                if display_wait:
                    break
            elif group == 0xE:
                if byte != 0x9E and byte != 0xA1:
                    status = BAD_OPCODE
                elif (v[x] < 16 and held >> (v[x] & 15) & 1 == 1) == (byte == 0x9E):
                    pc += 2
            elif byte == 0x07:
                v[x] = cpu[DELAY]
            elif byte == 0x0A:
                status, cpu[KEY_REGISTER] = WAITING, x
            elif byte == 0x15:
                cpu[DELAY] = v[x]
            elif byte == 0x18:
                cpu[SOUND] = v[x]
            elif byte == 0x1E:
                index = (index + v[x]) & ADDRESS
            elif byte == 0x29:
                index = 5 * (v[x] & 15)
            elif byte == 0x30:
                index = BIG_FONT + 10 * (v[x] & 15)
            elif byte == 0x33:
                memory[index & ADDRESS] = v[x] // 100
                memory[(index + 1) & ADDRESS] = v[x] // 10 % 10
                memory[(index + 2) & ADDRESS] = v[x] % 10
            elif byte == 0x55 or byte == 0x65:
                for at in range(x + 1):
                    if byte == 0x55:
                        memory[(index + at) & ADDRESS] = v[at]
                    else:
                        v[at] = memory[(index + at) & ADDRESS]
                if index_rule < 2:
                    index = (index + x + 1 - index_rule) & ADDRESS
            elif byte == 0x75:
                for at in range(x + 1):
                    v[FLAGS + at] = v[at]
            elif byte == 0x85:
                for at in range(x + 1):
                    v[at] = v[FLAGS + at]
            else:
                status = BAD_OPCODE
        executed += ticks - left
        if status >= EXITED:
            break
        cpu[DELAY], cpu[SOUND] = max(cpu[DELAY] - 1, 0), max(cpu[SOUND] - 1, 0)
    cpu[PC], cpu[INDEX], cpu[STATUS] = pc & ADDRESS, index, status
    cpu[EXECUTED] += executed
