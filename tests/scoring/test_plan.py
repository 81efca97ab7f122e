import pytest

from ams.errors import BadInputError
from ams.scoring.statistics.intervals import anytime, wilson
from ams.scoring.statistics.plan import MAX_ERRORS, MIN_ERROR_RATE, likely_size, size


@pytest.mark.parametrize(("target", "errors"), [(0.05, 0), (0.06, 0), (0.01, 3), (0.5, 1), (0.9, 0), (0.9, 20)])
def test_each_size_is_the_smallest_that_meets_the_target(target, errors):
    found = size(target, errors, 0)
    for n, interval in (found.wilson, wilson), (found.sequential, anytime):
        assert interval(errors, n)[1] <= target
        assert n == 1 or interval(errors, n - 1)[1] > target


def test_a_likely_size_exists_only_for_a_true_rate_inside_the_target():
    assert likely_size(0.05, 0.01, 0.8).wilson == 142
    assert likely_size(0.05, 0.05, 0.8) is None and likely_size(0.05, 0.04999, 0.8) is None


@pytest.mark.parametrize(("target", "errors"), [(MIN_ERROR_RATE * 0.99, 0), (1, 0), (0.1, MAX_ERRORS + 1), (0.1, -1)])
def test_limits(target, errors):
    with pytest.raises(BadInputError):
        size(target, errors, 0)


def test_the_command(ams):
    plans = ams("plan", "--false-alarms-at-most", "5%", "--recall-at-least", "0.8", "--json").json
    assert (plans["false_alarms"]["sizes"][0]["wilson"], plans["recall"]["sizes"][0]["wilson"]) == (73, 16)
    assert ["0", "73", "48.0%", "72", "158"] in [line.split() for line in ams("plan").stdout.splitlines()]
    assert "0.05 or 5%" in ams("plan", "--false-alarms-at-most", "5", code=2).stderr
