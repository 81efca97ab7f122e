"""What a stranger, or the publisher with their real identity, might do to a ledger, and how it is refused."""

import shutil
import subprocess
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from ams.errors import CheckFailedError
from ams.records import kinds as k
from ams.records.entry import FORMAT, MAX_ENTRY_BYTES, read_entry
from ams.registry.storing.home import file_hash
from ams.registry.storing.identities import Keyring
from ams.registry.storing.reading import MAX_ENTRIES
from ams.registry.storing.source import file_path
from ams.registry.verifying.verify import hold_to_memory, verify
from ams.tlog.checkpoint import Checkpoint
from ams.tlog.encoding import FormatError
from ams.tlog.note import sign_note
from tests.lab import ORIGIN, Lab, write
from tests.ledger.accidents import forget_what_was_signed
from tests.servers import serving_folder


def refused(lab, reason):
    with pytest.raises(CheckFailedError, match=reason) as caught:
        lab.verify()
    return str(caught.value)


def position(lab, kind):
    return lab.ledger.state.all(kind)[0].index


def test_any_changed_byte_or_missing_file_is_named(online):
    online.whole_study()
    files = [path for path in (online.root / "ledger").rglob("*") if path.is_file()]
    assert len(files) == 9
    for path in files:
        original = path.read_bytes()
        step = 1 if path.name == "checkpoint" else 7 if path.name == "000000" else len(original) // 3
        changes = [
            original[:at] + bytes([original[at] ^ 1]) + original[at + 1 :] for at in range(0, len(original), step)
        ]
        for changed in [*changes, original + b"\n", original[:-1], b""]:
            path.write_bytes(changed)
            assert str(path) in refused(online, None)
        path.unlink()
        assert str(path) in refused(online, "missing")
        path.write_bytes(original)
    assert not online.verify().not_recomputed


@pytest.mark.parametrize("name", ["notes.txt", "entries/000001", file_path(file_hash(b"x")), "files/.hidden"])
def test_a_stray_file(lab, name):
    write(lab.root / "ledger" / name, b"x")
    assert name in refused(lab, "no entry accounts")


def test_a_link(lab, tmp_path):
    (lab.root / "ledger/checkpoint").rename(tmp_path / "elsewhere")
    (lab.root / "ledger/checkpoint").symlink_to(tmp_path / "elsewhere")
    refused(lab, "link")


def test_the_command_exits_1_and_names_the_place(lab, ams):
    lab.freeze()
    entries = lab.root / "ledger/entries/000000"
    entries.write_bytes(entries.read_bytes().replace(b'"planted":2', b'"planted":3'))
    assert "entries/000000, entry 1" in ams("verify", lab.root, "--json", code=1).json["where"]
    assert "not a registry" in ams("verify", lab.folder, code=2).stderr


def test_a_wrong_number_that_is_well_signed(lab):
    lab.freeze(), lab.register(), lab.run(), lab.score()
    honest = lab.study().headline.body
    search = honest.score.recall.search
    better = replace(honest.score.recall, search=replace(search, overall=replace(search.overall, k=2)))
    lab.forge(replace(honest, score=replace(honest.score, recall=better)), keep=-1)
    assert "entry 5 (score): the key is not revealed yet" in lab.verify().not_recomputed
    private = lab.open().ledger
    for sealed in lab.study().sealed:
        lab.forge(k.Reveal(sealed), private.open(sealed).where.read_bytes())
    message = refused(lab, r"score\.recall\.search\.overall\.k as 2, but recomputing gives 1")
    assert "entry 5" in message

    from ams.study.scores import score_study

    forget_what_was_signed(lab)
    with lab.open() as registry:
        score_study(registry, "s")
    assert lab.verify().not_recomputed == ["entry 5 (score): it is wrong, and entry 9 corrects it"]
    (correction,) = lab.ledger.state.all(k.Correction)
    assert ("2 of 2" in correction.body.old, "1 of 2" in correction.body.new) == (True, True)


