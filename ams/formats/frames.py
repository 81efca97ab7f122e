"""Frames in files: images, and the JSON that `ams chip8 run` writes.

{"rows": ["f000", "9000"]}      one hex string a row, top first, highest bit leftmost
"""

import io
import warnings
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from ams.errors import BadInputError
from ams.formats.disk import read_file
from ams.formats.text import as_utf8, json_faults

MAX_FRAME_PIXELS = 4096 * 4096
MAX_FRAME_BYTES = 128 << 20
_IMAGE_FORMATS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF", "WEBP")
_REMEDY = 'Give a PNG, PBM, BMP, GIF, JPEG, TIFF or WebP image, or a .json file of {"rows": [HEX, ...]}.'


class _Rows(msgspec.Struct):
    rows: Annotated[list[Annotated[str, msgspec.Meta(pattern=r"^[0-9a-fA-F]+$(?!\n)")]], msgspec.Meta(min_length=1)]


def read_frame(path: Path) -> NDArray[Any]:
    """An image as uint8, (height, width) if it is grey and (height, width, 3) if not; rows of hex as bool."""
    data = read_file(path, MAX_FRAME_BYTES)
    return _from_json(data, path) if path.suffix.lower() == ".json" else _from_image(data, path)


def _check_size(width: int, height: int, path: Path) -> None:
    if width * height > MAX_FRAME_PIXELS:
        raise BadInputError(path, f"it has more than {MAX_FRAME_PIXELS:,} pixels, the limit", "Crop it.")


def _from_json(data: bytes, path: Path) -> NDArray[np.bool_]:
    with json_faults(str(path), _REMEDY):
        rows = msgspec.json.decode(as_utf8(data, str(path)), type=_Rows).rows
    if len(set(map(len, rows))) > 1:
        raise BadInputError(path, "its rows differ in length", "Keep each row's leading zeros.")
    width = 4 * len(rows[0])
    _check_size(width, len(rows), path)
    packed = np.frombuffer(bytes.fromhex("".join(rows) + "0" * (len(rows) * len(rows[0]) % 2)), np.uint8)
    return np.unpackbits(packed, count=width * len(rows)).reshape(-1, width).view(np.bool_)


def _from_image(data: bytes, path: Path) -> NDArray[np.uint8]:
    try:
        # Pillow warns of large images, which the limit below refuses, and of damaged metadata.
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_IMAGE_FORMATS) as image:
            _check_size(*image.size, path)
            if getattr(image, "is_animated", False):
                raise BadInputError(path, "it holds several frames", "Save the one to be scored.")
            return _pixels(ImageOps.exif_transpose(image), path)
    except Image.DecompressionBombError:
        raise BadInputError(path, f"it has more than {MAX_FRAME_PIXELS:,} pixels, the limit", "Crop it.") from None
    except UnidentifiedImageError:
        raise BadInputError(path, "it is not an image", _REMEDY) from None
    except (OSError, ValueError, SyntaxError, TypeError, EOFError) as error:
        raise BadInputError(path, f"the image is damaged ({error})", "Save it again.") from None


def _pixels(image: Image.Image, path: Path) -> NDArray[np.uint8]:
    if image.mode.startswith("I;16"):  # Pillow's own conversion would clip at 255.
        return np.asarray(np.rint(np.asarray(image) / 257), np.uint8)
    if image.mode in ("I", "F"):
        raise BadInputError(path, "its samples have no fixed range", "Save it with 8 bits a channel.")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    pixels = np.asarray(image.convert("RGB"))
    return pixels[..., 0] if (pixels == pixels[..., :1]).all() else pixels


def hex_rows(frame: NDArray[np.bool_]) -> list[str]:
    return [row.tobytes().hex() for row in np.packbits(frame, axis=1)]


def png_bytes(frame: NDArray[Any], *, scale: int = 1) -> bytes:
    file = io.BytesIO()
    pixels = frame.repeat(scale, axis=0).repeat(scale, axis=1)
    Image.fromarray(pixels * np.uint8(255) if pixels.dtype == np.bool_ else pixels).save(file, "PNG", optimize=True)
    return file.getvalue()
