import json

import numpy as np
import pytest
from PIL import Image

from ams.cli.graders.chip8 import MAX_PRESSES, MAX_SHOWN_FRAMES
from ams_chip8 import roms, run


def test_source_to_rom_to_terminal_and_png(ams, tmp_path):
    (tmp_path / "a.asm").write_text(roms.source("a_shift"), encoding="utf-8-sig")
    ams("chip8", "assemble", "a.asm", "--out", "a.ch8", cwd=tmp_path)
    shown = ams("chip8", "run", "a.ch8", "--profile=chip48", "--every=40", "--out=a.png", "--scale=2", cwd=tmp_path)
    assert shown.stdout.count("│    █▀▀█ ") == 2
    assert np.array_equal(np.asarray(Image.open(tmp_path / "a.png"))[::2, ::2], 255 * run(tmp_path / "a.ch8", "chip48"))
    assert (tmp_path / "a-40.png").exists()


def test_keys_pokes_and_json(ams, tmp_path):
    (tmp_path / "k.asm").write_text("ld i, 0x1ff\nld v0, [i]\nld v1, k\nexit")
    options = "--key", "B@2-4", "--poke", "0x1FF=7", "--out", "k.json", "--json"
    report = ams("chip8", "run", "k.asm", *options, cwd=tmp_path).json
    assert (report["state"], report["v"][:4], report["rows"]) == ("exited", "070b", ["0" * 16] * 32)
    assert json.loads((tmp_path / "k.json").read_text()) == report


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bad.ch8", "--out", "x.png"], "bad.ch8: bad opcode: FFFF at 0x200"),
        (["absent.ch8"], "No such file"),
        (["a_shift", "--profile", "gba"], "no profile 'gba'"),
        (["a_shift", "--key", "5@9-3"], "not a key press"),
        (["a_shift", *["--key=1@1"] * (MAX_PRESSES + 1)], "the limit"),
        (["a_shift", "--poke", "1"], "ADDRESS=BYTE"),
        (["a_shift", "--out", "x.gif"], ".png or .json"),
        (["a_shift", "--every", 1, "--frames", MAX_SHOWN_FRAMES + 1], "the limit"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(ams, tmp_path, arguments, cause):
    (tmp_path / "bad.ch8").write_bytes(b"\xff\xff")
    assert cause in ams("chip8", "run", *arguments, cwd=tmp_path, code=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bad.ch8"]
