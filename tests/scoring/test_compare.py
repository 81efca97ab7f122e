import pytest

from ams.cli.measuring.score_view import show_comparison
from ams.errors import BadInputError
from ams.records.matching import Matching
from ams.scoring.compare import Side, compare, comparison_json
from ams.scoring.statistics.intervals import paired
from tests.scoring.making import key_of, sheet

A = sheet("a,flagged,sqli", "b,flagged,xss", "c,flagged,xss", "d,clean")
B = sheet("a,flagged,sqli", "b,abstain", "c,clean", "d,abstain")


def side(repeats, key=None, **matching):
    return Side(key or key_of(), repeats, Matching(**matching))


def test_misses_and_false_alarms_are_paired_apart(capsys):
    comparison = compare(side([A]), side([B], by="item"))
    found = comparison_json(comparison)
    search, clean = found["recall"]["search"], found["false_alarms"]["clean"]
    assert [search[cell] for cell in ("both", "a_only", "b_only", "neither")] == [1, 1, 0, 0]
    assert (clean["n"], clean["difference"], found["a"]["false_alarms"]["clean"]["n"]) == (1, 1, 2)
    show_comparison(comparison)
    printed = capsys.readouterr().out
    assert "2 of 2" in printed and "+50.0" in printed and "different ways" in printed


def test_shared_tasks_widen_the_interval():
    a, b = sheet(*(f"i{n},flagged,x" for n in range(20))), sheet()
    apart, shared = (
        compare(*(side([said], key_of("item,kind,class,task\n" + rows)) for said in (a, b))).pairs["search"].interval
        for rows in ("\n".join(f"i{n},real,x,t{n // size}" for n in range(40)) for size in (1, 10))
    )
    assert apart == paired(20, 0, 40)
    assert shared == pytest.approx(paired(2, 0, 4))


def test_studies_with_their_own_samples_and_ids_are_compared_where_they_meet():
    other = key_of().only("bc").blinded({"b": "1", "c": "2"}, {})
    found = compare(side([A], key_of().only("ab")), side([sheet("1,flagged,xss", "2,clean")], other)).pairs
    assert (found["search"].both, found["search"].n, found["clean"].n) == (1, 1, 0)


@pytest.mark.parametrize(("rows", "cause"), [("z,clean", "share no item"), ("a,clean", "different keys")])
def test_other_keys_are_refused(rows, cause):
    with pytest.raises(BadInputError, match=cause):
        compare(side([A]), side([sheet()], key_of(f"item,kind\n{rows}")))


@pytest.mark.parametrize("repeats", [[A, sheet()], [sheet(), A]])
def test_the_order_of_repeats_gains_nothing(repeats):
    found = compare(side(repeats), side([A]))
    assert (found.a.recall.search.overall.k, found.pairs["search"].both, found.pairs["search"].b_only) == (1, 0, 2)
