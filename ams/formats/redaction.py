"""Find a secret value in output, however a program spelled it: escaped, quoted for a URL, in base64 or in hex."""

import mmap
import os
import re
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from html import escape
from pathlib import Path

# A shorter value, such as "true", stands in honest output too often to be blotted out.
MIN_SECRET_LENGTH = 8
_LINE_WRAP = rb"(?:\r?\n|\\n)?"
_BASE64_SYMBOLS = {ord("+"): rb"(?:[+-]|%2[Bb])", ord("/"): rb"(?:\\?/|_|%2[Ff])"}


def holds_secret(data: bytes, secret: str) -> bool:
    return any(pattern.search(data) for pattern in _patterns(secret))


def blot_out(path: Path, secrets: Iterable[str]) -> None:
    """Overwrite each secret in a file with as many asterisks, so that JSON stays JSON."""
    if path.stat().st_size:
        with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
            found = [
                match.span() for secret in secrets for each in _patterns(secret) for match in each.finditer(content)
            ]
            for start, end in found:
                content[start:end] = b"*" * (end - start)


@cache
def _patterns(secret: str) -> list[re.Pattern[bytes]]:
    """A carriage return or quotes around the value come from a `.env` file, and the secret works without them."""
    parts = {part.strip().strip("\"'") for part in (secret, *secret.splitlines())}
    forms = []
    for part in (part for part in parts if len(part) >= MIN_SECRET_LENGTH):
        raw = os.fsencode(part)
        forms += [b"".join(map(_spellings, part)), raw.hex().encode(), raw.hex().upper().encode()]
        forms += [re.escape(part.encode("utf-16-le", "replace")), *(_in_base64(raw, offset) for offset in range(3))]
    if len(secret) >= MIN_SECRET_LENGTH:
        forms.append(re.escape(os.fsencode(secret)))
    return list(map(re.compile, forms))


def _spellings(character: str) -> bytes:
    """As it is, or as Python, JSON, a shell, a URL or HTML escapes it, once or more."""
    raw = os.fsencode(character)
    if raw.isalnum():
        return raw
    units = character.encode("utf-16-be", "replace").hex(" ", 2).split()
    backslashed = [
        character.encode("unicode_escape"),
        "".join(f"\\u{unit}" for unit in units).encode(),
        "".join(f"\\x{byte:02x}" for byte in raw).encode(),
    ]
    spellings = [
        *(re.escape(each).replace(rb"\\", rb"\\{1,4}") for each in backslashed),
        rb"\\{0,3}" + re.escape(raw),
        b"".join(b"%%(?:25)?%02x" % byte for byte in raw),
        re.escape(os.fsencode(escape(character))),
        b"&#(?:%d|x%x);" % (ord(character), ord(character)),
        *([rb"\+"] if character == " " else []),
    ]
    return b"(?i:" + b"|".join(spellings) + b")"


def _in_base64(raw: bytes, offset: int) -> bytes:
    """The symbols that depend on the secret alone, when `offset` bytes of a group of three come before it."""
    symbols = b64encode(bytes(offset) + raw)[-(-offset * 4 // 3) : (offset + len(raw)) * 4 // 3]
    return _LINE_WRAP.join(_BASE64_SYMBOLS.get(symbol, bytes([symbol])) for symbol in symbols)
