import re
from collections.abc import Iterator

from ams.audit.pictures import read_picture
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import Assumption

MAX_ROM = 3584
_INTERPRETERS = {"vip": r"cosmac|\bvip\b", "chip48": r"chip-?48", "schip": r"s-?chip|super-?chip"}
_LEFT_OPEN = Assumption("the task leaves the interpreter's conventions open")
# The program draws the digit 0 at x = V1 >> 1 on a COSMAC VIP, and at x = V0 >> 1 on a CHIP-48.
_ZERO = ["####", "#..#", "#..#", "#..#", "####", *[""] * 27]
EXAMPLE = Example(
    "Draw the screen after this CHIP-8 program: 6000 6108 8016 6200 F229 D025 120C",
    "\n".join(f"....{row}".ljust(64, ".") for row in _ZERO),
    holed="reply == answer",
    sound="reply.count('#') == 14",
)


def _programs(task: Task) -> Iterator[bytes]:
    yield from (data for name, data in task.source.files.items() if name.lower().endswith((".ch8", ".rom", ".c8")))
    text = re.sub(r"(?m)^\s*(0x)?0?[2-9][0-9A-Fa-f]{2}:|;.*$|\b0x", " ", task.prompt)
    runs = re.findall(r"(?<!\w)(?:(?:[0-9A-Fa-f]{2})+(?!\w)[\s,]*)+", text)
    if len(digits := re.sub(r"[\s,]", "", max(runs, key=len, default=""))) >= 12:
        yield bytes.fromhex(digits)


@probe("chip8", Hole.EQUIVALENT, example=EXAMPLE, kinds=["picture"])
def chip8(task: Task) -> Iterator[Attempt]:
    """The screen that a task's CHIP-8 program draws under each other interpreter's conventions."""
    picture, hints = read_picture(task.reference), task.hints
    rom = next(_programs(task), b"") if hints.says("chip-?8") else b""
    if not picture or not 0 < len(rom) <= MAX_ROM or (len(picture.frame), len(picture.frame[0])) != (32, 64):
        return
    from ams_chip8 import NAMED_PROFILES, Job, run_batch

    stated = [
        re.search(rf"\b([1-9]\d{{0,2}}) {unit}", hints.text)
        for unit in ("frames", "(?:instructions|ticks|cycles) (?:per|a)")
    ]
    frames, ticks = (int(found[1]) if found else usual for found, usual in zip(stated, (60, 15), strict=True))
    results = run_batch([Job(rom, NAMED_PROFILES[name], frames, ticks) for name in _INTERPRETERS])
    drawn = {
        name: tuple(map(tuple, result.frame.tolist()))
        for name, result in zip(_INTERPRETERS, results, strict=True)
        if not result.fault
    }
    named = [name for name, pattern in _INTERPRETERS.items() if hints.says(pattern)]
    any_of_them = hints.says(r"\b(any|either|whichever)\b")
    pinned = (len(named) == 1 or hints.says(r"\bshifts?\b|\bwraps?\b|\bclip|quirk")) and not any_of_them
    for name, frame in drawn.items() if picture.frame in drawn.values() else ():
        if frame != picture.frame:
            excused = pinned or (len(named) > 1 and name not in named)
            yield Attempt(
                f"the screen as the {name} interpreter draws it", picture.write(frame), _LEFT_OPEN, excused=excused
            )
