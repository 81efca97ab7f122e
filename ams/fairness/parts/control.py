"""The control: a full 240-by-160 scene in which one sprite moves."""

from decimal import Decimal

import numpy as np

from ams.fairness.compare import compare
from ams.fairness.exhibits import side_by_side
from ams.fairness.metrics import METRICS, Pixels
from ams.fairness.parts import REPLICATION, Observed
from ams.records.predictions import Exhibit, Prediction, Predictions

_LEADS = {"pixel": "0.25", "block_ssim": "0.25", "ssim": "0.25", "gmsd": "0.1"}


def scene(sprite_column: int) -> Pixels:
    """A night-time platform game: stars, hills, a brick floor, ledges, and a 16-by-16 figure."""
    y, x = np.mgrid[:160, :240]
    frame = np.zeros((160, 240, 3), np.uint8)
    frame[(7 * x * x + 13 * y * y + x * y) % 211 == 0] = (248, 248, 216)
    hills = y > 72 + abs((x + 20) % 96 - 48) // 4 * 3
    frame[hills] = (32, 96, 64)
    frame[hills & ((x // 2 + y) % 4 == 0)] = (56, 128, 72)
    walls = (y >= 128) | ((y // 8 == 7) & (x // 48 == 3)) | ((y // 8 == 11) & (x // 48 == 2))
    frame[walls] = (176, 88, 48)
    frame[walls & ((y % 8 == 7) | ((x + y // 8 * 8) % 16 == 0))] = (88, 40, 24)
    across, down = x - sprite_column - 7.5, y - 119.5
    frame[across**2 + down**2 < 64] = (248, 208, 56)
    frame[(abs(abs(across) - 3) < 1) & (abs(down + 2) < 2)] = (24, 24, 64)
    return frame


def predictions() -> Predictions:
    listed = [
        Prediction(
            name.replace("_", "-"),
            f"On {METRICS[name].label}, the frame with the moved sprite leads a blank one by at least {lead}.",
            f"A lead below {lead}.",
            at_least=Decimal(lead),
        )
        for name, lead in _LEADS.items()
    ]
    about = (
        "At the Game Boy Advance's size, with a full scene and one sprite moved by 16 pixels, every metric should rank "
        "the right answer far above blank. The result is reported whatever it is. If it holds, the failure belongs to "
        "sparse displays on which most content moves, and is no claim about anyone's grader."
    )
    ours = (
        "The scene and the margins are our own choices. The write-up does not give its scene, so its SSIM of 0.9870 "
        "against 0.3033 cannot be recomputed, and ours is not tuned to match."
    )
    return Predictions("control", "Control: one moved sprite at 240 by 160", tuple(listed), about, (REPLICATION, ours))


def observe() -> Observed:
    reference, moved = scene(48), scene(64)
    standings = compare(reference, moved)
    values = {name.replace("_", "-"): METRICS[name].lead(s.candidate, s.blank) for name, s in standings.items()}
    note = f"{reference.any(axis=2).mean():.0%} of the pixels are lit. Lower is better for GMSD only."
    shown = side_by_side("One moved sprite", note, ("Reference", reference), ("Sprite moved", moved), standings)
    return values, Exhibit((shown,))
