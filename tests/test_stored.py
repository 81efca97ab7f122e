"""What earlier releases stored must still open, whole. These files are never made again to let a test pass."""

from pathlib import Path

from ams import api

FIXTURES = Path(__file__).parent / "fixtures"


def headline(score):
    rates = score.recall.search.overall, score.false_alarms.clean, score.false_alarms.correct_solutions
    return [(rate.k, rate.n) for rate in rates]


def test_a_stored_registry():
    verified = api.verify(FIXTURES / "registry-v1")
    assert not verified.not_recomputed
    assert headline(verified.scores["flag-everything"]) == [(144, 144), (170, 170), (160, 160)]
    assert headline(verified.scores["ams-audit"]) == [(136, 144), (0, 170), (0, 160)]


def test_a_stored_kit():
    assert headline(api.rescore(FIXTURES / "kit-v1.zip").scores["hedge"]) == [(1, 2), (0, 2), (0, 0)]
