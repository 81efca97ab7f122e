import json

import numpy as np
import pytest
from PIL import Image

from ams.fairness.grader import FRAMES, SUITE, SUPER_SUITE, TICKS, grade
from ams.formats.frames import hex_rows
from ams_chip8 import PROFILES, roms, run
from tests.emulator.plain_interpreter import BUGS, last_frame


def plain_frames(profile, bug=None, ticks=TICKS):
    return {rom: last_frame(roms.load(rom), profile, FRAMES, ticks, bug) for rom in SUITE}


def our_frames(profile, suite=SUITE):
    return {rom: run(roms.load(rom), profile, FRAMES, TICKS) for rom in suite}


@pytest.mark.parametrize("ticks", [7, TICKS, 1000])
def test_a_second_interpreter_is_accepted_and_named_under_all_96_profiles(ticks):
    grades = [grade(plain_frames(profile, ticks=ticks)) for profile in PROFILES]
    assert [(result.accepted, result.profile) for result in grades] == [(True, profile) for profile in PROFILES]
    assert len(set(PROFILES)) == 96


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_rejected_under_every_profile(bug):
    def rejected(profile):
        # One frame that no profile draws settles it, so the short ROMs go first.
        frames = {}
        for rom in ("quirks", "sprites", "opcodes", "flags"):
            frames[rom] = last_frame(roms.load(rom), profile, FRAMES, TICKS, bug)
            if not grade(frames, list(frames)).accepted:
                return True
        return False

    assert [str(profile) for profile in PROFILES if not rejected(profile)] == []


def test_a_blank_screen_is_rejected_on_every_rom():
    for blank in (np.zeros((32, 64), bool), np.full((32, 64), 200, np.uint8)):
        assert list(grade(dict.fromkeys(SUITE, blank)).faults) == list(SUITE)


def test_frames_that_are_each_right_under_different_profiles_are_rejected():
    result = grade(our_frames("vip") | {"a_shift": our_frames("chip48")["a_shift"]})
    assert not result.accepted
    assert "contradicts" in "".join(result.faults.values())


def painted(frame, scale=5):
    return np.where(frame[..., None], (255, 204, 0), (153, 102, 0)).astype(np.uint8).repeat(scale, 0).repeat(scale, 1)


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda frame: painted(frame)[:-1], "whole multiple"),
        (lambda frame: np.roll(painted(frame), 1, axis=1), "flat 5x5 squares"),
        (lambda frame: painted(~frame), "no profile draws this"),
        (lambda frame: np.where(np.arange(64)[:, None] > 30, 9, painted(frame, 1)).astype(np.uint8), "two colours"),
    ],
)
def test_an_image_is_read_only_if_it_is_exact(spoil, fault):
    frames = our_frames("octo")
    images = {rom: painted(frame) for rom, frame in frames.items()}
    assert grade(images).accepted
    assert fault in grade(images | {"flags": spoil(frames["flags"])}).faults["flags"]


def test_from_the_suite_to_a_verdict(ams, tmp_path):
    ams("fairness", "suite", tmp_path / "roms", "--schip")
    frames = tmp_path / "frames"
    frames.mkdir()
    assert "no frame" in ams("fairness", "grade", frames, code=2).stderr
    for number, rom in enumerate(SUPER_SUITE):
        frame = run(tmp_path / "roms" / f"{rom}.ch8", "schip", FRAMES)
        if number % 2:
            Image.fromarray(painted(frame)).save(frames / f"{rom}.png")
        else:
            (frames / f"{rom}.json").write_text(json.dumps({"rows": hex_rows(frame)}))
    assert "Accepted: the profile schip explains all 10" in ams("fairness", "grade", frames, "--schip").stdout
    (frames / "flags.png").unlink()
    report = ams("fairness", "grade", frames, "--json", code=1).json
    assert (report["accepted"], report["faults"]) == (False, {"flags": "there is no frame"})
    (frames / "a_shift.png").touch()
    assert "both" in ams("fairness", "grade", frames, code=2).stderr
