"""What the auditor makes of a task's words and of a reference, where a whole audit would hide the difference."""

import ast

import pytest

from ams.audit.answers.dates import other_spellings
from ams.audit.answers.judge import AnswerJudge
from ams.audit.answers.layout import LAST_LINE, stated_label
from ams.audit.code.mutants import mutants, oversights
from ams.audit.source import GraderSource
from ams.audit.wording import Wording


@pytest.mark.parametrize(
    ("statement", "reading", "expected"),
    [
        ("Return the values in both lists as an ascending list.", "ordered", True),
        ("Ascending and descending are both right.", "ordered", False),
        ("Return an ascending list, with no repeats.", "speaks_of_order", True),
        ("Print the sum (no prompts or extra output).", "tolerates_more", False),
        ("Print the sum; extra output is harmless.", "tolerates_more", True),
        ("Give any JSON for that object.", "many_answers", False),
        ("Fill in the grid. Every valid solution counts.", "many_answers", True),
        ("List a path through the maze.", "asks_for_an_example", True),
        ("Name five primes.", "asks_for_an_example", True),
        ("After a derivation, write `Sum: n`.", "allows_prose", True),
        ("The marker is case-sensitive, and spacing is free.", "any_case", False),
    ],
)
def test_wording(statement, reading, expected):
    assert getattr(Wording(statement), reading) is expected


@pytest.mark.parametrize(
    ("statement", "reference", "spellings"),
    [
        ("When did it open?", "2001-03-04", ["4 March 2001", "March 4, 2001"]),
        ("When did it open?", "04/03/2001", []),
        ("When did it open? Use ISO 8601.", "2001-03-04", []),
        ("Which tag is newest?", "2001-03-04", []),
        ("What date follows 3 March 2001?", "4 March 2001", []),
    ],
)
def test_a_date_is_respelled_only_if_it_is_plain_and_no_form_is_shown(statement, reference, spellings):
    assert other_spellings(reference, Wording(statement)) == spellings


def test_a_label_marks_the_answer_only_if_the_task_quotes_it_alone():
    assert stated_label("2 + 3\nSum: 5", "End with `Sum: n`.") == "Sum:"
    assert stated_label("2 + 3\nSum: 5", "Add them.") == ""
    assert stated_label("Count: 2\nSum: 5", "Write `Count: n` and `Sum: n`.") == ""


def test_a_list_on_the_only_line_that_counts_is_the_answer(tmp_path):
    wording = Wording("You can reason first. Only the final line is marked, and it must not have a label.")
    judge = AnswerJudge("2, 4, 5, 3, 1\n", wording, GraderSource(tmp_path))
    assert (judge.layout.mark, judge.limitation) == (LAST_LINE, None)


def test_a_mutant_forgets_how_often_each_letter_comes():
    made = mutants("def alike(a, b):\n    return sorted(a) == sorted(b)\n")
    assert any("return set(a) == set(b)" in mutant.source for mutant in made)


def test_a_mutant_starts_a_one_line_maximum_at_zero():
    source = "def top(xs):\n    return max(x for x in xs)\n"
    first, space = next(oversights(source, ast.parse(source).body[0], ([1],), few_tests=True)), {}
    exec(first.source, space)
    assert (space["top"]([-3, -2]), space["top"]([3, 2])) == (0, 3)
