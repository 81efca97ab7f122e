"""Our own ROMs, kept as source beside this file."""

from functools import cache
from importlib.resources import files

from ams_chip8.assembler import assemble
from ams_chip8.errors import SettingError

NAMES = tuple(
    sorted(file.name.removesuffix(".asm") for file in files(__name__).iterdir() if file.name.endswith(".asm"))
)

# Each of the five ROMs, with the one quirk that it shows and the reading that is not the VIP's.
FIVE: dict[str, tuple[str, bool | str]] = {
    "a_shift": ("shift_uses_vx", True),
    "b_memory": ("index_after_load_store", "plus_x"),
    "c_clip": ("clip", False),
    "d_jump": ("jump_uses_vx", True),
    "e_vf_reset": ("logic_resets_vf", False),
}


def source(name: str) -> str:
    if name not in NAMES:
        raise SettingError(f"there is no ROM {name!r}; the names are {', '.join(NAMES)}")
    return (files(__name__) / f"{name}.asm").read_text(encoding="utf-8")


@cache
def load(name: str) -> bytes:
    return assemble(source(name))