@pytest.mark.parametrize(
    ("kind", "change", "reason"),
    [
        (k.Freeze, lambda body: replace(body, counts=replace(body.counts, found_by=2)), "counts.found_by as 2"),
        (k.Start, lambda body: replace(body, draw="0" * 64), "sample and blind ids are not"),
        (k.Register, lambda body: replace(body, title="Another"), "study, title and key"),
    ],
)
def test_other_claims_are_recomputed(lab, kind, change, reason):
    key = lab.freeze().body.sealed
    lab.register(), lab.run()
    archive = lab.open().ledger.open(key).where.read_bytes()
    lab.forge(change(lab.ledger.state.all(kind)[0].body), keep=position(lab, kind))
    lab.forge(k.Reveal(key), archive)
    refused(lab, reason)


def test_an_unknown_method_lets_no_number_through(lab):
    lab.freeze(), lab.register(), lab.run(), lab.score()
    lab.forge(replace(lab.study().headline.body, method="ams-1/1 "), keep=-1)
    refused(lab, "which this ams does not know")


def test_a_sandbox_that_the_protocol_does_not_have(lab):
    lab.freeze(), lab.register(), lab.run()
    lab.forge(replace(lab.study().runs[0].body, how="sandbox"), keep=3)
    refused(lab, "claims a sandbox")


def test_a_wrong_draw_does_not_keep_the_key_sealed_for_ever(lab):
    lab.freeze(), lab.register(), lab.run()
    lab.record(replace(lab.study().runs[0].body, draw="0" * 64))
    lab.record(k.Abandon("s", "Its draw was wrong."))
    lab.reveal()
    assert any("blind ids are wrong" in reason for reason in lab.verify().not_recomputed)


def test_reordered(lab):
    notes = lab.whole_study().ledger.notes
    lab.rewrite([*notes[:2], notes[3], notes[2], *notes[4:]])
    refused(lab, "entry 2.*dropped or reordered")


def test_dropped(lab):
    notes = lab.whole_study().ledger.notes
    lab.rewrite(notes[:4] + notes[5:])
    refused(lab, "entry 4.*dropped or reordered")


def test_repeated(lab):
    lab.freeze()
    lab.rewrite([*lab.ledger.notes, lab.ledger.notes[1]])
    refused(lab, "in the ledger already")


@pytest.mark.parametrize(("origin", "reason"), [("example.org/other", "another registry"), (ORIGIN, "another history")])
def test_replayed_from_another_registry(lab, tmp_path, origin, reason):
    other = Lab(tmp_path / "other", origin=origin, offline=False)
    other.freeze()
    lab.rewrite([*lab.ledger.notes, other.ledger.notes[1]])
    refused(lab, reason)


def test_a_swapped_answer_key(lab):
    frozen, honest = lab.freeze().body.sealed, lab.ledger.notes
    lab.forge(k.Reveal(file_hash(b"another key")), b"another key")
    refused(lab, "matches no commitment")
    lab.rewrite(honest)
    (lab.root / "ledger" / file_path(file_hash(b"another key"))).unlink()
    lab.forge(k.Reveal(frozen))
    write(lab.root / "ledger" / file_path(frozen), b"another key")
    refused(lab, "does not match its hash")


def test_a_swapped_signing_key(lab):
    lab.rewrite(lab.ledger.notes, signer=Keyring().add("thief"))
    refused(lab, "checkpoint.*no signature of")


def test_a_stamp_of_another_checkpoint(online):
    online.freeze(), online.register()
    ledger = online.ledger
    stamp = ledger.entries[-1].body
    later = ledger.signed_checkpoint
    online.forge(replace(stamp, size=4, checkpoint=file_hash(later)), later)
    refused(online, "token is over another digest")
    online.rewrite(ledger.notes)
    (online.root / "ledger" / file_path(file_hash(later))).unlink()
    online.forge(replace(stamp, size=4))
    refused(online, "not that of 4 entries")


def test_a_forged_beacon_round(online):
    online.freeze(), online.register(), online.run()
    start = online.study().runs[0]
    online.forge(replace(start.body, beacon=online.beacon.signature(1)), keep=start.index)
    refused(online, "not the beacon's for round")


def test_a_revoked_signer(lab):
    holder = Keyring().add("holder")
    lab.record(k.Grant(str(holder.public), "key-holder"))
    body = lab.freeze().body
    lab.record(k.Revoke(str(holder.public), "left"))
    renamed = holder.acting_as("someone-else")
    lab.forge(replace(body, name="b", sealed="1" * 64), author=renamed, time=datetime(2001, 1, 1, tzinfo=UTC))
    refused(lab, "revoked at entry 3")


