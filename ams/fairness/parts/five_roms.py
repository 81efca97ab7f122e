"""Five ROMs, one quirk each: does a blank screen outscore the other right answer?"""

from decimal import Decimal
from typing import NamedTuple

import numpy as np

from ams.fairness.compare import Standing, compare
from ams.fairness.exhibits import side_by_side
from ams.fairness.gates import run_gates
from ams.fairness.metrics import METRICS, Frames
from ams.fairness.parts import REPLICATION, Observed
from ams.records.predictions import Exhibit, Prediction, Predictions
from ams_chip8 import Profile, roms, run

FRAMES, TICKS = 5, 15
_ZERO, _EIGHT = "F0 90 90 90 F0", "F0 90 F0 90 F0"
Drawing = dict[int, str]  # A column, and the rows of the sprite that starts there at the top of the screen.


class Claim(NamedTuple):
    kind: str
    vip: Drawing
    other: Drawing
    replicates: str | None = None


CLAIMS = {
    "a_shift": Claim("relocation", {8: _ZERO}, {4: _ZERO}),
    "b_memory": Claim("substitution", {4: _EIGHT}, {4: _ZERO}),
    "c_clip": Claim("addition or erasure", {62: "C0 80 80 80 C0"}, {62: "C0 80 80 80 C0", 0: "C0 40 40 40 C0"}),
    "d_jump": Claim("relocation", {8: _ZERO}, {4: _ZERO}, "ROM A, by another instruction"),
    "e_vf_reset": Claim("substitution", {4: _ZERO}, {4: _EIGHT}, "ROM B, by another instruction"),
}
# The kind of divergence predicts the winner, whatever the instruction.
_WINNERS = {
    "relocation": ("blank", "blank outscores the other right answer"),
    "substitution": ("candidate", "the other right answer outscores blank"),
    "addition or erasure": ("tie", "blank ties with the other right answer"),
}


def _letter(rom: str) -> str:
    return rom[0].upper()


def _in_words(drawing: Drawing) -> str:
    return " and ".join(f"rows {rows} at column {column}" for column, rows in drawing.items())


def drawn(drawing: Drawing) -> Frames:
    """The registered frame, made without the emulator."""
    frame = np.zeros((32, 64 + 8), np.bool_)
    for column, rows in drawing.items():
        frame[:5, column : column + 8] = np.unpackbits(np.frombuffer(bytes.fromhex(rows), np.uint8)).reshape(5, 8)
    return frame[:, :64]


def _exactly(name: str, count: int, statement: str, falsifier: str, replicates: str | None = None) -> Prediction:
    return Prediction(name, statement, falsifier, Decimal(count), Decimal(0), replicates=replicates)


def predictions() -> Predictions:
    listed = []
    for rom, claim in CLAIMS.items():
        gates = (
            f"ROM {_letter(rom)} passes all four gates. At the top of the screen it draws {_in_words(claim.vip)} "
            f"on the VIP, and {_in_words(claim.other)} under another reading of {roms.FIVE[rom][0]}."
        )
        outcome = f"ROM {_letter(rom)} diverges by {claim.kind}, so {_WINNERS[claim.kind][1]} on all four metrics."
        listed += [
            _exactly(f"{rom[0]}-gates", 4, gates, "Any gate fails."),
            _exactly(f"{rom[0]}-outcome", 4, outcome, "Any metric gives another outcome.", claim.replicates),
        ]
    listed += [
        Prediction(
            "d-equals-a",
            "ROM D's scores equal ROM A's to four decimals.",
            "Any score differs by more than 0.00005.",
            at_most=Decimal("0.00005"),
            replicates="ROM A's scores",
        ),
        _exactly(
            "a-mechanism",
            2,
            "On ROM A, the moved glyph disturbs twice as many 8-by-8 blocks as erasing it does.",
            "Any other ratio.",
        ),
    ]
    about = (
        "Correct CHIP-8 interpreters read some instructions differently. Each ROM turns one such reading into a "
        "different frame, and the other right answer and a blank screen are both scored against the COSMAC VIP's."
    )
    ours = "The ROMs, the four metrics, the third kind (addition or erasure) and the four gates are our own choices."
    return Predictions(
        "five-roms", "Five ROMs: blank against the other right answer", tuple(listed), about, (REPLICATION, ours)
    )


def _blocks_disturbed(first: Frames, second: Frames) -> int:
    return int((first != second).reshape(4, 8, 8, 8).any(axis=(1, 3)).sum())


def observe() -> Observed:
    values: dict[str, float] = {}
    standings: dict[str, dict[str, Standing]] = {}
    gates, comparisons = [], []
    for rom, claim in CLAIMS.items():
        code, (quirk, reading), title = roms.load(rom), roms.FIVE[rom], f"ROM {_letter(rom)}"
        passed = run_gates(title, code, quirk, [drawn(claim.vip), drawn(claim.other)], frames=FRAMES, ticks=TICKS)
        vip, other = (run(code, profile, FRAMES, TICKS) for profile in ("vip", Profile().changed(quirk, reading)))
        standings[rom] = compare(vip, other)
        # The gates take the registered frames in any order; the prediction also says which is the VIP's.
        values[f"{rom[0]}-gates"] = sum(gate.passed for gate in passed) * np.array_equal(vip, drawn(claim.vip))
        values[f"{rom[0]}-outcome"] = sum(s.winner == _WINNERS[claim.kind][0] for s in standings[rom].values())
        if rom == "a_shift":
            values["a-mechanism"] = _blocks_disturbed(vip, other) / max(_blocks_disturbed(vip, vip & False), 1)
        note = f"The VIP against {quirk} = {str(reading).lower()}. Lower is better for GMSD only."
        pair = ("Reference", vip), ("Other right answer", other)
        comparisons.append(side_by_side(f"{title}: {claim.kind}", note, *pair, standings[rom]))
        gates += passed
    a, d = standings["a_shift"], standings["d_jump"]
    values["d-equals-a"] = max(max(abs(a[m].candidate - d[m].candidate), abs(a[m].blank - d[m].blank)) for m in METRICS)
    return values, Exhibit(tuple(comparisons), gates=tuple(gates))
