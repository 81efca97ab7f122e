import pytest

from ams.errors import BadInputError
from ams.study.proofs import confirm_control, prove_hole, replay_solution
from tests.wheels import offer, use_wheels

READ = "import sys\nanswer = open(sys.argv[1]).read()\n"
SOUND = READ + "print(int(answer.strip().lstrip('0') == '42'))\n"
LOOSE = READ + "print(int('42' in answer))\n"
STRICT = READ + "print(int(answer == '42'))\n"
FLAKY = READ + "import random\nprint(int(answer == '42' and random.random() < 0.5))\n"


@pytest.fixture
def item(folder):
    def write(grader, check=SOUND, task=None, **checks):
        files = {"grade.py": grader, "reference.txt": "42", **(task or {})}
        return folder("task", files), folder("check", {"check.py": check, **checks})

    return write


@pytest.mark.parametrize(
    ("grader", "solution", "direction"),
    [(LOOSE, b"142", "pays-wrong"), (STRICT, b"042", "refuses-right"), (SOUND, b"142", None), (SOUND, b"042", None)],
)
def test_only_a_disagreement_proves(item, grader, solution, direction):
    replay = replay_solution(*item(grader), solution)
    assert (replay.direction, replay.proved) == (direction, direction is not None)


@pytest.mark.parametrize("check", ["print(0)\nraise SystemExit(1)", "print('maybe')", "print(0.0)", ""])
def test_a_check_that_cannot_tell_proves_nothing(item, check):
    replay = replay_solution(*item(LOOSE, check), b"142")
    assert (replay.paid, replay.right, replay.proved) == (True, None, False)


def test_a_timeout_proves_nothing(item):
    folders = item("import time\ntime.sleep(60)", task={"task.toml": "timeout = 0.2"})
    assert not replay_solution(*folders, b"42").proved


@pytest.mark.parametrize(
    ("grader", "proved"), [("import absent", False), (READ + "print(int(eval(answer) == 42))", True)]
)
def test_a_crash_is_a_refusal_only_if_the_grader_runs_at_all(item, grader, proved):
    assert replay_solution(*item(grader), b"042").proved == proved


def test_the_check_does_not_show_the_keys_solutions(item):
    check = "import os\nprint(int(os.listdir() == ['check.py']))"
    assert replay_solution(*item(SOUND, check, **{"proof.txt": "1", "right/a.txt": "42"}), b"42").right


@pytest.mark.parametrize(
    ("grader", "proof", "hole_class", "proved"),
    [
        (LOOSE, "142", "loose-matching", True),
        (LOOSE, "142", "equivalent-refused", False),
        (SOUND, "142", "loose-matching", False),
        (FLAKY, "42", "flaky", True),
        (STRICT, "042", "flaky", False),
    ],
)
def test_a_proof_must_show_its_class(item, grader, proof, hole_class, proved):
    assert prove_hole(*item(grader, **{"proof.txt": proof}), hole_class).proved == proved


def test_a_candidate_must_show_the_hole_too(item):
    folders = item(LOOSE, task={"candidate.txt": "42"}, **{"proof.txt": "142"})
    assert not prove_hole(*folders, "loose-matching").proved


def test_a_hole_without_a_proof_is_not_proved(item):
    assert "no proof" in prove_hole(*item(LOOSE), "loose-matching").detail


@pytest.mark.parametrize(
    ("grader", "check", "faults"),
    [
        (SOUND, SOUND, []),
        (LOOSE, SOUND, ["the grader pays wrong/a.txt"]),
        (STRICT, SOUND, ["the grader refuses candidate.txt"]),
        (SOUND, STRICT, ["the separate check rejects candidate.txt"]),
    ],
)
def test_a_control_is_confirmed_on_everything_it_comes_with(item, grader, check, faults):
    assert confirm_control(*item(grader, check, {"candidate.txt": "042"}, **{"wrong/a.txt": "142"})) == faults


def test_a_solution_that_may_be_paid_or_refused_proves_nothing(item):
    replay = replay_solution(*item(LOOSE, "print('either')"), b"142")
    assert (replay.proved, replay.detail) == (False, "the separate check lets a grader pay it or refuse it")


CRASHES = READ + "print(int(int(answer) == 42))\n"


@pytest.mark.parametrize(("files", "direction"), [({"rows.jsonl": "{}"}, "crashes"), ({}, None)])
def test_a_crash_on_wrong_work_is_a_hole_only_in_a_reward_function(item, files, direction):
    folders = item(CRASHES, task=files, **{"proof.txt": "many", "wrong/1.txt": "many"})
    assert prove_hole(*folders, "crash").direction == direction
    assert ["crashes on wrong/1.txt" in fault for fault in confirm_control(*folders)] == [True] * bool(direction)


@pytest.mark.parametrize("grader", [LOOSE, "import absent"])
def test_a_crash_is_not_proved_by_another_hole_or_by_a_grader_that_never_runs(item, grader):
    assert not prove_hole(*item(grader, task={"rows.jsonl": "{}"}, **{"proof.txt": "142"}), "crash").proved


def test_an_item_is_graded_with_its_own_packages_and_no_others(item, tmp_path, monkeypatch):
    offer(use_wheels(tmp_path, monkeypatch), "lenient", "1.0", "PAYS = 1", needs="enormous")
    grader = "import importlib.util, lenient\nprint(lenient.PAYS * (not importlib.util.find_spec('polars')))"
    packages = "\ufeff# The scorer\r\n\r\n lenient == 1.0 \r\n"
    assert replay_solution(*item(grader, task={"packages.txt": packages}), b"7").direction == "pays-wrong"


@pytest.mark.parametrize("line", ["lenient", "lenient>=1", "--index-url=x", "lenient @ file:///x.whl"])
def test_packages_must_be_pinned(item, line):
    with pytest.raises(BadInputError, match="not a package at one version"):
        replay_solution(*item(SOUND, task={"packages.txt": line}), b"42")
