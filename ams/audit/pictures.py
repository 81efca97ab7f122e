"""Read a two-colour frame, and write others in the same form: rows of characters or of hex, PBM, JSON, PNG or NPY."""

import io
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

MAX_PIXELS = 1 << 18
MIN_SIDE = 8
Frame = tuple[tuple[bool, ...], ...]
_DARK = ".0 _-·░"


@dataclass(frozen=True)
class Picture:
    frame: Frame
    write: Callable[[Frame], str]


def read_picture(text: str) -> Picture | None:
    if (data := text.encode(errors="surrogateescape")).startswith((b"\x89PNG", b"\x93NUMPY", b"P4", b"P5", b"BM")):
        return _from_image(data)
    return _from_cells(text) or _from_hex(text)


def _from_cells(text: str) -> Picture | None:
    """One character for each pixel, whatever stands between them."""
    header = re.match(r"P1\s+(?:#.*\n)*(\d{1,4})\s+\d+\s", text)
    head, body = (header[0], text[header.end() :]) if header else ("", text)
    marks = Counter(re.sub(r"[\s,\[\]\"]", "", body))
    if len(marks) == 1 and " " in body and "0" not in marks and "." not in marks:
        marks[" "] = body.count(" ")
    if not 0 < len(marks) <= 2:
        return None
    dark = min(marks, key=lambda mark: (mark not in _DARK, -marks[mark]))
    lit = next((mark for mark in marks if mark != dark), "1" if dark == "0" else "#")
    cell = f"[{re.escape(dark + lit)}]"
    rows = [re.findall(cell, row) for row in re.split(r'\]|"' if body.lstrip().startswith("[") else r"\n", body)]
    if header and (width := int(header[1])):
        cells = re.findall(cell, body)
        rows = [cells[at : at + width] for at in range(0, len(cells), width)]
    frame = tuple(tuple(each == lit for each in row) for row in rows if row)

    def write(other: Frame) -> str:
        pixels = (lit if pixel else dark for row in other for pixel in row)
        return head + re.sub(cell, lambda _: next(pixels), body)

    return Picture(frame, write) if _is_frame(frame) else None


def _from_hex(text: str) -> Picture | None:
    rows = text.split()
    if len(rows) < 16 or not all(re.fullmatch(r"[0-9a-fA-F]{16}|[0-9a-fA-F]{32}", row) for row in rows):
        return None
    frame = tuple(tuple(bit == "1" for bit in f"{int(row, 16):0{4 * len(row)}b}") for row in rows)

    def write(other: Frame) -> str:
        lines = (f"{int(''.join('01'[pixel] for pixel in row), 2):0{len(row) // 4}x}" for row in other)
        return re.sub(r"\S+", lambda _: next(lines).upper() if text.isupper() else next(lines), text)

    return Picture(frame, write) if _is_frame(frame) else None


def _from_image(data: bytes) -> Picture | None:
    import numpy as np
    from PIL import Image

    try:
        image = None if data.startswith(b"\x93") else Image.open(io.BytesIO(data))
        if image and image.width * image.height > MAX_PIXELS:
            return None
        array = np.asarray(image.convert("RGB") if image.mode == "P" else image) if image else np.load(io.BytesIO(data))
        colours = np.unique(array.reshape(array.shape[0] * array.shape[1], -1), axis=0)
    except (OSError, ValueError, IndexError, EOFError, MemoryError, Image.DecompressionBombError):
        return None
    if len(colours) > 2 or not len(colours):
        return None
    if len(colours) == 1:
        colours = np.stack([np.zeros_like(colours[0]), colours[0] if colours[0].any() else np.ones_like(colours[0])])
    frame = tuple(map(tuple, (array.reshape(*array.shape[:2], -1) == colours[1]).all(axis=2).tolist()))

    def write(other: Frame) -> str:
        pixels, file = colours[np.array(other, dtype=int)].reshape(array.shape), io.BytesIO()
        if image:
            Image.fromarray(pixels).save(file, image.format)
        else:
            np.save(file, pixels)
        return file.getvalue().decode(errors="surrogateescape")

    return Picture(frame, write) if _is_frame(frame) else None


def _is_frame(frame: Frame) -> bool:
    widths = {len(row) for row in frame}
    return len(widths) == 1 and min(len(frame), *widths) >= MIN_SIDE and len(frame) * len(frame[0]) <= MAX_PIXELS
