"""What earlier releases stored must still open, whole. These files are never made again to let a test pass."""

from pathlib import Path

from ams import api

ROOT = Path(__file__).parents[1]


def headline(score):
    rates = score.recall.search.overall, score.false_alarms.clean, score.false_alarms.correct_solutions
    return [(rate.k, rate.n) for rate in rates]


def test_this_repositorys_ledger():
    verified = api.verify(ROOT)
    assert not verified.not_recomputed
    assert headline(verified.scores["flag-everything"]) == [(144, 144), (170, 170), (160, 160)]
    assert headline(verified.scores["ams-audit"]) == [(136, 144), (0, 170), (0, 160)]
    assert sum(path.stat().st_size for path in (ROOT / "ledger").rglob("*")) < 5_000_000


def test_a_stored_kit():
    assert headline(api.rescore(ROOT / "tests/fixtures/kit-v1.zip").scores["hedge"]) == [(1, 2), (0, 2), (0, 0)]
