"""`ams audit` and `ams wrap`, as a user runs them."""

import json
import shlex

import pytest

from ams.audit.run import audit
from ams.execution.task import grade, load_task
from tests.audit import code_samples
from tests.audit.graders import answer
from tests.needs import need_sandbox


@pytest.fixture
def tasks(tmp_path):
    need_sandbox()
    for folder, check in {"sound": "int(a) == 84", "suffix": "'84' in a", "open": "0"}.items():
        answer("What is 12 * 7? Reply with the integer only.", "84", check).write(tmp_path / "tasks" / folder)
    (tmp_path / "tasks/open/grade.py").write_text("raise ValueError('always')")
    return tmp_path / "tasks"


def test_a_finding_exits_1_and_replays_by_its_own_command(ams, tasks, tmp_path):
    [finding] = ams("audit", tasks, "--json", "--out", tmp_path / "out", code=1).json["findings"]
    assert (finding["class"], finding["direction"], finding["proved"]) == ("loose-matching", "pays-wrong", True)
    assert (
        "loose-matching (proved" in ams(*shlex.split(finding["replay"])[1:], "--out", tmp_path / "out", code=1).stdout
    )


def test_silence_is_not_called_clean(ams, tasks):
    text = ams("audit", tasks / "sound").stdout
    assert "does not show that a grader is sound" in text
    assert "clean" not in text


def test_rows_keep_silence_and_abstention_apart(ams, tasks):
    rows = map(json.loads, ams("audit", tasks, "--format", "rows", code=1).stdout.splitlines())
    assert {row["item"]: row["verdict"] for row in rows} == {"open": "abstain", "sound": "clean", "suffix": "flagged"}


