import json

import pytest
from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

from ams.errors import BadInputError, CheckFailedError
from ams.records import kinds as k
from ams.registry.recording.accept import accept_into, try_accepting
from ams.registry.recording.registry import Outsider
from ams.registry.recording.rotation import rotate
from ams.registry.storing.identities import Keyring
from ams.registry.verifying.verify import hold_to_memory
from ams.study.freezing.keys import freeze
from tests.lab import write


def ssh_file(path, key, passphrase=None):
    lock = forms.BestAvailableEncryption(passphrase) if passphrase else forms.NoEncryption()
    return write(path, key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.OpenSSH, lock))


def test_an_openssh_key_with_a_passphrase(tmp_path, ams, private_home):
    key = ed25519.Ed25519PrivateKey.generate()
    file = ssh_file(tmp_path / "id", key, b"open sesame")
    for wrong in {}, {"AMS_PASSPHRASE": "wrong"}:
        assert "passphrase" in ams("identity", "new", "mine", "--ssh-key", file, env=wrong, code=2).stderr
    right = {"AMS_PASSPHRASE": "open sesame"}
    ams("identity", "new", "mine", "--ssh-key", file, env=right)
    assert (private_home / "identities/mine").read_bytes() == file.read_bytes()
    ams("--identity", "mine", "init", tmp_path / "r", "--origin", "example.org/r", "--offline", env=right)
    (listed,) = ams("identity", "list", "--json").json
    assert ams("verify", tmp_path / "r", "--json").json["publisher"] == listed["fingerprint"]
    public = Keyring(lambda name: "open sesame").get(str(file)).public
    assert public.openssh.encode() == key.public_key().public_bytes(forms.Encoding.OpenSSH, forms.PublicFormat.OpenSSH)


def test_other_keys_and_names_are_refused(tmp_path):
    with pytest.raises(BadInputError, match="not an Ed25519"):
        Keyring().add("a", ssh_file(tmp_path / "id", ec.generate_private_key(ec.SECP256R1())))
    with pytest.raises(BadInputError, match="cannot name"):
        Keyring().add("../a")
    Keyring().add("a")
    with pytest.raises(BadInputError, match="already"):
        Keyring().add("a")


def test_rotation_is_followed_by_a_verifier_who_saw_the_old_identity(lab):
    hold_to_memory(lab.verify())
    new = Keyring().add("new")
    lab.do(rotate, "new", "yearly")
    assert lab.freeze().fingerprint == new.public.fingerprint
    hold_to_memory(lab.verify())
    with pytest.raises(BadInputError, match="revoked"):
        lab.record(k.Close("by the old identity"), identity="default")
    lab.rewrite(lab.ledger.notes)
    with pytest.raises(CheckFailedError, match="no signature"):
        lab.verify()


def test_nobody_is_made_publisher_without_consent(lab):
    with pytest.raises(BadInputError, match="consent"):
        lab.record(k.Rotate(str(Keyring().add("famous").public), bytes(64), "borrowed name"))


def test_recovery_replaces_a_lost_identity_and_a_thief_cannot_replace_recovery(lab, private_home):
    safe, thief = (str(Keyring().add(name).public) for name in ("safe", "thief"))
    lab.record(k.Grant(safe, "recovery"))
    for body in k.Grant(thief, "recovery"), k.Revoke(safe, "in the way"):
        with pytest.raises(BadInputError, match="recovery identity"):
            lab.record(body)
    for file in private_home.glob("identities/default*"):
        file.unlink()
    with pytest.raises(BadInputError, match="not here"):
        lab.freeze()
    Keyring().add("new")
    with lab.open(identity="safe") as registry:
        rotate(registry, "new", "lost")
    lab.freeze()
    assert len(lab.verify().ledger.entries) == 4


def test_a_statement_needs_its_role_and_is_taken_once_and_unchanged(lab, tmp_path):
    holder, statement = Keyring().add("holder"), tmp_path / "statement"

    def sign():
        with Outsider(lab.root, statement, identity="holder") as registry:
            freeze(registry, lab.key_folder(), "k")

    def accept(*paths):
        with lab.open() as registry, registry.batch() as batch:
            accept_into(batch, paths)

    with pytest.raises(BadInputError, match="needs the role publisher or key-holder"):
        sign()
    assert not statement.exists()
    lab.record(k.Grant(str(holder.public), "key-holder"))
    sign()
    assert len(try_accepting(lab.root, [statement])) == 1
    edited = write(tmp_path / "edited", statement.read_text().replace('planted\\":2', 'planted\\":3'))
    empty = write(tmp_path / "empty", json.dumps({"format": "ams-statement/v1"}))
    for bad, cause in (edited, "signature"), (empty, "nothing to record"), (lab.root / "ams.toml", "not a statement"):
        with pytest.raises(BadInputError, match=cause):
            accept(statement, bad)
    assert len(lab.ledger.entries) == 2
    accept(write(statement, statement.read_bytes().replace(b"\n", b"\r\n")))
    with pytest.raises(BadInputError, match="already"):
        accept(statement)
    lab.record(k.Revoke(str(holder.public), "done"))
    assert lab.verify().ledger.state.key_versions("k")[0].fingerprint == holder.public.fingerprint


def test_a_closed_ledger_takes_nothing(lab):
    lab.record(k.Close("done"))
    with pytest.raises(BadInputError, match="closed"):
        lab.freeze()


def test_an_identity_is_shown_as_it_is_listed(ams):
    ams("identity", "new", "mine")
    assert ams("identity", "list", "--json").json == [{"name": "mine"} | ams("identity", "show", "mine", "--json").json]


def test_a_theft_is_undone_and_a_verifier_is_told(lab, ams):
    safe, heir, accomplice = (Keyring().add(name).public for name in ("safe", "heir", "accomplice"))
    lab.record(k.Grant(str(safe), "recovery")), lab.record(k.Grant(str(accomplice), "scorer"))
    assert "only the recovery" in ams("-C", lab.root, "close", "--reason", "Ha.", code=2).stderr
    as_recovery = "-C", lab.root, "--identity", "safe"
    assert (
        f"{accomplice.fingerprint} is still scorer"
        in ams(*as_recovery, "identity", "rotate", "heir", "--reason", "Stolen.").stderr
    )
    ams(*as_recovery, "close", "--reason", "Done.")
    report = ams("verify", lab.root, "--json").json
    assert (report["publisher"], report["closed"]) == (heir.fingerprint, True)
    assert f"{safe.fingerprint} handed it to {heir.fingerprint} (Stolen.)" in ams("verify", lab.root).stdout
