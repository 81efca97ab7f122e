import msgspec
import pytest

from ams.errors import BadInputError
from ams.formats.toml import parse_toml
from ams.records.predictions import (
    MAX_PICTURE_CHARACTERS,
    MAX_PREDICTIONS,
    Observation,
    Picture,
    Predictions,
    decimal_text,
)
from ams.scoring.predictions import judge


def study(*rules):
    tables = [
        f'[[predictions]]\nid = "p{n}"\nstatement = "s"\nfalsifier = "f"\n{rule}\n' for n, rule in enumerate(rules)
    ]
    return parse_toml(("study = 's'\ntitle = 'T'\n" + "".join(tables)).encode(), Predictions, "p.toml")


@pytest.mark.parametrize(
    ("rule", "value", "outcome", "distance"),
    [
        ("expected = 0.7\ntolerance = 0.1", "0.8", "confirmed", "0"),  # In floats, 0.8 - 0.7 > 0.1.
        ("expected = 0.7\ntolerance = 0.1", "0.6", "confirmed", "0"),
        ("expected = 0.7\ntolerance = 0.1", "0.809", "falsified", "0.009"),
        ("expected = 0.7\ntolerance = 0.1", "0.5", "falsified", "0.1"),
        ("expected = 1e29\ntolerance = 0", f"1{'0' * 29}.{'0' * 29}1", "falsified", f"0.{'0' * 29}1"),
        ("at_least = 0", "0", "confirmed", "0"),
        ("above = 0", "-0.0", "falsified", "0"),
        ("at_most = -2", "98", "falsified", "100"),
        ("at_least = 1\nbelow = 2", "2", "falsified", "0"),
        ("at_least = 1\nbelow = 2", "0.75", "falsified", "0.25"),
        ("at_least = 1\nbelow = '2'", "1.5", "confirmed", "0"),
    ],
)
def test_verdicts_are_exact(rule, value, outcome, distance):
    first, second = judge(study(rule, "above = 0"), [Observation("p0", value)])
    assert (first.outcome, first.observed, first.distance) == (outcome, value, distance)
    assert (second.outcome, second.distance) == ("unobserved", None)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("", "needs `expected` with `tolerance`"),
        ("expected = 1", "needs"),
        ("expected = 1\ntolerance = 1\nabove = 0", "needs"),
        ("above = 0\nat_least = 0", "needs"),
        ("expected = 1\ntolerance = -1", "negative"),
        ("above = 1\nat_most = 1", "no value"),
        ("at_least = 2\nat_most = 1", "no value"),
        ("expected = 1\ntolerance = inf", "finite"),
        ("above = nan", "finite"),
        ("above = 1e30", "30 digits"),
        ("above = 1e-31", "30 digits"),
        ("above = true", "decimal"),
    ],
)
def test_a_rule_that_cannot_be_judged_is_refused(rule, cause):
    with pytest.raises(BadInputError, match=cause):
        study(rule)


@pytest.mark.parametrize(("ids", "cause"), [(["p9"], "no prediction"), (["p0", "p0"], "already has one")])
def test_an_observation_must_be_the_first_of_a_registered_prediction(ids, cause):
    with pytest.raises(BadInputError, match=cause):
        judge(study("above = 0"), [Observation(name, "1") for name in ids])


def test_numbers_are_stored_as_strings_and_shown_plainly():
    predictions = study("expected = 0.556\ntolerance = 1e-7", "above = 0\nat_most = 1", "expected = 4\ntolerance = 0")
    stored = msgspec.json.encode(predictions)
    assert b'"expected":"0.556"' in stored
    assert msgspec.json.decode(stored, type=Predictions) == predictions
    assert [p.rule for p in predictions.predictions] == ["0.556 ± 0.0000001", "above 0 and at most 1", "exactly 4"]


@pytest.mark.parametrize(
    ("ids", "cause"), [(["a", "a"], "2 predictions have"), (range(MAX_PREDICTIONS + 1), "length <= 10000")]
)
def test_ids_are_distinct_and_limited(ids, cause):
    rows = [{"id": str(name), "statement": "s", "falsifier": "f", "above": 0} for name in ids]
    with pytest.raises(msgspec.ValidationError, match=cause):
        msgspec.convert({"study": "s", "title": "T", "predictions": rows}, Predictions)


def test_decimal_text():
    assert [decimal_text(value) for value in (" 1e-3 ", 0.1, 5, "+.5")] == ["0.001", "0.1", "5", "0.5"]
    for bad in ("0,5", "nan", "", "1e40"):
        with pytest.raises(ValueError, match="number"):
            decimal_text(bad)


@pytest.mark.parametrize(
    "png", ["PHN2Zz4=", 'iVBORw0KGgo"', "iVBORw0KGgo".ljust(MAX_PICTURE_CHARACTERS + 1, "A")], ids=len
)
def test_a_picture_is_a_small_png_and_nothing_else(png):
    with pytest.raises(msgspec.ValidationError, match="png"):
        msgspec.convert({"caption": "c", "png": png}, Picture)
