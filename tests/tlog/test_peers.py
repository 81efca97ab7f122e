"""Programs that others wrote accept what a ledger holds."""

import json
import os
import shutil
import socket
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import pytest

from ams.errors import CheckFailedError
from ams.records import kinds as k
from ams.registry.recording.stamping import stamp
from ams.registry.storing.source import file_path
from ams.registry.verifying.reports import StudyReport
from ams.tlog.encoding import to_base64
from ams.tlog.identity import fingerprint, parse_vkey
from tests.needs import need

GOPATH = Path("/usr/share/gocode")


def test_go_accepts_our_notes_and_proofs(lab, tmp_path):
    need(shutil.which("go") and (GOPATH / "src/golang.org/x/mod").is_dir(), "Go and golang-golang-x-mod-dev")
    ledger = lab.whole_study().ledger
    tree, size = ledger.tree, len(ledger.tree)
    env = os.environ | {"GO111MODULE": "off", "GOPATH": str(GOPATH), "GOCACHE": str(tmp_path / "cache")}
    subprocess.run(["go", "build", "-o", tmp_path / "peer", Path(__file__).with_name("peer.go")], env=env, check=True)
    entries = [
        {
            "Note": note.decode(),
            "Author": entry.author,
            "Inclusion": list(map(to_base64, tree.prove_inclusion(entry.index, size))),
            "Root": to_base64(tree.root(entry.index + 1)),
            "Consistency": list(map(to_base64, tree.prove_consistency(entry.index + 1, size))),
        }
        for entry, note in zip(ledger.entries, ledger.notes, strict=True)
    ]
    log = str(parse_vkey(ledger.state.publisher).renamed(ledger.state.origin))

    def peer():
        case = {"Checkpoint": ledger.signed_checkpoint.decode(), "Log": log, "Entries": entries}
        return subprocess.run([tmp_path / "peer"], input=json.dumps(case), text=True, capture_output=True)

    assert (done := peer()).returncode == 0, done.stderr
    entries[3]["Inclusion"].reverse()
    assert peer().returncode


def test_openssl_accepts_our_stored_tokens(online):
    online.freeze()
    online.register()
    (entry,) = online.ledger.state.all(k.Stamp)
    checkpoint, token, root = (online.root / "ledger" / file_path(digest) for digest in entry.body.files())
    verify = ["openssl", "ts", "-verify", "-in", token, "-CAfile", root, "-data"]
    assert subprocess.run([*verify, checkpoint], capture_output=True).returncode == 0
    assert subprocess.run([*verify, root], capture_output=True).returncode


@pytest.fixture
def witness(lab, tmp_path, ams):
    program = shutil.which("aics-witness")
    need(program, "aics-witness")
    env = os.environ | {"AICS_WITNESS_CONFIG": str(tmp_path / "witness.json")}
    said = subprocess.check_output([program, "init", "--name", "witness.example.org"], env=env, text=True)
    vkey = next(word for word in said.split() if word.startswith("witness.example.org+"))
    log = ams("-C", lab.root, "identity", "log").stdout.strip()
    subprocess.run([program, "add-log", "--origin", lab.ledger.state.origin, "--vkey", log], env=env, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([program, "serve", "--listen", f"127.0.0.1:{port}"], env=env) as server:
        for _ in range(600):
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.05)
        lab.settings(witnesses=[{"url": f"http://127.0.0.1:{port}", "identity": vkey}])
        yield vkey
        server.terminate()


def test_a_real_witness_cosigns_and_refuses_a_fork(lab, witness, tmp_path):
    shutil.copytree(lab.root, tmp_path / "early")
    lab.whole_study()
    verified = lab.verify()
    assert [vouch.size for vouch in verified.vouches] == [3, 7]
    assert not StudyReport(verified, "s").claims.stamped.holds
    claims = StudyReport(lab.verify(replace(verified.trust, witnesses={fingerprint(witness): "w"})), "s").claims
    assert claims.stamped.holds
    assert claims.witnessed

    lab.root = tmp_path / "early"
    with lab.open(assume_current=True) as registry, pytest.raises(CheckFailedError, match="does not extend"):
        stamp(registry)
