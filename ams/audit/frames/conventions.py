"""The frames that a task's CHIP-8 program draws under each convention that the task leaves open."""

import re
from collections.abc import Iterator

from ams.audit.frames.pictures import Frame
from ams.audit.source import GraderSource
from ams.audit.wording import Wording

MAX_ROM = 3584
_INTERPRETERS = {
    "vip": r"cosmac|\bvip\b",
    "chip48": r"chip-?48",
    "schip": r"s-?chip|super-?chip",
    "octo": r"\bocto\b|xo-?chip",
}
_ANY = r"\b(any|either|whichever|every|all)\b[^.]{0,50}(convention|quirk|profile|interpret|reading|variant|behaviou?r)"
NEEDS_INPUT = r"(?<!no key )(?<!no keys )(press|\bheld)|poke|seed"
_OWN_RULE = r"\bshifts?\b|\bwraps?\b|\bclip|8xy[1236e]|fx[56]5|bnnn|bxnn"
_QUIRK_RULE = rf"quirk|convention|original|modern|{_OWN_RULE}"


def _programs(wording: Wording, source: GraderSource) -> Iterator[bytes]:
    yield from (data for name, data in source.files.items() if name.lower().endswith((".ch8", ".rom", ".c8", ".bin")))
    texts = [
        wording.statement,
        *(data.decode(errors="replace") for name, data in source.files.items() if name.endswith(".hex")),
    ]
    for text in texts:
        text = re.sub(r"(?m)^\s*(0x)?0?[2-9][0-9A-Fa-f]{2}:|;.*$|\b0x", " ", text)
        for run in sorted(re.findall(r"(?<!\w)(?:(?:[0-9A-Fa-f]{2})+(?!\w)[\s,]*)+", text), key=len, reverse=True)[:2]:
            if len(digits := re.sub(r"[\s,]", "", run)) >= 12:
                yield bytes.fromhex(digits)


def _left_open(wording: Wording) -> list[str]:
    """The interpreters whose frames the task accepts. It is empty if the task has rules of its own."""

    def named_in(text: str) -> list[str]:
        return [name for name, pattern in _INTERPRETERS.items() if re.search(pattern, text)]

    named = named_in(wording.text)
    orders = (
        named_in(each) for each in wording.sentences if re.search(r"\b(follow|use|must|only|under|as on)\b", each)
    )
    pinned = {names[0] for names in orders if len(names) == 1}
    if len(pinned) == 1 and not wording.affirms(_ANY):
        return list(pinned)
    if len(named) > 1:
        denied = wording.says(
            rf"\b(not|unlike|rather than|instead of) (\w+ ){{0,2}}({'|'.join(_INTERPRETERS.values())})"
        )
        return named if wording.says(r"\b(any|either|or|both|whichever|all|each)\b") and not denied else []
    if wording.affirms(_ANY):
        return list(_INTERPRETERS)
    return named or ([] if wording.says(_QUIRK_RULE) else ["vip", "chip48", "schip"])


class Conventions:
    """`allowed` and `other` map frames to the convention that draws them. Both are empty if no program is found."""

    def __init__(self, reference: Frame, wording: Wording, source: GraderSource) -> None:
        self.allowed: dict[Frame, str] = {}
        self.other: dict[Frame, str] = {}
        self.reference_drawn = False
        self.halts = False
        self.pinned = ""
        rom = next(_programs(wording, source), None)
        if rom and len(rom) <= MAX_ROM and (len(reference), len(reference[0])) == (32, 64) and wording.says("chip-?8"):
            self._run(rom, wording)
            self.reference_drawn = reference in self.allowed or reference in self.other

    def _run(self, rom: bytes, wording: Wording) -> None:
        from ams_chip8 import NAMED_PROFILES, PROFILES, Job, run_batch

        stated = [
            re.search(rf"\b(\d{{1,4}}) {unit}", wording.text)
            for unit in ("frames", r"(?:instructions|ticks|cycles) (?:per|a|each)")
        ]
        frames, ticks = (
            int(found[1]) or 1 if found else default for found, default in zip(stated, (60, 15), strict=True)
        )
        open_to = _left_open(wording)
        profiles = [*(NAMED_PROFILES[name] for name in open_to), *PROFILES]
        results = run_batch(
            [Job(rom, profile, frames, min(ticks, 1000)) for profile in profiles]
            + [Job(rom, profiles[0], frames * 2, min(ticks, 1000), seed=1)]
        )
        drawn = [tuple(map(tuple, result.frame.tolist())) for result in results]
        self.halts = drawn[0] == drawn[-1] and not results[0].fault
        if len(open_to) == 1 and not wording.says(rf"{_OWN_RULE}|except|\bbut\b|{NEEDS_INPUT}"):
            self.pinned = open_to[0]
        for at, frame in enumerate(drawn[:-1]):
            if at < len(open_to) and not results[at].fault:
                self.allowed.setdefault(frame, open_to[at])
            else:
                self.other.setdefault(frame, "another convention")
