import csv
import json
from collections import Counter
from statistics import NormalDist

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import t

from ams.records.scores import Rate
from ams.scoring.display import percent, rate_text
from ams.scoring.statistics.intervals import anytime, clustered, decision_interval, paired, student_t, wilson
from ams.scoring.statistics.plan import size


def reference(shared, name):
    with (shared / "data/statistics" / name).open() as file:
        rows = [{column: float(cell or "nan") for column, cell in row.items()} for row in csv.DictReader(file)]
    assert len(rows) > 20
    return rows


def rate_of(events, sizes):
    histogram = tuple((*shape, tasks) for shape, tasks in Counter(zip(events, sizes, strict=True)).items())
    return Rate(sum(events), sum(sizes), len(sizes), 0, histogram)


def close(*bounds):
    return pytest.approx(bounds, abs=1e-9)


def test_the_standards_worked_bounds():
    assert [percent(wilson(0, n)[1]) for n in (30, 60, 150, 300)] == ["11.4%", "6.0%", "2.5%", "1.3%"]
    assert rate_text(Rate(6, 6, 6)) == "6 of 6, 100.0% (95% interval 61.0% to 100.0%), small class"
    assert wilson(0, 60)[1] > 0.06


def test_only_exact_ends_are_shown_as_exact():
    assert [percent(share) for share in (0, 1e-9, 0.0006, 0.9994, 0.9996, 1)] == [
        *("0.0%", "<0.1%", "0.1%", "99.9%", ">99.9%", "100.0%")
    ]
    assert all(wilson(0, n)[0] == 0 and wilson(n, n)[1] == 1 for n in range(1, 200))


def test_nothing_is_not_measured():
    nothing = Rate(0, 0, 0)
    assert {wilson(0, 0), anytime(0, 0), clustered(nothing), decision_interval(nothing), paired(0, 0, 0)} == {None}
    assert rate_text(nothing) == "not measured"


def test_a_class_is_small_under_ten():
    assert Rate(1, 9, 9).small_class and not Rate(1, 10, 10).small_class


@pytest.mark.parametrize("fields", [(3, 2, 1), (1, 2, 1, 0, ((3, 2, 1),)), (0, 2, 1, 0, ((0, 0, 1),))])
def test_an_impossible_rate_is_refused(fields):
    with pytest.raises(ValueError, match=r"not a rate|histogram"):
        Rate(*fields)


def test_students_t_equals_scipys():
    for freedom in (*range(1, 40), 299, 300, 301, 1000, 10**6):
        assert student_t(freedom) == pytest.approx(t.ppf(0.975, freedom), abs=1e-9)


def test_reference_wilson(shared):
    for row in reference(shared, "wilson.csv"):
        z = NormalDist().inv_cdf((1 + row["level"]) / 2)
        assert wilson(row["k"], row["n"], z=z) == close(row["scipy_lo"], row["scipy_hi"])


def test_reference_anytime(shared):
    for row in reference(shared, "anytime.csv"):
        assert anytime(int(row["k"]), int(row["n"])) == close(row["mpmath_lo"], row["mpmath_hi"])


def test_reference_paired(shared):
    for row in reference(shared, "paired.csv"):
        n = row["both"] + row["a_only"] + row["b_only"] + row["neither"]
        bounds = row["bonett_price_ratesci_lo"], row["bonett_price_ratesci_hi"]
        assert paired(row["a_only"], row["b_only"], n) == close(*bounds)


def test_reference_sample_sizes(shared):
    for row in reference(shared, "sample_size.csv"):
        found = size(row["target_upper"], int(row["k"]), row["target_upper"] / 5)
        assert (found.wilson, found.exact, found.sequential, found.chance) == close(*list(row.values())[2:])


def test_reference_clustered(shared):
    rows = [json.loads(line) for line in (shared / "data/statistics/clustered.jsonl").read_text().splitlines()]
    assert len(rows) > 20
    for row in rows:
        assert clustered(rate_of(row["y"], row["m"])) == close(row["lo"], row["hi"]), row


@given(st.lists(st.lists(st.booleans(), min_size=1, max_size=8), min_size=1, max_size=30))
def test_clustering_never_narrows_an_interval(tasks):
    rate = rate_of([sum(task) for task in tasks], [len(task) for task in tasks])
    low, high = wilson(rate.k, rate.n)
    for wider in clustered(rate), decision_interval(rate):
        assert 0 <= wider[0] <= low + 1e-12 and high - 1e-12 <= wider[1] <= 1


def test_the_decision_interval_takes_a_task_as_one_item():
    assert decision_interval(rate_of([2] * 10, [4] * 10)) == close(*wilson(5, 10))
