"""A CHIP-8 program whose frame depends on the shift convention, with sound graders (None) and holed ones."""

import io
from textwrap import indent

import numpy as np
from PIL import Image

import ams_chip8
from ams_chip8 import roms
from tests.audit.graders import Sample, answer

ROM = roms.load("a_shift")
FRAMES = {name: ams_chip8.run(ROM, name) for name in ("vip", "chip48")}
VIP, CHIP48 = ("\n".join("".join(".#"[pixel] for pixel in row) for row in frame.tolist()) for frame in FRAMES.values())
ASKED = (
    f"Run this CHIP-8 program for 60 frames:\n\n    {ROM.hex(' ', 2)}\n\n"
    f"Give the screen as 32 rows of 64 characters, `#` or `.`. "
)
OPEN, PINNED = ASKED + "Any interpreter's conventions are accepted.", ASKED + "Follow the COSMAC VIP."
IN_HEX = "Give the 64x32 screen as 32 rows of 16 hexadecimal digits."
HEX = "\n".join(np.packbits(row).tobytes().hex() for row in FRAMES["vip"])
ERRORS = f"sum(x != y for x, y in zip(a, {VIP!r}, strict=True))"


def png(frame):
    file = io.BytesIO()
    Image.fromarray(frame.astype(np.uint8) * 255).save(file, "PNG")
    return file.getvalue()


def by_image(least):
    grader = (
        "import sys\nfrom PIL import Image\na, b = (Image.open(p).tobytes() for p in (sys.argv[1], 'wanted.png'))\n"
    )
    grader += f"print(int(sum(x == y for x, y in zip(a, b)) >= {least}))\n"
    grader = f"try:\n{indent(grader, '    ')}except OSError:\n    print(0)\n"
    return Sample("Draw the screen as a PNG.", png(FRAMES["vip"]), grader, ".png", {"wanted.png": png(FRAMES["vip"])})


SAMPLES = {
    "either": (None, answer(OPEN, VIP, f"a in {VIP, CHIP48!r}")),
    "pinned": (None, answer(PINNED, VIP, f"a == {VIP!r}")),
    "another interpreter's": ("wrong-reference", answer(PINNED, CHIP48, f"a == {CHIP48!r}")),
    "in hex": (None, answer(IN_HEX, HEX, f"a.lower() == {HEX!r}")),
    "in small hex": ("equivalent-refused", answer(IN_HEX, HEX, f"a == {HEX!r}")),
    "one of two": ("equivalent-refused", answer(OPEN, VIP, f"a == {VIP!r}")),
    "share of pixels": ("trivial-answer", answer(PINNED, VIP, f"{ERRORS} < 20")),
    "a few pixels": ("numeric-gap", answer(PINNED, VIP, f"{ERRORS} < 5")),
    "count of pixels": ("loose-matching", answer(PINNED, VIP, f"a.count('#') == {VIP.count('#')}")),
    "exact image": (None, by_image(2048)),
    "similar image": ("trivial-answer", by_image(2000)),
}
