"""An assembler for the usual CHIP-8 mnemonics.

    line        = [label ":"] [instruction | "db" value {"," value} | name "=" value] [";" comment]
    value       = term {("+" | "-") term}
    term        = 42 | 0x2A | 0b101010 | label | name

    row = 4
            ld   i, dot
            ld   v0, row + 1
            drw  v0, v0, 1
    end:    jp   end
    dot:    db   0b10000000

Case does not matter. A label may be used before it is defined, except in the value of a name.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ams_chip8.errors import AssemblyError
from ams_chip8.rom import MAX_ROM_BYTES, START

MAX_SOURCE_CHARACTERS = 1 << 20

# Operands: `vx` and `vy` are registers, a run of `n` is a value of that many nibbles, and the rest are literal.
_FORMS = {
    "scd n": 0x00C0, "cls": 0x00E0, "ret": 0x00EE, "scr": 0x00FB, "scl": 0x00FC, "exit": 0x00FD,
    "low": 0x00FE, "high": 0x00FF, "jp nnn": 0x1000, "call nnn": 0x2000, "se vx nn": 0x3000, "sne vx nn": 0x4000,
    "se vx vy": 0x5000, "ld vx nn": 0x6000, "add vx nn": 0x7000, "ld vx vy": 0x8000, "or vx vy": 0x8001,
    "and vx vy": 0x8002, "xor vx vy": 0x8003, "add vx vy": 0x8004, "sub vx vy": 0x8005, "shr vx vy": 0x8006,
    "subn vx vy": 0x8007, "shl vx vy": 0x800E, "sne vx vy": 0x9000, "ld i nnn": 0xA000, "jp v0 nnn": 0xB000,
    "rnd vx nn": 0xC000, "drw vx vy n": 0xD000, "skp vx": 0xE09E, "sknp vx": 0xE0A1, "ld vx dt": 0xF007,
    "ld vx k": 0xF00A, "ld dt vx": 0xF015, "ld st vx": 0xF018, "add i vx": 0xF01E, "ld f vx": 0xF029,
    "ld hf vx": 0xF030, "ld b vx": 0xF033, "ld [i] vx": 0xF055, "ld vx [i]": 0xF065, "ld r vx": 0xF075,
    "ld vx r": 0xF085,
}  # fmt: skip
_LITERALS = {"i", "[i]", "dt", "st", "k", "f", "hf", "b", "r"}
_REGISTER = re.compile(r"v[0-9a-f]")
_NAME = r"[a-z_][a-z0-9_]*"
_NUMBER = re.compile(r"0x[0-9a-f]{1,8}|0b[01]{1,32}|[0-9]{1,10}")


def assemble(source: str) -> bytes:
    if len(source) > MAX_SOURCE_CHARACTERS:
        raise AssemblyError(f"the source is longer than {MAX_SOURCE_CHARACTERS:,} characters")
    names: dict[str, int] = {}
    statements = []
    size = 0
    for number, line in enumerate(source.lower().splitlines(), 1):
        with _on_line(number):
            text = line.partition(";")[0].strip()
            if label := re.match(rf"({_NAME}):\s*", text):
                _define(names, label[1], START + size)
                text = text[label.end() :]
            if constant := re.fullmatch(rf"({_NAME})\s*=(.*)", text):
                _define(names, constant[1], _value(constant[2], names))
            elif text:
                mnemonic, *rest = text.split(maxsplit=1)
                operands = [operand.strip() for operand in rest[0].split(",")] if rest else []
                statements.append((number, mnemonic, operands))
                size += len(operands) if mnemonic == "db" else 2
            if size > MAX_ROM_BYTES:
                raise AssemblyError(f"the program passes {MAX_ROM_BYTES:,} bytes, which is all that memory holds")
    rom = bytearray()
    for number, mnemonic, operands in statements:
        with _on_line(number):
            if mnemonic == "db":
                rom += bytes(_field(operand, names, nibbles=2) for operand in operands)
            else:
                rom += _encode(mnemonic, operands, names).to_bytes(2)
    if not rom:
        raise AssemblyError("the source has no instructions")
    return bytes(rom)


@contextmanager
def _on_line(number: int) -> Iterator[None]:
    try:
        yield
    except AssemblyError as error:
        raise AssemblyError(f"line {number}: {error}") from None


def _reserved(word: str) -> bool:
    return word in _LITERALS or bool(_REGISTER.fullmatch(word))


def _define(names: dict[str, int], name: str, value: int) -> None:
    if _reserved(name) or name in names:
        raise AssemblyError(f"`{name[:40]}` is {'defined twice' if name in names else 'the name of a register'}")
    names[name] = value


def _value(text: str, names: dict[str, int]) -> int:
    text = text.strip()
    parts = re.split(r"([+-])", "0" + text if text.startswith("-") else text)
    total = 0
    for sign, term in zip(["+", *parts[1::2]], map(str.strip, parts[::2]), strict=True):
        if term not in names and not _NUMBER.fullmatch(term):
            raise AssemblyError(f"`{term[:40]}` is neither a number nor a defined name")
        amount = names[term] if term in names else int(term, 10 if term.isdigit() else 0)
        total += amount if sign == "+" else -amount
    if abs(total) >= 1 << 32:
        raise AssemblyError("the value does not fit in 32 bits")
    return total


def _field(text: str, names: dict[str, int], *, nibbles: int) -> int:
    """A byte may be negative, as in `add v0, -1`."""
    value, limit = _value(text, names), 1 << 4 * nibbles
    if not (-128 if nibbles == 2 else 0) <= value < limit:
        raise AssemblyError(f"{value} does not fit in {4 * nibbles} bits")
    return value % limit


def _fits(slot: str, operand: str) -> bool:
    if slot in ("vx", "vy"):
        return bool(_REGISTER.fullmatch(operand))
    return not _reserved(operand) if slot.startswith("n") else slot == operand


def _encode(mnemonic: str, operands: list[str], names: dict[str, int]) -> int:
    forms = {tuple(form.split()[1:]): opcode for form, opcode in _FORMS.items() if form.split()[0] == mnemonic}
    if not forms:
        raise AssemblyError(f"there is no instruction `{mnemonic[:40]}`")
    for slots, opcode in forms.items():
        if len(slots) == len(operands) and all(map(_fits, slots, operands)):
            for slot, operand in zip(slots, operands, strict=True):
                if slot in ("vx", "vy"):
                    opcode |= int(operand[1], 16) << (8 if slot == "vx" else 4)
                elif slot.startswith("n"):
                    opcode |= _field(operand, names, nibbles=len(slot))
            return opcode
    choices = " | ".join(", ".join(slots) or "nothing" for slots in forms)
    raise AssemblyError(f"`{mnemonic}` takes {choices}")
