import pytest
from msgspec.structs import replace

from ams.errors import CheckFailedError
from ams.records import kinds as k
from ams.study.rules import register
from tests.lab import write

PLAN = """
study = "rain"
title = "Rain"
[[predictions]]
id = "monday"
statement = "Little rain."
falsifier = "More than that."
expected = 2
tolerance = 0.5
"""


def test_a_falsified_prediction_cannot_be_observed_again_or_signed_away(lab, ams):
    lab.do(register, write(lab.folder / "plan.toml", PLAN))
    observe, sheet = ["-C", lab.root, "observe", "rain"], lab.folder / "seen.csv"
    for text, cause in (
        ("tuesday;1", "row 2: no prediction"),
        ("monday;2,500", "decimal point"),
        ("monday;1\nmonday;2", "rows 2 and 3"),
    ):
        assert cause in ams(*observe, write(sheet, f"id;value\n{text}\n"), code=2).stderr
    assert "falsified" in ams(*observe, write(sheet, "ID;Value\nMonday;2,51\n")).stdout
    ams(*observe, write(sheet, "id,value\nmonday,2\n"), code=2)
    (entry,) = lab.verify().ledger.state.all(k.Observe)
    lab.forge(replace(entry.body, verdicts=(replace(entry.body.verdicts[0], outcome="confirmed"),)), keep=-1)
    with pytest.raises(CheckFailedError, match="verdicts"):
        lab.verify()
