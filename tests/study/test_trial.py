import os
import shutil

import pytest

from ams.cli import output
from ams.cli.measuring.trial_view import show_trial
from ams.errors import BadInputError
from ams.study.running.trial import try_protocol
from tests.lab import CLEAN, write

MATCHING = {"classes": {"R1": "loose"}}


def flag(rule):
    return f'{{"verdict": "flagged", "class": "{rule}"}}'


@pytest.fixture
def practice(lab, tmp_path):
    lab.freeze({"a": ("planted", "one"), "b": ("clean", "two")})
    for name, said in {"mapped": flag("R1"), "unmapped": flag("R2"), "fine": CLEAN}.items():
        write(tmp_path / "practice" / name / "said", said)
    return tmp_path / "practice"


def test_a_trial_shows_the_output_and_the_map_and_records_nothing(lab, ams, practice, private_home):
    def stored():
        return {
            path: path.read_bytes()
            for top in (lab.root / "ledger", private_home)
            for path in top.rglob("*")
            if path.is_file()
        }

    protocol, before = lab.protocol(matching=MATCHING), stored()
    lines = [line.split() for line in ams("-C", lab.root, "run", protocol, "--trial", practice).stdout.splitlines()]
    for line in ["R1", "1", "loose"], ["R2", "1", "(unmapped)"], ["fine", "clean"], ["|", *CLEAN.split()]:
        assert line in lines
    assert stored() == before


@pytest.mark.parametrize(
    ("script", "words"), [("echo broken >&2; exit 3", "! broken"), ("echo what", "cannot be read")]
)
def test_a_failure_is_shown_and_not_retried(lab, practice, capsys, script, words):
    protocol = lab.protocol(auditor={"command": ["sh", "-c", script, "{item}"]})
    trial = try_protocol(None, protocol, practice, warn=print)
    assert (show_trial(trial), len(trial.attempts)) == (False, 3)
    assert words in capsys.readouterr().out


def test_practice_items_with_labels_get_outcomes_and_are_still_blind(lab, practice, capsys):
    write(practice / "key.csv", "item,kind,class,path\nmapped,planted,loose,mapped\nfine,planted,loose,fine")
    protocol = lab.protocol(
        auditor={"command": ["sh", "-c", 'basename "$0" >&2; cat "$0"/said', "{item}"]}, matching=MATCHING
    )
    assert show_trial(try_protocol(None, protocol, practice, warn=print))
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["mapped", "flagged", "found"] in lines
    assert ["fine", "clean", "missed"] in lines
    assert [line[1][:5] for line in lines if line[:1] == ["!"]] == ["item-"] * 2


@pytest.mark.parametrize("how", ["the key", "its parent", "renamed and saved again"])
def test_an_item_of_a_frozen_key_is_refused(lab, practice, how):
    if how == "its parent":
        shutil.copytree(lab.folder / "key/items", practice / "all")
    elif how != "the key":
        write(practice / "other.txt", "two\r\n")
    with pytest.raises(BadInputError, match="an item of the frozen key k"):
        try_protocol(
            lab.open().ledger, lab.protocol(), lab.folder / "key" if how == "the key" else practice, warn=print
        )


def test_too_few_or_too_large_practice_items(lab, practice, tmp_path):
    (tmp_path / "empty").mkdir(), os.truncate(practice / "fine/said", 513 << 20)
    for folder, cause in (tmp_path / "empty", "no items"), (practice, "512 MiB"):
        with pytest.raises(BadInputError, match=cause):
            try_protocol(None, lab.protocol(), folder, warn=print)


def test_progress_shows_in_a_log(monkeypatch, capsys):
    clock = iter(range(1000))
    monkeypatch.setattr(output.time, "monotonic", lambda: next(clock))
    with output.progress_bar("s") as progress:
        for done in range(1, 101):
            progress(done, 100)
    assert capsys.readouterr().err.splitlines() == [f"s: {done} of 100 done." for done in range(10, 101, 10)]
