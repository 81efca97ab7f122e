import io
import json
import zipfile

import pytest
from msgspec.structs import replace

from ams import api
from ams.errors import BadInputError, CheckFailedError
from ams.formats import archive
from ams.records import kinds as k
from ams.registry.storing import home
from ams.registry.storing.home import file_hash
from ams.registry.verifying.kits import kit_bytes
from ams.study.kit import caution, rescore, write_kit
from ams.study.scores import score_study
from tests.lab import write


@pytest.fixture
def kit(online, tmp_path):
    online.whole_study().do(write_kit, online.verify(), "s", tmp_path / "kit.zip")
    return tmp_path / "kit.zip"


def repacked(kit, changes):
    with zipfile.ZipFile(kit) as old, zipfile.ZipFile(kit.with_name("other.zip"), "w") as new:
        for name, data in ({name: old.read(name) for name in old.namelist()} | changes).items():
            if data is not None:
                new.writestr(name, data)
    return kit.with_name("other.zip")


def test_a_kit_rescores_with_no_private_home(kit, online, ams, tmp_path):
    done = ams("rescore", kit, "--json", env={"AMS_HOME": str(tmp_path / "nowhere")}).json
    assert (done["recall"]["search"]["overall"]["k"], done["sha256"]) == (1, online.study().all(k.Kit)[0].body.sha256)
    assert not (tmp_path / "nowhere").exists()
    with zipfile.ZipFile(kit) as opened:
        (script,) = (name for name in opened.namelist() if "scoring-script" in name)
        assert b"polars==" in zipfile.ZipFile(io.BytesIO(opened.read(script))).read("versions.txt")


def test_a_kit_does_not_fault_its_study_for_having_no_kit(kit, online):
    assert api.rescore(kit).standings["s"].marks == api.verify(online.root).standings["s"].marks


def test_a_kit_is_reproducible_and_recorded_once(kit, online):
    online.register("later")
    online.do(write_kit, online.verify(), "s", kit.with_name("again.zip"))
    assert kit.with_name("again.zip").read_bytes() == kit.read_bytes()
    assert len(online.study().all(k.Kit)) == 1


def test_any_altered_missing_or_added_member_fails(kit):
    with zipfile.ZipFile(kit) as opened:
        members = {name: opened.read(name) for name in opened.namelist()}
    assert api.rescore(repacked(kit, {})).scores["s"].items == 4
    excerpt = json.loads(members["excerpt.json"])
    changes = [{"extra.py": b"print()"}, {"excerpt.json": members["excerpt.json"].replace(b'k\\":1', b'k\\":2')}]
    changes += [{name: data} for name in members for data in (None, members[name][:-2])]
    for at in range(len(excerpt["entries"])):
        changes.append(
            {"excerpt.json": json.dumps(excerpt | {"entries": excerpt["entries"][:at] + excerpt["entries"][at + 1 :]})}
        )
    for change in changes:
        with pytest.raises(CheckFailedError):
            api.rescore(repacked(kit, change))


@pytest.mark.parametrize("name", ["../outside", "/etc/outside", "a/../../b", "a\\b"])
def test_a_path_outside_the_kit(kit, name):
    with pytest.raises(BadInputError, match="path outside"):
        api.rescore(repacked(kit, {name: b"x"}))


def test_an_absurd_size_is_refused_unread(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w") as bomb:
        bomb.writestr("a", b"x")
        bomb.writestr("b", b"x")
        bomb.filelist[0].file_size = archive.MAX_UNPACKED_BYTES
    with pytest.raises(BadInputError, match="2 GiB"):
        api.rescore(tmp_path / "bomb.zip")
    monkeypatch.setattr(archive, "MAX_MEMBERS", 1)
    with pytest.raises(BadInputError, match="more than 1 files"):
        api.rescore(tmp_path / "bomb.zip")
    with pytest.raises(BadInputError, match="not a kit"):
        api.rescore(write(tmp_path / "text", "hello"))


def test_a_kit_never_opens_a_sealed_key(lab, tmp_path):
    lab.freeze(), lab.register(), lab.run(), lab.score()
    with pytest.raises(BadInputError, match="still sealed"):
        lab.do(write_kit, lab.verify(), "s", tmp_path / "kit.zip")
    assert not (tmp_path / "kit.zip").exists()


def test_the_verifier_makes_the_kit_again(kit, online):
    (entry,) = online.study().all(k.Kit)
    online.forge(replace(entry.body, sha256=file_hash(b"a prettier kit")), keep=entry.index)
    with pytest.raises(CheckFailedError, match="not that of the kit"):
        online.verify()


def test_a_recorded_kit_must_open(kit, online):
    (entry,) = online.study().all(k.Kit)
    online.forge(replace(entry.body, positions=entry.body.positions[1:]), keep=entry.index)
    with pytest.raises(CheckFailedError, match="who may sign"):
        online.verify()


def test_a_kit_with_a_score_for_the_better_run_alone(lab, tmp_path):
    lab.freeze(), lab.register(), lab.run(), lab.run(again=True), lab.reveal(), lab.score()
    lab.forge((second := lab.study().all(k.Scored)[1]).body, keep=second.index - 1)
    ledger = lab.verify().ledger
    with pytest.raises(BadInputError, match="has no score"):
        lab.do(write_kit, lab.verify(), "s", tmp_path / "kit.zip")
    cut = kit_bytes(ledger, range(len(ledger.entries)), ledger.signed_checkpoint)
    with pytest.raises(CheckFailedError, match="has no score"):
        api.rescore(write(tmp_path / "kit.zip", cut))


def test_a_kit_says_so_when_the_output_of_a_run_was_lost(lab, tmp_path):
    lab.freeze(), lab.register(), lab.run()
    for copy in home.kept(sealed := lab.study().sealed[-1]), *lab.root.rglob(f"spares/{sealed}"):
        copy.unlink()
    with pytest.raises(BadInputError, match=r"not in this private home.*--again"):
        lab.run()
    lab.run(again=True), lab.do(score_study, "s"), lab.reveal()
    lab.do(write_kit, lab.verify(), "s", tmp_path / "kit.zip")
    assert "entry 3 finished, but the kit has neither its output nor a score" in caution(
        rescore(tmp_path / "kit.zip")[0]
    )


def test_a_kit_overwrites_only_an_earlier_kit(lab, tmp_path):
    lab.whole_study()
    with pytest.raises(BadInputError, match="somebody's work"):
        lab.do(write_kit, lab.verify(), "s", write(tmp_path / "notes.zip", "mine"))
    assert not lab.study().all(k.Kit)
    lab.do(write_kit, lab.verify(), "s", tmp_path / "kit.zip")
    lab.run(again=True), lab.score(), lab.reveal()
    lab.do(write_kit, lab.verify(), "s", tmp_path / "kit.zip")
    assert file_hash(tmp_path / "kit.zip") == lab.study().all(k.Kit)[1].body.sha256
