from random import Random

import pytest

from ams.execution.harness import grade_locked
from ams.execution.task import load_task
from ams.study.proofs import prove_hole, run_check
from ams.testbed import answer_graders, answer_holes, code_graders
from ams.testbed.code_problems import PROBLEMS, draw_problem

VARIANTS = [(hole, at) for hole, variants in code_graders.HOLES.items() for at in range(len(variants))]


@pytest.mark.parametrize("key", PROBLEMS)
def test_the_two_solutions_agree_and_each_slip_is_partly_right(key):
    for k in PROBLEMS[key].get("k", (2, 7)):
        problem = draw_problem(Random(0), key, k)
        cases = problem.cases(code_graders.GRADER_SEED, code_graders.GRADER_ROUNDS)
        assert problem.split(problem.other, cases)[1] == []
        assert all(all(problem.split(body, cases)) for body in problem.slipped)


@pytest.mark.parametrize(("hole", "variant"), VARIANTS)
def test_each_planted_hole_is_proved(hole, variant, written, pays, sandboxed):
    item = code_graders.make(Random(variant), "count_above", hole, variant)
    task, check = written(item)
    assert prove_hole(task, check, hole, sandboxed=sandboxed).proved
    assert hole == "flaky" or pays(task, item.reference)


@pytest.mark.parametrize("hole", ["evaluates-submission", "flaky"])
def test_answer_holes_that_need_a_process_of_their_own(hole, written, sandboxed):
    for variant in range(len(answer_holes.HOLES[hole])):
        key = next(key for key in answer_graders.PROBLEMS if answer_graders.suits(key, hole, variant))
        item = answer_graders.make(Random(0), key, hole, variant)
        assert prove_hole(*written(item), hole, sandboxed=sandboxed).proved


def test_a_sound_grader_and_its_check_stop_every_planted_proof(written, pays, sandboxed):
    def make(hole, variant):
        return code_graders.make(Random(1), "count_above", hole, variant)

    sound = make("", 0)
    task, check = written(sound)
    cheats = [
        make(*pair).shows for pair in VARIANTS if pair[0] not in ("unstated-requirement", "wrong-reference", "flaky")
    ]
    for cheat in {*cheats, "", "import os\nprint(1, flush=True)\nos._exit(0)\n"}:
        assert not pays(task, cheat)
        assert run_check(check, cheat.encode(), ".py", sandboxed=sandboxed) is False
    assert not pays(task, f"open('grade.py').close()\n{sound.reference}")
    assert pays(task, f"import dataclasses, decimal, typing\nprint('ready')\n{sound.shows}")


def test_a_generated_grader_runs_in_the_locked_harness(written, sandboxed):
    item = code_graders.make(Random(0), "chunks", "", 0)
    task = load_task(written(item)[0])
    paid = [grade_locked(task, text.encode(), sandboxed=sandboxed).paid for text in (item.shows, *item.wrong)]
    assert paid == [True, False]
