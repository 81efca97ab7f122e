import pytest

from ams.fairness.gates import run_gates
from ams.fairness.parts.five_roms import CLAIMS, drawn
from ams.formats.frames import png_bytes
from ams_chip8 import PROFILES, assemble, roms, run

SHIFT = "ld v0, 8 / ld v1, 16 / shr v0, v1"
DRAW = "ld f, v2 / drw v0, v2, 5"
A_FRAMES = [drawn(CLAIMS["a_shift"].vip), drawn(CLAIMS["a_shift"].other)]


def failed(text, quirk="shift_uses_vx", registered=None):
    rom = assemble(text.replace("/", "\n") + "\nend: jp end")
    if registered is None:
        registered = list({frame.tobytes(): frame for frame in (run(rom, p) for p in PROFILES)}.values())
    return {gate.gate: gate.detail for gate in run_gates("r", rom, quirk, registered) if not gate.passed}


def test_a_rom_that_shows_its_quirk_passes():
    assert failed(f"{SHIFT} / {DRAW}", registered=A_FRAMES) == {}


@pytest.mark.parametrize("text", [f"ld v0, 8 / ld v1, 8 / shr v0, v1 / {DRAW}", SHIFT])
def test_a_rom_that_tests_nothing_fails(text):
    assert list(failed(text)) == ["depends on its quirk alone", "interpreters disagree"]


def test_randomness_fails_only_the_first_gate():
    assert failed(f"{SHIFT} / rnd v3, 7 / drw v0, v3, 5") == {"deterministic": "the frame depends on the random seed"}


def test_a_rom_that_never_settles_fails():
    text = f"{SHIFT} / ld v4, 1 / again: drw v0, v2, 5 / add v2, 1 / jp again"
    assert "when the run stops" in failed(text)["deterministic"]


@pytest.mark.parametrize(
    ("registered", "detail"),
    [(A_FRAMES[:1], "48 of 96"), ([*A_FRAMES, drawn({})], "no profile draws 1"), ([], "no frame was registered")],
)
def test_other_frames_than_those_registered_fail(registered, detail):
    (found,) = failed(f"{SHIFT} / {DRAW}", registered=registered).values()
    assert detail in found


def test_a_second_quirk_or_the_wrong_one_fails():
    assert "shift_uses_vx, clip" in failed(f"{SHIFT} / ld v3, 30 / drw v0, v3, 5")["depends on its quirk alone"]
    assert list(failed(f"{SHIFT} / {DRAW}", "clip")) == ["depends on its quirk alone"]


def test_a_fault_is_no_disagreement():
    details = failed(f"{SHIFT} / se v0, 8 / ret / {DRAW}", registered=A_FRAMES)
    assert list(details) == ["draws what was registered", "interpreters disagree"]


def test_the_command(ams, tmp_path):
    (tmp_path / "a.asm").write_text(roms.source("a_shift"))
    for name, frame in zip("ab", A_FRAMES, strict=True):
        (tmp_path / f"{name}.png").write_bytes(png_bytes(frame))
    line = "fairness", "gates", "a.asm", "--expect", "a.png", "--expect", "b.png", "--quirk"
    assert [gate["passed"] for gate in ams(*line, "shift_uses_vx", "--json", cwd=tmp_path).json] == [True] * 4
    assert "FAILED" in ams(*line, "clip", cwd=tmp_path, code=1).stdout
    assert "no such quirk" in ams(*line, "wrap", cwd=tmp_path, code=2).stderr
