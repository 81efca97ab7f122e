import pytest

from ams.cli.graders.fairness import MAX_RUNS
from ams.errors import BadInputError
from ams.fairness.gradings import printed_assertions, read_gradings
from ams.fairness.numbers import fairness_numbers
from tests.needs import need_sandbox


def counts(sheet):
    numbers = fairness_numbers(read_gradings(sheet.replace(" ", "\n").encode(), "g.csv"))
    return [(number.rate.k, number.rate.n) for number in numbers.values()]


def test_one_refusal_in_several_runs_counts_and_one_run_measures_no_disagreement():
    assert counts("solution,passed a,yes a,yes b,yes b,no c,no c,no d,yes") == [(2, 4), (1, 3), (0, 0)]


def test_an_assertion_is_open_if_correct_work_always_fails_it_or_it_is_marked_so():
    sheet = (
        "solution,run,assertion,passed,stated a,1,order,no, a,2,order,no, a,1,flaky,no, a,2,flaky,yes, "
        "b,1,order,yes, b,1,spelling,yes,no b,1,sum,yes,yes"
    )
    assert counts(sheet) == [(1, 2), (0, 1), (2, 4)]


def test_the_graders_own_verdict_outranks_its_assertions():
    assert counts("solution,assertion,passed a,style,no a,,yes")[0] == (0, 1)


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("solution,passed a,0.5", "row 2: `passed` is '0.5'"),
        ("solution,passed a,", "row 2: `passed` is ''"),
        ("solution,passed ,yes", "row 2: `solution` is empty"),
        ("solution,run,passed a,1,yes a,1,no", "row 3: it repeats"),
        ("solution,run,passed a,1,yes a,,no", "row 3: `run` is empty"),
        ("solution,passed sort,yes Sort.,no", "row 3: `solution` is 'Sort.', and an earlier row has 'sort'"),
        ("solution,passed", "no rows"),
    ],
)
def test_a_sheet_that_cannot_be_counted_is_refused(sheet, cause):
    with pytest.raises(BadInputError, match=cause):
        counts(sheet)


def test_printed_assertions():
    output = "1..5\nok 1 - sum\r\nnot ok 2 - order\nok 3 - order\nnot ok 4 later # TODO\nok 5\nokay\nok\n1"
    assert printed_assertions(output) == {"sum": True, "order": False, "5": True}


def test_a_sheet_gives_intervals_that_allow_for_tasks(ams, tmp_path):
    rows = [f"t{task},s{solution},{task > 0}" for task in range(4) for solution in range(5)]
    (sheet := tmp_path / "g.csv").write_text("\n".join(["task,solution,passed", *rows]))
    report = ams("fairness", "numbers", sheet, "--json").json
    refused = report["refused"]
    assert (refused["k"], refused["n"], refused["wilson"]) == (5, 20, pytest.approx([0.1119, 0.4687], abs=1e-4))
    assert refused["clustered"][1] > refused["wilson"][1]
    assert report["inconsistent"]["wilson"] is None
    assert "Disagreement with itself: not measured" in ams("fairness", "numbers", sheet).stdout


def test_a_task_is_run_on_each_distinct_solution(ams, tmp_path):
    need_sandbox()
    grader = (
        "import sys\nwords = open(sys.argv[1]).read().split()\n"
        "checks = {'both': set(words) == {'2', '3'}, 'order': words == ['2', '3']}\n"
        "for name, held in checks.items(): print('ok' if held else 'not ok', name)\n"
        "print(int(all(checks.values())))"
    )
    files = {"task/task.md": "List the primes below 4.", "task/grade.py": grader, "task/reference.txt": "2 3"}
    files |= {"right/same.txt": "2 3", "right/lines.txt": "2\n3", "right/down.txt": "3 2", "right/twin.txt": "3 2"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    report = ams("fairness", "numbers", "task", "right", "--json", cwd=tmp_path).json
    assert [(number["k"], number["n"]) for number in report.values()] == [(1, 2), (0, 2), (1, 2)]
    assert report["left_open"]["cases"] == [{"task": "", "name": "order"}]
    assert "other than its reference" in ams("fairness", "numbers", "task", cwd=tmp_path, code=2).stderr


def test_runs_are_limited(ams, tmp_path):
    assert "--runs" in ams("fairness", "numbers", tmp_path, "--runs", MAX_RUNS + 1, code=2).stderr
