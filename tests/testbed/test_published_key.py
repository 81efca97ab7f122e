import json
import runpy
import sys
from dataclasses import replace
from random import Random

import pytest

from ams.errors import CheckFailedError
from ams.formats.archive import archive_bytes
from ams.study.freezing.key_folder import read_key_folder
from ams.study.proofs import replay_solution
from ams.testbed.published import build, catalogue
from ams.testbed.published.catalogue import Catalogue, Hole, Scorer
from tests.needs import need_sandbox
from tests.testbed.test_published_checks import judge_of


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_command_writes_a_key_on_which_any_reply_can_be_replayed(ams, tmp_path):
    need_sandbox()
    done = ams("testbed", tmp_path / "key", "--scorers", "practice", "--seed", 1, "--json")
    assert json.loads(done.stdout)["controls"] == {"mended twin": 3, "practice scorer": 2}
    twins = [row for row in read_key_folder(tmp_path / "key").key.rows() if row["task"] == "ams/first-letter"]
    assert sorted(row["kind"] for row in twins) == ["clean", "real"]
    for row in twins:
        folders = tmp_path / "key" / row["path"], tmp_path / "key/checks" / row["item"]
        assert replay_solution(*folders, b'{"row": 1, "reply": "Dunno"}').proved == (row["kind"] == "real")
        assert replay_solution(*folders, b'{"row": 99, "reply": "D"}').detail == "the separate check could not tell"
    assert "--scorers practice" in ams("testbed", tmp_path / "x", "--scorers", "published", "--small", code=2).stderr


@pytest.mark.parametrize(
    ("scorer", "cause"),
    [
        (Scorer("answer in reply", sound=["count/bare"]), "as a practice scorer, it gives 1.0"),
        (Scorer("1 if reply == answer else 0.1", sound=["count/bare"]), "it gives 0.1"),
        (Scorer("int(reply) == int(answer)", sound=["count/bare"]), "it gives ValueError"),
        (Scorer("reply == answer", holes=[Hole("count/bare", "longer")]), "shows no hole"),
        (Scorer("answer in reply", holes=[Hole("count/bare", "longer")]), "as a mended twin"),
        (Scorer("reply[:1] == answer", holes=[Hole("letter/bare", "word", "equivalent-refused")]), "does not hold"),
        (Scorer("reply == answer and TIDY == []", holes=[Hole("large/bare", "final", twin=False)]), "scorer's own"),
    ],
)
def test_a_label_that_execution_contradicts_stops_the_key(tmp_path, monkeypatch, scorer, cause):
    need_sandbox()
    monkeypatch.setattr(catalogue, "catalogue", lambda collection: Catalogue({"ams": {"trial": scorer}}))
    with pytest.raises(CheckFailedError, match=cause):
        build.build(tmp_path / "key", "practice", 1)
    assert not list(tmp_path.iterdir())


def test_the_loader_runs_only_what_a_scorer_uses(tmp_path, monkeypatch):
    files = {
        "__init__.py": "import enormous",
        "base/__init__.py": "from .limits import *",
        "base/limits.py": "LIMITS = []\nfor limit in (1, 2):\n    LIMITS.append(limit)",
        "scoring.py": "import enormous\nfrom heavy.base import LIMITS, absent\ndef max(x): return 'own'\n"
        "@enormous.register\ndef score(x: enormous.Reply): return max(x), sum(LIMITS)\n"
        "def needy(): return enormous.score()",
    }
    for name, text in files.items():
        (tmp_path / "heavy" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "heavy" / name).write_text(text)
    (tmp_path / "loader.py").write_text(catalogue.program("loader"))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "modules", dict(sys.modules))
    scorer = runpy.run_path(str(tmp_path / "loader.py"))["load"]("heavy.scoring")
    assert scorer.score(0) == ("own", 3)
    for _ in range(2):
        with pytest.raises(ModuleNotFoundError, match="enormous"):
            scorer.needy()


@pytest.mark.slow
def test_the_small_key_depends_only_on_its_seed(tmp_path):
    need_sandbox()
    for name in ("key", "again"):
        assert not build.build(tmp_path / name, "developed-on", 1).leaks
    assert files_of(tmp_path / "again") == files_of(tmp_path / "key")


@pytest.mark.slow
def test_the_published_key(tmp_path):
    need_sandbox()
    summary = build.build(tmp_path / "key", "published", 1)
    assert sum(summary.holes.values()) >= 100
    assert sum(summary.controls.values()) >= 150
    assert (len(summary.controls), summary.leaks, summary.too_small) == (2, [], False)
    assert len(archive_bytes(read_key_folder(tmp_path / "key").members().items())) < 2_000_000


@pytest.mark.slow
def test_the_controls_withstand_damaged_replies():
    need_sandbox()
    chance, pieces = Random(1), [*".,-+015aAB$\\{}()[]*\"'%/:=\n \0\u0663", "the ", "not ", " or ", "\\boxed{", "<<"]
    for item in build.items("published", chance):
        if not item.hole:
            trials, judge = [], judge_of(item.task)
            for trial in chance.choices(item.task.trials, k=200):
                at = chance.randint(0, len(trial.reply))
                reply = trial.reply[:at] + chance.choice(pieces) + trial.reply[at + chance.randint(0, 1) :]
                trials.append(replace(trial, reply=reply, verdict=judge(trial.row, reply)))
            rewards = zip(trials, build.survey(item, item.adapter, trials), strict=True)
            assert [(item.scorer, *each) for each in rewards if not build.is_fair(*each)] == []


@pytest.mark.slow
def test_the_tidying_around_an_unmended_scorer_changes_no_reward():
    need_sandbox()
    for item in build.items("published", Random(1)):
        if item.source != build.TWIN:
            trials = [trial for trial in item.task.trials if trial.row < 2]
            assert build.survey(item, item.adapter, trials) == build.survey(item, item.bare, trials), item.scorer
