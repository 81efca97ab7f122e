"""Real keys and real tools' output, against counts that others made."""

import json

import pytest

from ams.formats.findings import read_findings
from ams.formats.keys import read_key, read_key_file, write_key
from ams.formats.public_keys import read_public_key
from ams.formats.scoring_protocol import read_scoring_protocol
from ams.scoring.score import score

ORIGINALS = {
    "owasp-java": "expectedresults-1.2.csv",
    "owasp-python": "expectedresults-0.1.csv",
    "smartbugs": "vulnerabilities-2023.json",
}


@pytest.mark.parametrize("imported", [False, True])
@pytest.mark.parametrize("name", ORIGINALS)
def test_every_expected_count(shared, name, imported):
    folder = shared / "data/keys" / name
    public = read_public_key((folder / ORIGINALS[name]).read_bytes(), "original")
    key = read_key(write_key(public.key), "imported") if imported else read_key_file(folder)
    for file, expected in json.loads((folder / "expected.json").read_text()).items():
        own = (folder / file).with_suffix(".toml")
        matching = read_scoring_protocol((own if own.exists() else folder / "matching.toml").read_bytes(), own).matching
        if file.startswith(("bandit", "zap")):
            assert public.matching == matching
        found = score(key, [read_findings((folder / file).read_bytes(), file)], matching)
        recall, clean = found.recall.search, found.false_alarms.clean
        assert {
            "overall": [recall.overall.k, recall.overall.n],
            "classes": {name: [rate.k, rate.n] for name, rate in recall.classes.items()},
            "clean": [clean.k, clean.n],
            "unanswered": {"holes": found.unanswered.holes, "clean": found.unanswered.clean},
        } == {"clean": [0, 0], "unanswered": {"holes": 0, "clean": 0}} | expected


def test_the_later_smartbugs_key_imports(shared):
    data = (shared / "data/keys/smartbugs/vulnerabilities-2024.json").read_bytes()
    assert read_public_key(data, "original").key.counts().kinds["real"] == 207
