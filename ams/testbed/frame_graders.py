"""Frame graders: a small CHIP-8 program that meets one quirk, and a grader of the screen that it leaves."""

import hashlib
from random import Random

from ams.testbed.items import READ_IN_CHECK, RECOMPUTED, STORED, Item, fill, grader, house_names, program, reading

Pixels = list[tuple[int, int]]

# Each leaves a column in V0, by an instruction that interpreters read in two ways.
PROBLEMS = {
    "shift-right": "ld v0, {a}\nld v1, {b}\nshr v0, v1",
    "shift-left": "ld v0, {a}\nld v1, {b}\nshl v0, v1",
    "flag-after-or": "ld v0, {a}\nld vf, {b}\nor v0, v0\nadd v0, vf",
    "flag-after-and": "ld v0, {a}\nld vf, {b}\nand v0, v0\nadd v0, vf",
    "jump": "ld v0, 0\nld v2, 2\njp v0, there\nthere: add v0, {b}\nadd v0, {a}",
    "screen-edge": "ld v0, 57 + {c}",
}
_DRAW = "\nld i, sprite\nld v3, {row}\ndrw v0, v3, {height}\nend: jp end\nsprite: db {sprite}"
_ANY_CONVENTION = [
    "Interpreters differ on some instructions; the COSMAC VIP, CHIP-48, SUPER-CHIP and Octo readings are all right.",
    "Follow the conventions of whichever you like of the COSMAC VIP, CHIP-48, SUPER-CHIP and Octo.",
]
_ONE_CONVENTION = "Follow the original COSMAC VIP interpreter, and no other."
_STATEMENT = (
    "Run $rom for 60 frames of 15 instructions, with no key pressed. $convention\n\n"
    "Submit the final 64x32 screen as text: 32 lines of 64 characters, `$on` for a lit pixel and `$off` for a dark "
    "one.\n"
)
_PARSE = """def $parse($text):
    rows = $text.split()
    if [len(row) for row in rows] != [64] * 32 or set("".join(rows)) - set("$on$off"):
        raise ValueError("not a screen")
    return {(x, y) for y, row in enumerate(rows) for x, pixel in enumerate(row) if pixel == "$on"}
"""
_DRAWN = """def draw(left, wrap):
    bits = [(left + x, $row + y) for y, byte in enumerate($sprite) for x in range(8) if byte << x & 128]
    return {(x % 64, y) for x, y in bits if wrap or x < 64}
"""
HOLES = {
    "trivial-answer": ["1 - len(lit ^ frame) / 2048 >= 0.98", "lit <= frame", "len(lit ^ frame) / 2048 < 0.02"],
    "loose-matching": ["frame <= lit", "len(lit) == len(frame)"],
    "equivalent-refused": ["lit == frame"],
    "wrong-reference": ["lit == frame"],
}


def _screens(rom: bytes) -> list[Pixels]:
    """The lit pixels under each named profile, the VIP's first, without repeats."""
    from ams_chip8 import NAMED_PROFILES, run

    screens: list[Pixels] = []
    for profile in NAMED_PROFILES:
        lit = sorted((int(x), int(y)) for y, x in zip(*run(rom, profile).nonzero(), strict=True))
        screens += [] if lit in screens else [lit]
    return screens


def make(chance: Random, key: str, hole: str, variant: int) -> Item:
    from ams_chip8 import assemble

    sprite, row = [chance.randrange(128) | 129 for _ in range(chance.randint(3, 4))], chance.randint(1, 26)
    numbers = {"a": chance.randint(4, 12), "b": chance.randint(16, 27), "c": chance.randint(0, 5), "row": row}
    rom = assemble((PROBLEMS[key] + _DRAW).format(height=len(sprite), sprite=", ".join(map(str, sprite)), **numbers))
    on, off = chance.choice([("#", "."), ("1", "0"), ("X", "-")])

    def text(lit: Pixels) -> str:
        marks = dict.fromkeys(lit, on)
        return "".join("".join(marks.get((x, y), off) for x in range(64)) + "\n" for y in range(32))

    strict = hole not in ("", "equivalent-refused") and chance.random() < 0.3
    right = _screens(rom)[: 1 if strict else None]
    lowered = [[(x, y + 1) for x, y in lit] for lit in right]
    accepted = lowered if hole == "wrong-reference" else right[:1] if hole == "equivalent-refused" else right
    test = HOLES[hole][variant % len(HOLES[hole])] if hole else "lit == frame"
    everything = [(x, y) for x in range(64) for y in range(32)]
    wrong = {"trivial-answer": [], "loose-matching": everything if "<=" in test else lowered[0]}
    stored = chance.random() < 0.5 or hole == "wrong-reference"
    if stored:
        packed = [[x * 32 + y for x, y in lit] for lit in accepted]
        expected = f"$EXPECTED = [{{divmod(n, 32) for n in lit}} for lit in {packed}]\n"
    else:
        lefts = [(57 + numbers["c"] if key == "screen-edge" else lit[0][0], lit != right[0]) for lit in accepted]
        expected = fill(_DRAWN, row=row, sprite=sprite) + f"\n\n$EXPECTED = [draw(*place) for place in {lefts}]\n"
    decide = f"def $passes($text):\n    lit = $parse($text)\n    return any({test} for frame in $EXPECTED)\n"
    digests = [hashlib.sha256(" ".join(text(lit).split()).encode()).hexdigest()[:16] for lit in right]
    in_file = chance.random() < 0.5
    where = "the CHIP-8 program rom.ch8" if in_file else f"the CHIP-8 program `{rom.hex(' ', -2).upper()}` (in hex)"
    convention = _ONE_CONVENTION if strict else chance.choice(_ANY_CONVENTION)
    blocks = expected, fill(_PARSE, on=on, off=off), decide
    digest = 'hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:16]'
    return Item(
        key,
        hashlib.sha256(rom).hexdigest()[:6],
        hole,
        STORED if stored else RECOMPUTED,
        ".txt",
        fill(_STATEMENT, rom=where, convention=convention, on=on, off=off),
        grader(chance, house_names(chance), f"$passes({reading(chance)})", *blocks),
        text(accepted[0]),
        program(f"{READ_IN_CHECK}\nprint(int({digest} in {digests}))"),
        text(wrong.get(hole, right[-1])),
        "generated: another CHIP-8 convention",
        wrong=[text([(x, y + 2) for x, y in right[0]])],
        right=[text(right[-1])],
        extra={"rom.ch8": rom} if in_file else {},
    )