@pytest.mark.parametrize("how", ["rewritten or forked", "shortened", "re-keyed"])
def test_a_second_history_fails_for_whoever_saw_the_first(lab, tmp_path, how):
    opening = lab.ledger.notes
    lab.freeze()
    hold_to_memory(first := lab.verify())
    hold_to_memory(second := lab.verify())
    assert (first.seen_before, second.seen_before.size) == (None, 2)
    if how == "re-keyed":
        from ams.registry.recording.create import create_registry

        shutil.rmtree(lab.root)
        Keyring().add("other")
        create_registry(lab.root, ORIGIN, identity="other")
    elif how == "shortened":
        lab.rewrite(opening)
    else:
        lab.forge(k.Close("a fork"), keep=1)
    with pytest.raises(CheckFailedError, match=how):
        hold_to_memory(lab.verify())
    hold_to_memory(afresh := lab.verify(), forget=True)
    assert not afresh.seen_before


def test_a_url_is_remembered_apart_from_its_origin(lab, tmp_path, ams):
    lab.whole_study()
    with serving_folder(lab.root) as url:
        assert "first seen" in ams("verify", url).stdout
        assert ams("verify", url + "/", "--json").json["not_recomputed"] == []
        shutil.rmtree(lab.root)
        Lab(tmp_path, origin="example.org/swapped")
        assert "its origin is example.org/swapped" in ams("verify", url, code=1).stderr
        ams("verify", url, "--forget")


def test_extends_and_a_pinned_publisher(lab, tmp_path, ams):
    lab.freeze()
    base = shutil.copy(lab.root / "ledger/checkpoint", tmp_path / "base")
    lab.forge(k.Close("a fork"), keep=1)
    assert "does not extend" in ams("verify", lab.root, "--extends", base, code=1).stderr
    ams("verify", lab.root, "--extends", lab.root / "ledger/checkpoint")
    for name, code in ("default", 0), ("other", 1):
        identity = Keyring().get() if name == "default" else Keyring().add(name)
        trust = write(tmp_path / "trust.toml", f'[publishers]\n"{ORIGIN}" = "{identity.public}"')
        ams("verify", lab.root, "--trust", trust, code=code)


def test_a_field_given_twice_and_an_oversized_entry(lab):
    text = lab.ledger.notes[0].split(b"\n\n")[0] + b"\n"
    read_entry(sign_note(text.replace(b'"offline":', b'"offline": '), Keyring().get()), 0)
    with pytest.raises(FormatError, match="twice"):
        read_entry(sign_note(text.replace(b'"offline":', b'"offline":false,"offline":'), Keyring().get()), 0)
    with pytest.raises(FormatError, match="4 MiB"):
        read_entry(FORMAT + bytes(MAX_ENTRY_BYTES), 0)


def test_an_absurd_size(lab):
    write(lab.root / "ledger/checkpoint", Checkpoint(ORIGIN, MAX_ENTRIES + 1, bytes(32)).sign(Keyring().get()))
    refused(lab, "1 to 1,000,000")


def test_an_autocrlf_clone_and_a_bare_download_verify(lab, tmp_path):
    lab.whole_study()
    subprocess.run(["git", "clone", "-q", "-c", "core.autocrlf=true", lab.root, tmp_path / "clone"], check=True)
    assert b"\r\n" in (tmp_path / "clone/ams.toml").read_bytes()
    assert not verify(tmp_path / "clone").not_recomputed
    shutil.rmtree(tmp_path / "clone/.git")
    assert not verify(tmp_path / "clone").not_recomputed


@pytest.mark.parametrize("index", [0, 1, 6])
def test_other_processes_find_a_forged_signature(lab, monkeypatch, index):
    from ams.errors import UnavailableError
    from ams.tlog import bulk

    monkeypatch.setattr(bulk, "WORTH_A_PROCESS", 1)
    notes = lab.whole_study().verify().ledger.notes
    with monkeypatch.context() as patch:
        patch.setattr(bulk.sys, "executable", shutil.which("true"))
        with pytest.raises(UnavailableError, match="did not finish"):
            lab.verify()
    notes[index] = notes[index].replace(b'"time":"20', b'"time":"21')
    lab.rewrite(notes)
    refused(lab, f"entry {index}: its signature does not match")
