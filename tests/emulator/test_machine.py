import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ams_chip8
from ams.execution import sandbox
from ams_chip8 import PROFILES, Job, Profile, assemble, errors, find_profile, run, run_batch
from ams_chip8.machine import MAX_FRAMES, MAX_TICKS, Machine
from ams_chip8.rom import MAX_ROM_BYTES
from tests.emulator.plain_interpreter import Interpreter
from tests.needs import need_sandbox

IDLE = bytes.fromhex("1200")


def program(text):
    return assemble(text.replace("/", "\n") + "\nend: jp end")


def lit(frame):
    return set(map(tuple, np.argwhere(frame).tolist()))


def test_random_programs_end_as_they_do_on_a_second_interpreter():
    draw = random.Random(0)
    forms = [0x3000, 0x4000, 0x6000, 0x6000, 0x7000], [0x5000, 0x9000, *range(0x8000, 0x8008), 0x800E, 0xD003, 0xD00F]
    for profile in PROFILES * 3:
        words = []
        for _ in range(60):
            x = draw.randrange(16) << 8
            words += [
                draw.choice(forms[0]) | x | draw.randrange(256),
                draw.choice(forms[1]) | x | draw.randrange(16) << 4,
            ]
            if draw.random() < 0.3:
                words += [0xA800, 0xA800, draw.choice([0xF01E, 0xF033, 0xF055, 0xF065]) | x]
        words = [0xA200, *words, 0x6000]
        rom = b"".join(word.to_bytes(2) for word in [*words, 0x1200 + 2 * len(words)])
        machine, plain = Machine(rom, profile).advance(200), Interpreter(rom, profile)
        assert lit(machine.frame) == plain.run(200, 15)
        assert (list(machine.registers.v), machine.registers.i) == (plain.v, plain.i)


