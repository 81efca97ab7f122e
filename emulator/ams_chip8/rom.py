"""ROMs: where they go in memory, and how large they may be."""

import os
from pathlib import Path

from ams_chip8.errors import RomSizeError

Rom = bytes | bytearray | memoryview | str | os.PathLike[str]

START = 0x200
MEMORY_BYTES = 0x1000
MAX_ROM_BYTES = MEMORY_BYTES - START


def read_rom(rom: Rom) -> bytes:
    """The bytes of a ROM given as bytes or as a path."""
    if isinstance(rom, str | os.PathLike):
        with Path(rom).open("rb") as file:
            rom = file.read(MAX_ROM_BYTES + 1)
    data = bytes(rom)
    if not data:
        raise RomSizeError("the ROM is empty")
    if len(data) > MAX_ROM_BYTES:
        raise RomSizeError(f"the ROM is too large: memory has room for {MAX_ROM_BYTES:,} bytes")
    return data