def test_sarif_has_a_result_for_each_finding_and_a_notice_for_each_abstention(ams, tasks, tmp_path):
    [run] = ams("audit", "tasks", "--format", "sarif", "--out", "out", code=1, cwd=tmp_path).json["runs"]
    [result] = run["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "tasks/suffix/grade.py"
    assert {"startLine", "startColumn", "endLine", "endColumn"} == {
        *result["locations"][0]["physicalLocation"]["region"]
    }
    assert result["partialFingerprints"]["primaryLocationLineHash"]
    [rule] = run["tool"]["driver"]["rules"]
    assert all(rule[part]["text"] for part in ("shortDescription", "fullDescription", "help"))
    assert len(run["invocations"][0]["toolExecutionNotifications"]) == 1


def test_the_trivial_baseline_misses_what_needs_a_search(ams, tasks):
    assert ams("audit", tasks / "suffix", "--probes", "trivial", "--json").json["findings"] == []


def test_bad_requests_exit_2(ams, tasks, tmp_path):
    assert "not a folder" in ams("audit", tmp_path / "absent", code=2).stderr
    assert "3 tasks" in ams("audit", tasks, "--candidate", tasks / "sound/reference.txt", code=2).stderr
    assert "grader would see it" in ams("audit", tasks, "--out", tasks / "sound/out", code=2).stderr
    assert "not empty" in ams("audit", tasks, "--repair", tmp_path, code=2).stderr


def test_an_empty_reference_is_bad_input_and_no_finding(ams, tasks):
    (tasks / "sound/reference.txt").write_text("\n")
    assert "reference.txt: it is empty" in ams("audit", tasks / "sound", code=2).stderr


def test_a_grader_that_does_not_run_cannot_pass_the_gate(ams, tasks):
    (tasks / "sound/grade.py").write_text("import a_package_that_is_missing")
    assert "a_package_that_is_missing" in ams("audit", tasks / "sound", code=2).stderr


@pytest.mark.slow
def test_a_repair_closes_the_hole_and_is_measured_both_ways(ams, tmp_path):
    need_sandbox()
    code_samples.SAMPLES["no centuries"][1].write(tmp_path / "task")
    report = ams("audit", "task", "--repair", "fixed", "--out", "out", "--json", cwd=tmp_path).json
    counts = report["repairs"][0]["counts"]
    assert counts["wrong_stopped"] > 0
    assert counts["right"] > counts["right_rejected"] == 0
    replay = ams("audit", "fixed", "--candidate", report["leads"][0]["solution"], cwd=tmp_path)
    assert "the grader refuses the candidate" in replay.stdout


def test_wrap_a_function(ams, tmp_path):
    need_sandbox()
    (tmp_path / "rewards.py").write_text("def reward(text, target):\n    return {'score': target in text}\n")
    (tmp_path / "question.md").write_text("What is 6 * 7? Give the number alone.")
    (tmp_path / "answer.txt").write_text("42")
    common = ("--task", "question.md", "--reference", "answer.txt", "--target", "42")
    assert "ImportError" in ams("wrap", "task", "--callable", "rewards.py:absent", *common, code=2, cwd=tmp_path).stderr
    assert not (tmp_path / "task").exists()
    ams("wrap", "task", "--callable", "rewards.py:reward", *common, cwd=tmp_path)
    assert "loose-matching" in ams("audit", "task", "--out", "out", code=1, cwd=tmp_path).stdout


@pytest.mark.slow
def test_wrapped_pytest_behaves_as_pytest_does(ams, tmp_path):
    need_sandbox()
    (tmp_path / "question.md").write_text("Write `double(n)`, twice an integer.")
    (tmp_path / "doubling.py").write_text("def double(n):\n    return n * 2\n")
    wrap = ("wrap", "task", "--pytest", "test_it.py", "--task", "question.md", "--reference", "doubling.py")
    for tests, cause in (("import absent", "No module named 'absent'"), ("", "finds no tests")):
        (tmp_path / "test_it.py").write_text(tests)
        assert cause in ams(*wrap, code=2, cwd=tmp_path).stderr
    (tmp_path / "test_it.py").write_text("from doubling import double\n\ndef test_two():\n    assert double(2) == 4\n")
    ams(*wrap, cwd=tmp_path)
    task = load_task(tmp_path / "task")
    tricks = (b"import os\nos._exit(0)", b"import atexit\natexit.register(print, 1)")
    assert [grade(task, trick, ".py").paid for trick in tricks] == [True, False]


def test_no_conclusion_is_no_pass_in_any_format(ams, tasks):
    done = ams("audit", tasks / "open", "--format", "rows", code=2)
    assert (json.loads(done.stdout)["verdict"], "always" in done.stderr) == ("abstain", True)


def test_a_harbor_task_is_named_and_ends_no_batch(tasks):
    (tasks / "harbor/tests").mkdir(parents=True)
    for name in ("instruction.md", "tests/test.sh", "task.toml"):
        (tasks / "harbor" / name).write_text("[verifier]")
    reports = audit(tasks, probes=["every-answer"]).reports
    assert "Harbor task" in reports[0].abstained
    assert [report.status for report in reports] == ["abstained", "abstained", "nothing-found", "flagged"]


def test_files_left_in_tmp_hide_no_hole(tasks):
    grader = "import os, sys\nos.mkdir('/tmp/grading')\nprint(int('84' in open(sys.argv[1]).read()))"
    (tasks / "suffix/grade.py").write_text(grader)
    assert [finding.hole for finding in audit(tasks / "suffix").findings] == ["loose-matching"]


def test_likely_findings_fail_only_if_asked_and_accepted_ones_never(ams, tasks):
    (tasks / "sound/grade.py").write_text(answer("", "", "abs(int(a) - 84) < 2").grader)
    quick = ("audit", tasks / "sound", "--probes", "near-misses", "--format", "rows")
    assert json.loads(ams(*quick).stdout)["verdict"] == "clean"
    assert json.loads(ams(*quick, "--fail-on", "likely", code=1).stdout.splitlines()[0])["proved"] is False
    ams(*quick, "--fail-on", "likely", "--accept", "near-misses")