@pytest.mark.parametrize(
    ("rom", "error", "message"),
    [
        ("6000 FFFF", errors.BadOpcodeError, "bad opcode: FFFF at 0x202"),
        ("6000", errors.BadOpcodeError, "0000 at 0x202"),
        *((word, errors.BadOpcodeError, word) for word in ("0123", "00D1", "5121", "9121", "8128", "E100", "F000")),
        ("2200", errors.StackOverflowError, "16 deep"),
        ("00EE", errors.StackUnderflowError, "00EE at 0x200"),
        ("", errors.RomSizeError, "empty"),
        ("12" * (MAX_ROM_BYTES + 1), errors.RomSizeError, "3,584"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_faults_have_names(rom, error, message):
    with pytest.raises(error, match=message):
        run(bytes.fromhex(rom), ticks=30)


def test_the_largest_rom_and_the_deepest_stack_run():
    assert Machine(IDLE.ljust(MAX_ROM_BYTES)).advance(1).registers.state == "running"
    assert Machine(program("again: add v0, 1 / se v0, 17 / call again")).advance(9).registers.v[0] == 17


@pytest.mark.parametrize(
    "settings",
    [
        {"ticks": 0}, {"ticks": MAX_TICKS + 1}, {"frames": -1}, {"frames": MAX_FRAMES + 1}, {"frames": 1.5},
        {"seed": -1}, {"keys": {0: [16]}}, {"poke": {0x1000: 1}}, {"poke": {0: 256}}, {"profile": "vic"},
        {"profile": "vip,wrap=true"}, {"profile": "vip,clip=maybe"},
    ],
    ids=str,
)  # fmt: skip
def test_impossible_settings_are_refused(settings):
    with pytest.raises(errors.SettingError):
        run(IDLE, **settings)


def test_every_profile_has_a_name_that_finds_it():
    assert [find_profile(str(profile)) for profile in PROFILES] == list(PROFILES)
    with pytest.raises(errors.SettingError):
        Profile(index_after_load_store="sideways")


def test_timers_drop_once_a_frame_and_the_display_wait_ends_one():
    rom = program("ld v0, 5 / ld dt, v0 / add v0, 2 / ld st, v0 / drw v0, v0, 1")
    waiting, hurrying = (Machine(rom, profile).advance(2).registers for profile in ("vip", "octo"))
    assert (waiting.delay, waiting.sound, waiting.instructions, hurrying.instructions) == (3, 5, 20, 30)


def test_a_key_is_seen_while_held_and_taken_when_let_go():
    machine = Machine(program("ld v1, 10 / poll: skp v1 / jp poll / ld v2, k"), keys={3: [10, 2], 6: [2], 9: []})
    states = [machine.advance().registers.state for _ in range(8)]
    assert states == ["running"] * 3 + ["waiting_for_key"] * 3 + ["running"] * 2
    assert machine.registers.v[2] == 10


def test_randomness_follows_the_seed():
    rom = program("/".join(f"rnd v{x:x}, 255" for x in range(16)))
    drawn = [Machine(rom, seed=seed).advance(2).registers.v for seed in (*range(200), 0)]
    assert drawn[0] == drawn[-1]
    assert len(set(drawn)) == 200
    assert len(set(b"".join(drawn))) == 256


@pytest.mark.parametrize(
    ("text", "pixels"),
    [
        ("high / ld v0, 62 / drw v0, v1, 1 / scr / scd 2", {(2, x) for x in range(66, 70)}),
        ("high / ld v0, 66 / drw v0, v1, 1 / scl", {(0, x) for x in range(62, 66)}),
        ("high / ld v0, 126 / drw v0, v1, 1", {(0, 126), (0, 127), (0, 0), (0, 1)}),
        ("ld v0, 58 / drw v0, v1, 1 / scr / scl", {(0, 58), (0, 59)}),
        ("ld v1, 31 / drw v0, v1, 1 / scd 1", set()),
        ("drw v0, v0, 1 / low", set()),
        ("ld v1, 1 / ld hf, v1 / drw v0, v0, 1 / exit / cls", {(0, 3), (0, 4)}),
    ],
)
def test_super_chip(text, pixels):
    assert lit(run(program(text), "octo")) == pixels


def test_a_fault_in_a_batch_ends_only_its_own_run():
    for frames in (1, 20_000):
        fine, faulty = run_batch([Job(IDLE, frames=frames), Job(b"\x00\xee", frames=frames)])
        assert (fine.fault, fine.registers.instructions) == (None, 15 * frames)
        assert isinstance(faulty.fault, errors.StackUnderflowError)


def python(code, **environment):
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_no_program_reaches_outside_an_array(tmp_path):
    code = """
import random
from ams_chip8 import *
draw = random.Random(0)
tails = [0xF01E, 0xF033, 0xF055, 0xF065, 0xF075, 0xF085, 0xF029, 0xF030, 0xE09E]
def word():
    x = draw.randrange(16) << 8
    return draw.choice([draw.choice(tails) | x, draw.choice([0x6000, 0xA000, 0xC000, 0xD000]) | draw.randrange(4096),
        draw.choice([0xFB, 0xFC, 0xFE, 0xFF, 0xCF, 0x2200]), 0xD000 | draw.randrange(4096)]).to_bytes(2)
roms = [b"".join(word() for _ in range(9)) + b"\\x12\\x00" * 2 for _ in range(1500)]
roms += [draw.randbytes(64) for _ in range(500)]
top = "A000 60FF F01E 7101 3100 1204 F01E"  # I = 0xFFFF
roms += [bytes.fromhex(top + tail + "00FD") for tail in ("FF55", "FF65", "D000", "D00F", "F033")] * 96
results = run_batch(Job(rom, PROFILES[at % 96], 100, 100) for at, rom in enumerate(roms))
print(len({result.registers.state for result in results}), max(result.registers.i for result in results))
"""
    states, highest = map(int, python(code, NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(tmp_path)))
    assert states >= 3
    assert highest == 0xFFFF


CACHE_HITS = (
    "import ams_chip8.core as c, ams_chip8; ams_chip8.run(b'\\x12\\x00'); print(len(c.advance.stats.cache_hits))"
)


def test_a_second_process_does_not_compile_again():
    run(IDLE)
    assert python(CACHE_HITS) == ["1"]


def test_it_runs_with_nowhere_to_keep_a_cache(tmp_path):
    package = shutil.copytree(
        Path(ams_chip8.__file__).parent, tmp_path / "ams_chip8", ignore=lambda *_: ["__pycache__"]
    )
    (package / "__pycache__").touch()
    nowhere = str(package / "__pycache__")
    assert python(CACHE_HITS, PYTHONPATH=str(tmp_path), HOME=nowhere, XDG_CACHE_HOME=nowhere, NUMBA_CACHE_DIR="") == [
        "0"
    ]


def test_the_sandbox_uses_the_cache_that_it_cannot_write():
    need_sandbox()
    python(CACHE_HITS, NUMBA_CACHE_DIR="")
    execution = sandbox.execute(sandbox.Launch(["python", "-c", CACHE_HITS], "/tmp", timeout=120))
    assert execution.stdout == b"1\n", execution.stderr


@pytest.mark.parametrize(("test", "skips"), [("skp", True), ("sknp", False)])
def test_a_key_test_reads_the_low_four_bits(test, skips):
    machine = Machine(program(f"ld v1, 0x1A / {test} v1 / ld v2, k"), keys={0: [10]})
    assert (machine.advance().registers.state != "waiting_for_key") == skips
