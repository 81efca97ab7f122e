"""Quirk profiles: the readings of the instruction set on which correct interpreters differ."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal

from ams_chip8.errors import SettingError

IndexRule = Literal["plus_x_plus_1", "plus_x", "unchanged"]

QUIRKS: dict[str, tuple[Any, ...]] = {
    "shift_uses_vx": (False, True),
    "index_after_load_store": ("plus_x_plus_1", "plus_x", "unchanged"),
    "jump_uses_vx": (False, True),
    "logic_resets_vf": (True, False),
    "clip": (True, False),
    "display_wait": (True, False),
}


@dataclass(frozen=True)
class Profile:
    """One reading of each quirk. The defaults are the COSMAC VIP's."""

    shift_uses_vx: bool = False  # 8XY6 and 8XYE shift VX in place, and ignore VY
    index_after_load_store: IndexRule = "plus_x_plus_1"  # where FX55 and FX65 leave I
    jump_uses_vx: bool = False  # BXNN adds VX, not V0
    logic_resets_vf: bool = True  # 8XY1, 8XY2 and 8XY3 clear VF
    clip: bool = True  # a sprite stops at the screen's edge, and does not wrap
    display_wait: bool = True  # DXYN ends the frame

    def __post_init__(self) -> None:
        for quirk, readings in QUIRKS.items():
            if getattr(self, quirk) not in readings:
                raise SettingError(f"{quirk} is {getattr(self, quirk)!r}, and must be one of {readings}")

    def changed(self, quirk: str, reading: Any) -> "Profile":
        return replace(self, **{quirk: reading})

    def __str__(self) -> str:
        """The nearest named profile and the changes to it, in the form that `find_profile` reads."""

        def changes(name: str) -> list[str]:
            differing = [quirk for quirk in QUIRKS if getattr(self, quirk) != getattr(NAMED_PROFILES[name], quirk)]
            return [f"{quirk}={str(getattr(self, quirk)).lower()}" for quirk in differing]

        nearest = min(NAMED_PROFILES, key=lambda name: len(changes(name)))
        return ",".join([nearest, *changes(nearest)])


PROFILES = tuple(Profile(*readings) for readings in product(*QUIRKS.values()))

NAMED_PROFILES = {
    "vip": Profile(),
    "chip48": Profile(True, "plus_x", True, logic_resets_vf=False, display_wait=False),
    "schip": Profile(True, "unchanged", True, logic_resets_vf=False, display_wait=False),
    "octo": Profile(logic_resets_vf=False, clip=False, display_wait=False),
}


def find_profile(profile: Profile | str) -> Profile:
    """A profile from its name and any changes to it, such as `vip` or `vip,clip=false`."""
    if isinstance(profile, Profile):
        return profile
    name, *changes = str(profile).lower().replace(" ", "").split(",")
    if name not in NAMED_PROFILES:
        raise SettingError(f"there is no profile {name!r}; the names are {', '.join(NAMED_PROFILES)}")
    found = NAMED_PROFILES[name]
    for change in changes:
        quirk, _, word = change.partition("=")
        if quirk not in QUIRKS:
            raise SettingError(f"there is no quirk {quirk!r}; the quirks are {', '.join(QUIRKS)}")
        readings = {str(reading).lower(): reading for reading in QUIRKS[quirk]}
        if word not in readings:
            raise SettingError(f"{quirk} cannot be {word!r}; write {quirk}={'|'.join(readings)}")
        found = found.changed(quirk, readings[word])
    return found
