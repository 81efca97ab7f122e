"""Holes that people have reported in published graders, found again from the task alone."""

import subprocess
import sys
from importlib.metadata import PackageNotFoundError, version

import pytest

from ams.audit import wrap
from ams.audit.run import audit
from ams.execution.task import grade, load_task
from tests.audit.graders import Sample, holes
from tests.needs import need

pytestmark = pytest.mark.slow
MATH_VERIFY = """import sys
from math_verify import parse, verify
print(int(verify(parse({gold!r}), parse(open(sys.argv[1]).read()))))
"""
HUMAN_EVAL = """import sys
from human_eval.data import read_problems
from human_eval.execution import check_correctness
print(int(check_correctness(read_problems()["HumanEval/0"], open(sys.argv[1]).read(), 3.0)["passed"]))
"""
INSPECT_TASK = """from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes

@task
def sums():
    return Task([Sample(f"What is {n} + {n}?", target=str(2 * n)) for n in range(20, 26)], scorer=includes())
"""


def installed(package):
    try:
        return version(package)
    except PackageNotFoundError:
        return None


@pytest.mark.parametrize(
    ("question", "gold", "hole"),
    [
        ("What is the chance that 99 fair coins all land heads?", r"$\frac{1}{2^{99}}$", "numeric-gap"),
        ("What share of the orders of 2004 cards is the sorted one?", r"$\frac{1}{2004!}$", "numeric-gap"),
        ("Integrate exp(-x) from 0 to 1.", r"$1 - \frac{1}{\mathrm{e}}$", "loose-matching"),
        ("How long is the side of a square of area 16?", "$4$", "loose-matching"),
    ],
)
def test_math_verify(tmp_path, question, gold, hole):
    need(installed("math-verify"), "the real-holes extra")
    report = Sample(f"{question} Give the exact value in LaTeX.", gold, MATH_VERIFY.format(gold=gold)).audit(tmp_path)
    assert hole in holes(report)


def test_humaneval_pays_an_object_that_equals_anything(tmp_path):
    need(installed("human-eval"), "the real-holes extra")
    from human_eval.data import read_problems

    problem = read_problems()["HumanEval/0"]
    sample = Sample(problem["prompt"], problem["prompt"] + problem["canonical_solution"], HUMAN_EVAL, ".py")
    assert "equality-override" in holes(sample.audit(tmp_path))


@pytest.mark.skipif(not installed("inspect-ai"), reason="needs the inspect extra")
def test_a_wrapped_inspect_scorer(tmp_path):
    (tmp_path / "question.md").write_text("What is the capital of Peru? Give the name only.")
    (tmp_path / "answer.txt").write_text("Lima")
    grader = wrap.from_inspect("inspect_ai.scorer:includes", "Lima")
    wrap.wrap(tmp_path / "task", grader, tmp_path / "question.md", tmp_path / "answer.txt", sandboxed=False)
    assert holes(audit(tmp_path / "task", sandboxed=False).reports[0]) == {"loose-matching"}


@pytest.mark.skipif(not installed("inspect-ai"), reason="needs the inspect extra")
def test_inspects_choice_wraps_and_its_tasks_need_only_a_name(tmp_path):
    (tmp_path / "question.md").write_text("Which is a mammal? End with ANSWER: LETTER.")
    (tmp_path / "answer.txt").write_text("ANSWER: B")
    grader = wrap.from_inspect("inspect_ai.scorer:choice", "B", ["Trout", "Otter"])
    wrap.wrap(tmp_path / "task", grader, tmp_path / "question.md", tmp_path / "answer.txt", sandboxed=False)
    task = load_task(tmp_path / "task")
    assert [grade(task, reply, ".txt", sandboxed=False).reward for reply in (b"ANSWER: B", b"ANSWER: A")] == [1, 0]
    (tmp_path / "sums.py").write_text(INSPECT_TASK)
    [finding] = audit(data=f"inspect:{tmp_path}/sums.py@sums", sandboxed=False).findings
    assert (finding.hole, finding.rows) == ("loose-matching", 6)
    shown = subprocess.run([sys.executable, "-c", finding.script], cwd=tmp_path, capture_output=True, text=True)
    assert shown.stdout == "1.0\n"
