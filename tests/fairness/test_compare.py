import io
import json
import os

import numpy as np
import pytest
from PIL import Image

from ams.errors import BadInputError
from ams.fairness.compare import compare, lit_share
from ams.fairness.parts.five_roms import CLAIMS, drawn
from ams.formats.frames import MAX_FRAME_BYTES, hex_rows, png_bytes, read_frame

VIP, OTHER = drawn(CLAIMS["a_shift"].vip), drawn(CLAIMS["a_shift"].other)
GREY = VIP * np.uint8(200)


def test_the_command_reports_blank_winning_and_never_imports_numba(ams, tmp_path):
    (tmp_path / "a.png").write_bytes(png_bytes(VIP))
    (tmp_path / "b.json").write_text(json.dumps({"rows": hex_rows(OTHER)}))
    done = ams("fairness", "compare", "a.png", "b.json", "--json", cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert list(done.json) == ["pixel", "block_ssim", "ssim", "gmsd"]
    assert done.json["pixel"] == {
        "candidate": 1 - 28 / 2048,
        "blank": 1 - 14 / 2048,
        "background": None,
        "winner": "blank",
    }
    assert "skimage" in done.stderr
    assert "numba" not in done.stderr
    assert "Drawing nothing scores" in ams("fairness", "compare", "a.png", "b.json", cwd=tmp_path).stdout


def test_a_light_background_does_not_hide_that_drawing_nothing_wins():
    pixel = compare(~VIP, ~OTHER)["pixel"]
    assert pixel.background > pixel.candidate > pixel.blank
    assert pixel.winner == "blank"


def test_grey_is_compared_with_colour_but_sizes_must_agree():
    tinted = np.dstack([GREY, GREY, GREY // 2])
    assert compare(GREY, tinted)["pixel"].winner == "tie"
    assert lit_share(255 - tinted) == lit_share(VIP) == 14 / 2048
    with pytest.raises(BadInputError, match="it is 64x31 and the reference is 64x32"):
        compare(VIP, VIP[1:])


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def turned():
    exif = Image.Exif()
    exif[0x0112] = 3
    return saved(Image.fromarray(GREY[::-1, ::-1]), exif=exif)


@pytest.mark.parametrize(
    "data",
    [
        *(saved(Image.fromarray(GREY).convert(mode)) for mode in ("L", "P", "RGB", "RGBA", "LA")),
        *(saved(Image.fromarray(GREY), kind, lossless=True) for kind in ("BMP", "GIF", "PPM", "TIFF", "WEBP")),
        saved(Image.fromarray(GREY.astype(np.uint16) * 257)),
        saved(Image.fromarray(np.dstack([np.full_like(GREY, 200), VIP * np.uint8(255)]))),
        turned(),
    ],
    ids=range(13),
)
def test_an_image_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "frame").write_bytes(data)
    assert np.array_equal(read_frame(tmp_path / "frame"), GREY)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.png", b"", "not an image"),
        ("a.png", png_bytes(VIP)[:60], "damaged"),
        ("a.png", saved(Image.new("1", (4097, 4096))), "16,777,216 pixels"),
        ("a.tiff", saved(Image.new("F", (4, 4)), "TIFF"), "no fixed range"),
        (
            "a.gif",
            saved(Image.fromarray(GREY), "GIF", append_images=[Image.fromarray(~GREY)], save_all=True),
            "several",
        ),
        ("a.json", b'{"rows": ["f0", "f"]}', "differ in length"),
        ("a.json", b'{"rows": ["zz"]}', "rows"),
        ("a.json", b'{"x": ' + b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_frame_is_refused(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(BadInputError, match=cause):
        read_frame(tmp_path / name)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    (path := tmp_path / "a.png").touch()
    os.truncate(path, MAX_FRAME_BYTES + 1)
    with pytest.raises(BadInputError, match="134,217,728 bytes"):
        read_frame(path)
