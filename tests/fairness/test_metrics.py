import json
import subprocess
import sys

import numpy as np
import pytest
from skimage.metrics import structural_similarity

from ams.errors import BadInputError
from ams.fairness.metrics import METRICS, block_ssim
from ams_chip8 import Profile, roms, run


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, dtype=np.uint8)


def test_the_five_roms_and_their_scores_come_out(shared):
    expected = json.loads((shared / "data/chip8/five-roms.json").read_text())
    assert [name.lower() for name in expected] == list(roms.FIVE)
    for name, record in expected.items():
        rom = roms.load(name.lower())
        assert rom == bytes.fromhex(record["rom_hex"])
        vip, flipped = (run(rom, p, frames=5) for p in ("vip", Profile().changed(*roms.FIVE[name.lower()])))
        assert [np.packbits(row).tobytes().hex() for row in vip] == record["rows_vip"]
        assert [np.packbits(row).tobytes().hex() for row in flipped] == record["rows_quirk_flipped"]
        for side, reference, other in (("reference_vip", vip, flipped), ("reference_flipped", flipped, vip)):
            for key, metric in METRICS.items():
                ours = {"divergent": metric.score(reference, other), "blank": metric.score(reference, vip & False)}
                assert ours == pytest.approx(record[side][key], abs=1e-12)


def test_block_ssim_is_scikit_images_formula_on_each_block():
    a, b = noise(14, 21), noise(14, 21, seed=1)
    blocks = [np.s_[y : y + 7, x : x + 7] for y in (0, 7) for x in (0, 7, 14)]
    expected = np.mean([structural_similarity(a[at], b[at], use_sample_covariance=False) for at in blocks])
    assert block_ssim(a[None, None], b[None, None], block=7)[0] == pytest.approx(expected)


def test_blocks_that_do_not_tile_the_frame_still_score_its_edge():
    frame = run(roms.load("c_clip"))[None, None] * np.uint8(255)
    assert block_ssim(frame, frame * 0, block=10)[0] == pytest.approx(1 - 40 / 2048, abs=1e-4)


@pytest.mark.parametrize("shape", [(1, 1), (2, 9), (5, 4), (13, 29), (9, 11, 3)])
@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_any_size_scores_and_a_frame_is_its_own_best_match(metric, shape):
    a, b = noise(*shape), noise(*shape, seed=1)
    assert metric.score(a, a) == pytest.approx(0 if metric.lower_is_better else 1)
    assert metric.lead(metric.score(a, a), metric.score(a, b)) >= 0
    assert metric.score(a, b) == pytest.approx(metric.score(b, a))


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_batches_and_colour_agree_with_single_grey_frames(metric):
    a, b = noise(70, 32, 64) // 128, noise(70, 32, 64, seed=1) // 128
    singles = [metric.score(*pair) for pair in zip(a, b, strict=True)]
    assert metric.score_batch(a, b) == pytest.approx(singles)
    assert metric.score(np.dstack([a[0]] * 3), np.dstack([b[0]] * 3)) == pytest.approx(singles[0])


def test_a_pixel_is_right_only_in_every_channel():
    a = noise(2, 2, 3)
    b = a.copy()
    b[0, 0, 1] ^= 1
    assert METRICS["pixel"].score(a, b) == 0.75


@pytest.mark.parametrize(("other", "cause"), [(noise(4, 5), "shapes"), (np.zeros((4, 4)), "float64")])
def test_frames_that_do_not_match_are_refused(other, cause):
    with pytest.raises(BadInputError, match=cause):
        METRICS["pixel"].score(noise(4, 4), other)


def test_neither_the_emulators_package_nor_the_metrics_import_numba():
    code = (
        "import sys, ams_chip8, ams_chip8.roms, ams.scoring.predictions; assert 'numpy' not in sys.modules\n"
        "import numpy, ams.fairness.metrics as m; frame = numpy.eye(8, dtype=bool)\n"
        "[metric.score(frame, frame) for metric in m.METRICS.values()]; assert 'numba' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
