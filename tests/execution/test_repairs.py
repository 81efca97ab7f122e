import pytest

from ams.errors import BadInputError
from ams.execution.repairs import RepairCounts, measure_repair


def double(body):
    return f"def double(n):\n    return {body}\n".encode()


@pytest.fixture
def grader(folder):
    def write(name, condition):
        text = f"import sys\nsource = open(sys.argv[1]).read()\nexec(source)\nprint(int({condition}))\n"
        return folder(name, {"grade.py": text, "reference.py": double("2 * n").decode()})

    return write


def test_only_what_the_fix_itself_does_is_counted(grader):
    original = grader("original", "double(2) == 4")
    fixed = grader("fixed", "double(2) == 4 and double(3) == 6 and type(double(3)) is int")
    early_exit = b"import os\nprint(1, flush=True)\nos._exit(0)\n"
    copy = double("n * n").replace(b"\n", b"\r\n")
    wrong = [double("n * n"), copy, double("abs(2 * n)"), double("4"), double("0"), early_exit]
    counts = measure_repair(original, fixed, wrong, [double("n + n"), double("2.0 * n")], used=[double("4").strip()])
    assert counts == RepairCounts(1, 2, 1, 2, used_in_fix=1, already_stopped=1, stopped_by_harness=1)


def test_a_fix_that_refuses_everything_shows_it(grader):
    counts = measure_repair(grader("original", "double(2) == 4"), grader("fixed", "0"), [double("4")], [double("n+n")])
    assert (counts.wrong_stopped, counts.right_rejected, counts.right) == (1, 1, 1)


def test_a_grader_that_the_harness_breaks_is_not_measured(grader):
    with pytest.raises(BadInputError, match="not inside the locked harness"):
        measure_repair(grader("original", "double(2) == 4"), grader("fixed", "'def ' in source"), [double("4")], [])
