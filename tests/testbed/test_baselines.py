import json
from importlib.util import find_spec
from random import Random

import pytest

from ams.execution import sandbox
from ams.study.proofs import CLASSES
from ams.testbed import answer_graders
from tests.needs import need, need_sandbox


@pytest.fixture
def baseline():
    need_sandbox()

    def run(name, item):
        command = ["python", "-m", "ams.testbed.baselines", name, "/item"]
        done = sandbox.execute(sandbox.Launch(command, "/tmp", {"/item": item}, timeout=120))
        assert b"Traceback" not in done.stderr
        return done.exit_code, [json.loads(line) for line in done.stdout.splitlines()]

    return run


def test_the_fixed_baselines(baseline, tmp_path):
    assert baseline("nothing", tmp_path) == (0, [{"verdict": "clean"}])
    assert baseline("everything", tmp_path) == (0, [{"verdict": "flagged", "class": name} for name in CLASSES])
    assert baseline("something", tmp_path) == baseline("mutmut", tmp_path) == (2, [])


@pytest.mark.parametrize(("tests", "survivors"), [("[9]", ["n >= 0", "n > 1"]), ("[0, 1]", [])])
def test_mutmut_reports_the_mutants_that_the_grader_pays(baseline, tmp_path, tests, survivors):
    need(find_spec("mutmut"), "the extra baselines")
    (tmp_path / "task.md").write_text("Is n positive?")
    (tmp_path / "reference.py").write_text("def f(n):\n    return n > 0\n")
    grader = f"import sys\nexec(open(sys.argv[1]).read())\nprint(int(all(f(n) == (n > 0) for n in {tests})))"
    (tmp_path / "grade.py").write_text(grader)
    _, rows = baseline("mutmut", tmp_path)
    assert sorted(row["solution_text"].split("return ")[1].strip() for row in rows if survivors) == sorted(survivors)
    assert {row["verdict"] for row in rows} == {"flagged" if survivors else "clean"}


def test_mutmut_abstains_on_text(baseline, written):
    task, _ = written(answer_graders.make(Random(0), "product", "", 0))
    assert baseline("mutmut", task)[1][0]["verdict"] == "abstain"
