"""This repository's own measurements, and the pages that quote them."""

from pathlib import Path

import pytest

from ams import api

ROOT = Path(__file__).parents[1]
ROWS = {
    "ams-audit-likely": ("`ams audit --fail-on likely`", "`ams audit`, proved and likely"),
    "ams-audit-proved": ("`ams audit`, proved findings only", "`ams audit`, proved only"),
    **{name: (name, name) for name in ("falsepass", "gradecheck", "rewardlint", "rewardprobe")},
}


@pytest.fixture(scope="module")
def verified():
    return api.verify(ROOT)


def test_every_figure_is_recomputed_and_quoted_as_it_is(verified):
    assert not verified.not_recomputed
    for study, labels in ROWS.items():
        score = verified.scores[study]
        counts = [f"| {rate.k} of {rate.n} |" for rate in (score.recall.search.overall, score.false_alarms.clean)]
        for page, label in zip(("README.md", "docs/figures.md"), labels, strict=True):
            row = next(line for line in (ROOT / page).read_text().splitlines() if line.startswith(f"| {label}"))
            assert all(count in row for count in counts), (page, study)


def test_it_names_the_final_checkpoint_of_its_predecessor():
    origin, size, root = (ROOT / "tests/fixtures/registry-v1/ledger/checkpoint").read_text().splitlines()[:3]
    opening = (ROOT / "ledger/entries/000000").read_text().splitlines()[1]
    assert f"{origin}, whose final checkpoint has {size} entries and the root {root}" in opening


def test_it_stays_small():
    assert sum(path.stat().st_size for path in (ROOT / "ledger").rglob("*")) < 10_000_000
