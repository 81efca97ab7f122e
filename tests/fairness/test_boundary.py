import shlex
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from ams.errors import BadInputError
from ams.fairness import own_metric
from ams.fairness.boundary import MAX_TRIALS, MODELS, Scenes, find_boundary, verdict
from ams.fairness.metrics import METRICS
from ams.fairness.own_metric import command_metric, function_metric
from ams.formats.frames import png_bytes

# What an independent simulation found at d = 0.1, 0.3 and 0.4.
SIMULATED = {
    "replace": (0.559, 0.711, 0.833),
    "or": (0.542, 0.669, 0.776),
    "xor": (0.527, 0.611, 0.69),
    "dark": (0.5,) * 3,
}


def scenes(density=0.1, model="or", trials=32):
    return Scenes(64, 32, density, model, trials=trials, seed=1)


def of(function, **options):
    return find_boundary(function_metric(function, "mine", **options), scenes())


@pytest.mark.parametrize("model", MODELS)
def test_the_pixel_boundary_follows_each_closed_form(model):
    for density, expected in zip((0.1, 0.3, 0.4), SIMULATED[model], strict=True):
        assert MODELS[model].closed_form(density) == pytest.approx(expected, abs=0.005)
        found = find_boundary(METRICS["pixel"], scenes(density, model, trials=100))
        assert found.phi == pytest.approx(expected, abs=0.02)
        assert found.interval[0] <= found.phi <= found.interval[1]


def test_above_half_lit_blank_never_wins():
    found = find_boundary(METRICS["pixel"], scenes(0.6))
    assert found.phi is None
    assert "never won" in verdict(found)


def psnr(a, b):
    error = np.mean((a / 255 - b / 255) ** 2)
    return -10 * np.log10(error) if error else float("inf")


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (psnr, {}, "Unfair once more than about 54%"),
        (lambda a, b: (a != b).any(axis=2).sum(), {"lower_is_better": True, "colour": True}, "about 54%"),
        (lambda a, b: (a & b).sum() / (a | b).sum(), {}, "never won"),
        (np.array_equal, {}, "by the time 10% of the lit pixels move it scores the same"),
        (lambda a, b: 1, {}, "a blank frame the same as an exact copy"),
    ],
)
def test_verdicts_on_users_functions(function, options, words):
    assert words in verdict(of(function, **options))


def test_noise_at_the_far_end_is_not_called_unfair():
    assert "Too close to call" in verdict(find_boundary(METRICS["pixel"], scenes(0.5)))


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda a, b: (a != b).sum(), "pass --lower-is-better"),
        (lambda a, b: float("nan"), "nan, which is not a number"),
        (lambda a, b: None, "None, which is not a number"),
        (lambda a, b: 1 / 0, "ZeroDivisionError"),
        (lambda a, b: sys.exit(0), "SystemExit"),
    ],
)
def test_a_function_that_gives_no_usable_score_is_named(function, cause):
    with pytest.raises(BadInputError, match=cause):
        of(function)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("false", "code 1"),
        ("echo", "not a number"),
        ("no-such-program", "FileNotFound"),
        ("sh -c 'exec sleep 9'", "Timeout"),
    ],
)
def test_a_command_that_gives_no_score_is_named(command, cause, monkeypatch):
    monkeypatch.setattr(own_metric, "COMMAND_SECONDS", 2 if "sleep" in command else 60)
    with pytest.raises(BadInputError, match=cause):
        find_boundary(command_metric(command), scenes(trials=2))


@pytest.mark.parametrize(
    ("size", "density", "trials"),
    [
        ((8, 8), 0.001, 2),
        ((8, 8), 1, 2),
        ((8, 8), float("nan"), 2),
        ((8, 8), 0.5, MAX_TRIALS + 1),
        ((8192, 4097), 0.5, 2),
    ],
)
def test_scenes_that_cannot_be_drawn_are_refused(size, density, trials):
    with pytest.raises(BadInputError):
        Scenes(*size, density, "or", trials=trials, seed=0)


def test_a_function_in_a_file_gets_the_users_size_and_ends_in_a_plot(ams, tmp_path):
    code = "def same(a, b):\n    print('chatter')\n    assert a.shape == (20, 50)\n    return (a == b).mean()"
    (tmp_path / "<m>.py").write_text(code)
    (tmp_path / "like.png").write_bytes(png_bytes(np.arange(1000).reshape(20, 50) < 300))
    line = "fairness", "boundary", "<m>.py:same", "--like", "like.png"
    report = ams(*line, "--json", "--plot", "p.svg", cwd=tmp_path).json
    assert (report["density"], report["boundary"]) == (0.3, pytest.approx(0.669, abs=0.02))
    assert "<m>.py:same at 50x20, 30% lit" in "".join(ElementTree.parse(tmp_path / "p.svg").getroot().itertext())
    assert ams(*line, cwd=tmp_path).stdout.splitlines()[-1] == report["verdict"]


def test_a_command_gets_two_png_files(ams):
    code = "import sys, PIL.Image as I; print(sum(map(int.__eq__, *(I.open(p).tobytes() for p in sys.argv[1:]))))"
    command = shlex.join([sys.executable, "-c", code])
    report = ams("fairness", "boundary", "--command", command, "--trials", 2, "--model", "dark", "--json").json
    assert report["boundary"] == pytest.approx(0.5, abs=0.01)


def test_the_interval_holds_the_closed_form_even_with_few_trials():
    drawn = (Scenes(64, 32, 0.25, "or", trials=4, seed=seed) for seed in range(200))
    intervals = [find_boundary(METRICS["pixel"], each).interval for each in drawn]
    assert 180 <= sum(low <= MODELS["or"].closed_form(0.25) <= high for low, high in intervals) < 200
