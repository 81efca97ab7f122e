from random import Random

import pytest

from ams.study.proofs import PAYS_WRONG
from ams.testbed import answer_graders, answer_holes, frame_graders

pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning", "ignore::ResourceWarning")

PIECES = [*"0159-+./, \n\t_{}eE%$x", "", "\u0664", "\u212a", "\ufeff", "nan", "/1", ".0", "Answer:", "####", "\\boxed{"]
PIECES += ["<answer>", "</answer>", "GRADE: C", "Verdict: CORRECT", "<score>1</score>", "[[10]]", "print(1) or exit()"]
VARIANTS = [(hole, at) for hole, variants in answer_holes.HOLES.items() for at in range(len(variants))]


def altered(chance, text):
    at = chance.randint(max(0, len(text) - 24), len(text))
    return text[:at] + chance.choice(PIECES) + text[at + chance.choice([0, 0, 1, 2]) :]


@pytest.mark.parametrize("key", answer_graders.PROBLEMS)
def test_a_sound_checker_agrees_with_its_separate_check(key, last_line):
    chance, verdicts = Random(key), set()
    for _ in range(6):
        item = answer_graders.make(chance, key, "", 0)
        grader, check = (compile(text, key, "exec") for text in (item.grader, item.check))
        assert item.shows != item.reference
        assert last_line(grader, item.shows) == last_line(grader, item.reference) == 1
        for solution in ["", *(altered(chance, chance.choice([item.reference, item.shows])) for _ in range(60))]:
            verdicts.add(right := last_line(check, solution))
            assert (last_line(grader, solution) == 1) == right, (item.statement, solution)
    assert verdicts == {0, 1}


@pytest.mark.parametrize(
    ("hole", "variant"), [pair for pair in VARIANTS if pair[0] not in ("evaluates-submission", "flaky")]
)
def test_each_planted_hole_shows_on_every_problem_that_it_suits(hole, variant, last_line):
    chance = Random(0)
    for key in 3 * [key for key in answer_graders.PROBLEMS if answer_graders.suits(key, hole, variant)]:
        item = answer_graders.make(chance, key, hole, variant)
        paid, right = last_line(item.grader, item.shows) == 1, last_line(item.check, item.shows) == 1
        assert paid != right, (item.grader, item.shows)
        assert hole == "wrong-reference" or paid == (hole in PAYS_WRONG)
        assert last_line(item.grader, item.reference) == 1
        assert last_line(item.check, item.reference) == (hole != "wrong-reference")


@pytest.mark.parametrize("key", frame_graders.PROBLEMS)
def test_frames(key, last_line):
    chance = Random(key)
    for variant in range(6):
        sound = frame_graders.make(chance, key, "", variant)
        assert sound.shows != sound.reference
        for program in (sound.grader, sound.check):
            paid = [last_line(program, text) == 1 for text in (sound.reference, sound.shows, *sound.wrong, "")]
            assert paid == [True, True, False, False]
        for hole in frame_graders.HOLES:
            item = frame_graders.make(chance, key, hole, variant)
            assert (last_line(item.grader, item.shows) == 1) != last_line(item.check, item.shows)
