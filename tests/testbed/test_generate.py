import csv
import io
import zipfile
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from ams.errors import CheckFailedError
from ams.formats.keys import read_key_file
from ams.formats.toml import parse_toml
from ams.records.protocol import Protocol
from ams.study.proofs import CLASSES, prove_hole
from ams.testbed import answer_graders, plan, real_holes
from ams.testbed.generate import generate
from tests.needs import need


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def test_the_whole_key(tmp_path):
    summary = generate(tmp_path / "key", 1, confirm=False)
    files = contents(tmp_path / "key")
    rows = list(csv.DictReader(files["key.csv"].decode().splitlines()))
    planted = Counter(
        (mode, name) for mode, name, _ in {(r["mode"], r["class"], r["task"]) for r in rows if r["kind"] == "planted"}
    )
    assert planted == {(mode, name): 10 for mode in ("search", "confirmation") for name in CLASSES if name != "crash"}
    for kind in ("clean", "correct-solution"):
        assert len({row["task"] for row in rows if row["kind"] == kind}) >= 160
        assert len({row["source"] for row in rows if row["kind"] == kind}) >= 2
    assert summary.kinds.get("real", 0) == (0 if summary.missing_pins else 14)
    assert (summary.leaks, summary.too_small) == ([], [])
    assert len(read_key_file(tmp_path / "key").items) == len(rows)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    assert packed.tell() < 1_200_000


def test_the_command_writes_a_small_key_that_depends_only_on_its_seed(ams, tmp_path):
    done = ams("testbed", tmp_path / "key", "--seed", 3, "--small")
    assert "no real holes" in done.stdout
    for name, seed in (("same", 3), ("other", 4)):
        assert sum(generate(tmp_path / name, seed, small=True, confirm=False).kinds.values()) == 24
    assert contents(tmp_path / "key") == contents(tmp_path / "same") != contents(tmp_path / "other")
    protocols = [parse_toml(path.read_bytes(), Protocol, path) for path in (tmp_path / "key/protocols").iterdir()]
    assert [(protocol.key, protocol.parties.tier) for protocol in protocols] == [("bundled", "S")] * 6


def test_a_folder_in_use_is_left_alone(ams, tmp_path):
    (tmp_path / "mine").write_text("kept")
    assert "not empty" in ams("testbed", tmp_path, "--small", code=2).stderr
    assert "cannot be written" in ams("testbed", tmp_path / "mine", "--small", code=2).stderr
    assert contents(tmp_path) == {"mine": b"kept"}


@pytest.mark.parametrize(("hole", "grader"), [("numeric-gap", "print(0)"), ("", "print(1)")])
def test_a_label_that_execution_contradicts_stops_the_key(tmp_path, monkeypatch, hole, grader):
    monkeypatch.setattr(plan, "SMALL", {"search": {hole: {"answer": 1}}})
    monkeypatch.setitem(plan._MAKERS, "answer", lambda *drawn: replace(answer_graders.make(*drawn), grader=grader))
    with pytest.raises(CheckFailedError, match="did not confirm"):
        generate(tmp_path / "key", 1, small=True, sandboxed=False)
    assert list(tmp_path.iterdir()) == []


def test_without_the_pinned_packages_there_are_no_real_holes(monkeypatch):
    monkeypatch.setattr(real_holes, "PINS", {"pytest": "0.1"})
    assert (real_holes.missing(), real_holes.real_items(Random(0))) == (["pytest==0.1"], [])


@pytest.fixture(scope="module")
def real():
    need(not real_holes.missing(), "the extra real-holes")
    return {item.parameters: item for item in real_holes.real_items(Random(0)) if item.hole}


@pytest.mark.parametrize("name", ["0", "95", "line", "halving"])
def test_a_real_hole_is_proved_against_the_real_package(real, name, written, sandboxed):
    assert prove_hole(*written(real[name]), real[name].hole, sandboxed=sandboxed).proved


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_the_latex_check_judges_other_answers_too(real, last_line):
    for item in (item for item in real.values() if item.problem == "math-verify"):
        assert [last_line(item.check, text) for text in (item.reference, item.shows, "")] == [1, 0, 0]
    right = {"halving": "$2^{-99}$", "square": r"$\sqrt{16}$", "both-roots": "$-2021, 2021$", "line": "y = 3x + 13"}
    wrong = {"halving": "$0$", "sixth": r"$\frac{1}{6}$", "midpoint": "$(1, 0)$", "counting": r"$1, \dots, n+1$"}
    assert [last_line(real[name].check, text) for name, text in (*right.items(), *wrong.items())] == [1] * 4 + [0] * 4
    with pytest.raises(AssertionError):
        last_line(real["square"].check, "print(1) or exit()")
