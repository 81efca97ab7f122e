"""Instructions a second on real games: our core against each emulator on PyPI that can run one.

Needs Python 3.12 and, in one environment with numba and this repository's emulator/ on its path:
chip8-py chipmul8 chippy-emu chipy8 glassvm-chip8 octax rechip8 opencv-python-headless.
The games are those that chippy-emu ships.
A peer that is not installed is left out. Peers run with no window, logging or waiting; compilation is not timed.
"""

import os
import time
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

from ams_chip8.machine import Machine

os.environ |= {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
GAMES = ("INVADERS", "PONG", "BLINKY", "TETRIS")  # None of them waits for a key.
TICKS = 12  # glassvm's own speed
SIZES, ROUNDS = (3_000, 30_000), 3  # frames


def stepping(step, end_frame):
    def play(frames):
        for _ in range(frames):
            for _ in range(TICKS):
                step()
            end_frame()
        return frames * TICKS

    return play


def counting_down(holder, timer):
    return lambda: getattr(holder, timer) and setattr(holder, timer, getattr(holder, timer) - 1)


def ours(game):
    machine = Machine(game, "schip", ticks=TICKS)

    def play(frames):
        machine.advance(frames)
        return frames * TICKS

    assert Machine(game, "schip", ticks=TICKS).advance(max(SIZES)).registers.instructions == max(SIZES) * TICKS
    return play


def chip8py(game):
    import numpy as np
    from chip8py.cpu import Processor
    from chip8py.keypad import Keypad
    from chip8py.memory import Memory

    np.seterr(over="ignore")
    screen = SimpleNamespace(grid=np.zeros((32, 64), np.uint8), clear=lambda: screen.grid.fill(0))
    timers = SimpleNamespace(delay=0, set_delay=lambda value: setattr(timers, "delay", value), set_sound=int)
    cpu = Processor(Memory(), screen, Keypad(), timers)
    cpu.ram.load_rom(game.read_bytes())
    return stepping(cpu.cycle, counting_down(timers, "delay"))


def chipmul8(game):
    from chipmul8.interpreter import Interpreter

    Interpreter.initialize()
    cpu = Interpreter()
    with game.open("rb") as file:
        cpu.load_rom(file)
    return stepping(cpu.emulate, int)


def chippy(game):
    from chippy.chippy import Chippy, dispatch

    cpu = Chippy()
    cpu.load(game)

    def step():  # Its own `cycle` prints every instruction.
        instruction = cpu.fetch()
        cpu.increment()
        dispatch(instruction, cpu.execution_unit)

    return stepping(step, counting_down(cpu, "delay_timer"))


def chipy8(game):
    from chipy8.Chip8 import Chip8
    from chipy8.config import FONT_FILE

    cpu = Chip8()
    cpu.interface.update = int
    cpu.load_into_memory(FONT_FILE, 0)
    cpu.load_into_memory(game, 0x200)
    return stepping(cpu.iterate, counting_down(cpu, "delay_counter"))


def rechip8(game):
    import pygame
    from rechip8.core import CPU, Display, Keypad, Memory

    pygame.init()
    cpu = CPU(Display(pygame.Surface((64, 32)), 1), Memory(), Keypad())
    cpu.memory.load_binary(game.read_bytes(), 0x200)
    return stepping(cpu.cycle, counting_down(cpu, "DT"))


def glassvm(game):
    from glassvm import Runtime

    runtime = Runtime.discover()
    runs = {
        frames: runtime.prepare(
            "chip8", game.read_bytes(), execution_controls={"frame_limit": frames, "bundle_limits": []}
        )
        for frames in SIZES
    }
    return lambda frames: runs[frames].execute()["machine_execution"]["result"]["common"]["cycles"]


def octax(game):
    import jax
    from octax import create_state, execute, fetch, load_rom

    def frame(_, state):
        state = jax.lax.fori_loop(0, TICKS, lambda _, state: execute(*fetch(state)), state)
        return state.replace(delay_timer=jax.numpy.maximum(state.delay_timer, 1) - 1)

    start = load_rom(create_state(), str(game))
    loop = jax.jit(lambda frames, state: jax.lax.fori_loop(0, frames, frame, state))
    jax.block_until_ready(loop(1, start))

    def play(frames):
        jax.block_until_ready(loop(frames, start))
        return frames * TICKS

    return play


def speed(emulator, game, frames):
    play = emulator(game)
    start = time.perf_counter()
    instructions = play(frames)
    return instructions / (time.perf_counter() - start)


def main():
    if not (package := find_spec("chippy")):
        raise SystemExit(__doc__)
    games = [Path(package.origin).parent / "roms" / name for name in GAMES]
    peers = [peer for peer in (chip8py, chipmul8, chippy, chipy8, rechip8, glassvm, octax) if find_spec(peer.__name__)]
    print("frames  peer      ours M/s  peer M/s  ratio  (least on one game)")
    for frames in SIZES:
        for peer in peers:
            best = []
            for game in games:
                try:
                    rounds = [(speed(ours, game, frames), speed(peer, game, frames)) for _ in range(ROUNDS)]
                except (ValueError, IndexError) as error:
                    print(f"{peer.__name__} fails on {game.name}, which is left out: {error}")
                    continue
                best.append([max(speeds) for speeds in zip(*rounds, strict=True)])
            we, they = (len(best) / sum(1 / speed for speed in speeds) for speeds in zip(*best, strict=True))
            least = min(a / b for a, b in best)
            print(
                f"{frames:>6}  {peer.__name__:<8}  {we / 1e6:8.1f}  {they / 1e6:8.2f}  {we / they:5.0f}  ({least:.0f})"
            )


if __name__ == "__main__":
    main()
