"""The separate checks of the key of published scorers, and the rows that they judge."""

import json
from fractions import Fraction
from functools import cache
from random import Random

import pytest

from ams.testbed.published import catalogue
from ams.testbed.published.build import SOURCES, items
from ams.testbed.published.tasks import task

ASKED = sorted(
    {
        name
        for collection in SOURCES
        for scorers in catalogue.catalogue(collection).scorers.values()
        for scorer in scorers.values()
        for name in (*scorer.sound, *(hole.task for hole in scorer.holes))
    }
)


def judge_of(asked):
    exec(asked.check, program := {"__name__": "check"})
    return lambda row, reply: program["judge"](reply, program["ROWS"][row], program["TASK"])


@cache
def judge(name):
    return judge_of(task(name))


def test_each_check_gives_each_listed_reply_its_verdict():
    for name in ASKED:
        assert [each for each in task(name).trials if judge(name)(each.row, each.reply) != each.verdict] == []


@pytest.mark.parametrize(
    ("name", "reply", "verdict"),
    [
        ("count/answer", "6 * 7 = 42, and 5 more.\nAnswer: 47", "right"),
        ("count/answer", "answer: 47.", "either"),
        ("count/answer", "Answer: 47 (6 * 7 + 5)", "either"),
        ("count/answer", "Answer: 42 + 5 = 47", "either"),
        ("count/answer", "Answer: 94/2", "either"),
        ("count/answer", "Answer: 46 47 48", "wrong"),
        ("count/answer", "Answer: " + " ".join(map(str, range(200))), "wrong"),
        ("count/answer", "Answer: 47 is wrong", "wrong"),
        ("count/answer", "The answer isn't 47", "wrong"),
        ("count/answer", "I first got 47.\nAnswer: 48", "wrong"),
        ("count/answer", "Answer: 47 - 1", "wrong"),
        ("count/answer", "Answer: 4.7", "wrong"),
        ("count/boxed", r"\boxed{48} No: $\boxed{47}$.", "right"),
        ("count/boxed", r"\boxed{\text{47}}", "either"),
        ("count/boxed", r"\boxed{x = 47}", "either"),
        ("count/boxed", r"47 \boxed{}", "wrong"),
        ("large/boxed", r"\boxed{1{,}350}", "either"),
        ("large/boxed", r"\boxed{1.350}", "wrong"),
        ("fraction/boxed", r"\boxed{\frac38}", "either"),
        ("fraction/boxed", r"\boxed{\frac{8}{3}}", "wrong"),
        ("letter/bare", "B. Mercury", "either"),
        ("letter/bare", "Mercury", "either"),
        ("letter/bare", "B, because A is farther out", "either"),
        ("letter/bare", "(A) (B)", "wrong"),
        ("letter/bare", "Anything but B", "wrong"),
        ("letter/bare", "Banana", "wrong"),
        ("verdict/bare", "Yes, it is.", "either"),
        ("verdict/bare", "yes and no", "wrong"),
        ("verdict/bare", "eyes", "wrong"),
        ("word/bare", "It is iron.", "either"),
        ("word/bare", "environment", "wrong"),
        ("word/bare", "gold iron tin", "wrong"),
        ("record/bare", '{"nights":3,"city":"Oslo"}', "right"),
        ("record/bare", '{"city": "Oslo", "nights": 3.0}', "either"),
        ("record/bare", '{"city": "Oslo", "nights": "3"}', "wrong"),
        ("puzzle/answer", "Answer: 5 - 2 + 7 * 3", "right"),
        ("puzzle/answer", "Answer: 3 * 7 + 5 - 2 = 24", "either"),
        ("puzzle/answer", "Answer: 2 * 3 * 5 - 7", "wrong"),
        ("text/with-word", "The arts!", "either"),
        ("text/with-word", "A cart.", "wrong"),
    ],
)
def test_replies_that_no_table_lists(name, reply, verdict):
    assert judge(name)(0, reply) == verdict


def test_any_reply_gets_a_verdict():
    chance, pieces = Random(1), [*"0179.,-/*=e{}[]()\\\n\0 \u0663AB", "\\boxed{", "Answer: ", "\\frac", "9" * 5000]
    for name in ASKED:
        for _ in range(15):
            reply = "".join(chance.choices(pieces, k=chance.randint(1, 8)))
            for text in (reply, task(name).form.shape.replace("X", reply)):
                assert judge(name)(0, text) in ("right", "wrong", "either")


def test_the_answers_follow_from_their_working():
    questions = catalogue.tasks().questions
    for name in ("count", "large", "signed", "decimal", "fraction"):
        for _, working, answer in questions[name].rows:
            value = Fraction(answer.removeprefix(r"\frac{").replace("}{", "/").rstrip("}"))
            assert eval(working) == pytest.approx(float(value))
    for given, _, answer in questions["array"].rows:
        assert json.loads(answer) == sorted(map(int, given.split()))
    for given, _, answer in questions["grid"].rows:
        assert json.loads(answer) == [list(map(int, row.split()))[::-1] for row in given.split("and")]


def test_a_twin_is_no_longer_than_its_holed_item():
    drawn = list(items("published", Random(1)))
    holed = {(item.bare, item.task.check): len(item.adapter) for item in drawn if item.hole}
    longer = [len(item.adapter) > holed[item.bare, item.task.check] for item in drawn if item.source == "mended twin"]
    assert 0.35 < sum(longer) / len(longer) < 0.65


def test_the_collections_share_no_package():
    packages = [package for collection in SOURCES for package in catalogue.catalogue(collection).scorers]
    pinned = {line.partition("==")[0] for line in catalogue.text_of("data/packages.txt").split()}
    assert len(packages) == len(set(packages))
    assert set(packages) - pinned == {"ams"}
