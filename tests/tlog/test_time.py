import json
import time
from datetime import datetime
from hashlib import sha256

import pytest

from ams.errors import UnavailableError
from ams.tlog import der
from ams.tlog.beacon import QUICKNET, QUICKNET_URL, fetch_round, randomness
from ams.tlog.encoding import FormatError
from ams.tlog.timestamp import MAX_TOKEN_BYTES, check_token, load_certificates, request_token
from ams.tlog.trust import pinned_roots
from ams.tlog.web import ANSWER_LIMIT, fetch
from tests.servers import Authority, Beacon, serving

TOKENS = [
    "sigstore-prod-2025",
    "sigstore-staging-2025",
    "identrust-2025",
    "digicert-2025",
    "freetsa-2024",
    "freetsa-2022-nocert",
]


@pytest.fixture
def real(shared):
    folder = shared / "data/timestamps"
    return {
        each["name"]: each | {"folder": folder / each["name"]}
        for each in json.loads((folder / "manifest.json").read_text())
    }


@pytest.mark.parametrize("name", TOKENS)
def test_real_tokens(name, real, ams, tmp_path):
    folder, digest = real[name]["folder"], real[name]["digest"]
    cert = ["--cert", folder / "tsa.pem"] if (folder / "tsa.pem").exists() else []
    other = real["identrust-2025" if "digicert" in name else "digicert-2025"]["folder"] / "root.pem"
    check = ["stamp", "check", folder / "response.tsr", "--json", *cert]
    stated = ams(*check, "--digest", digest, "--root", folder / "root.pem").json["time"]
    assert datetime.fromisoformat(stated) == datetime.fromisoformat(real[name]["gen_time"])
    assert "another digest" in ams(*check, "--digest", digest[::-1], "--root", folder / "root.pem", code=1).stderr
    assert "root" in ams(*check, "--digest", digest, "--root", other, code=1).json["cause"]


@pytest.mark.parametrize(
    ("name", "pinned", "margin"), [("sigstore-prod-2025", "sigstore", 3), ("digicert-2025", "digicert", 31)]
)
def test_the_pinned_roots_verify_real_bare_tokens(real, name, pinned, margin):
    folder = real[name]["folder"]
    bare = der._encode(*der._split(der._split((folder / "response.tsr").read_bytes())[0].content)[1])
    extra = [each for path in folder.glob("tsa.pem") for each in load_certificates(path.read_bytes())]
    roots = load_certificates(pinned_roots()[pinned])
    stated, bound = check_token(bare, bytes.fromhex(real[name]["digest"]), roots, certificates=extra)
    assert (bound - stated).seconds == margin


def test_a_certificate_given_beside_a_token_is_not_a_root(authority, tmp_path):
    own, other = (load_certificates(each.root.read_bytes()) for each in (authority, Authority(tmp_path)))
    token, digest = request_token(authority.url, b"message", own, timeout=20), sha256(b"message").digest()
    with pytest.raises(FormatError, match="root"):
        check_token(token, digest, other, certificates=own)
    with pytest.raises(FormatError, match="1 MiB"):
        check_token(bytes(MAX_TOKEN_BYTES + 1), digest, own)


def test_a_replayed_answer_is_refused(authority):
    roots = load_certificates(authority.root.read_bytes())
    old = request_token(authority.url, b"message", roots, timeout=20)
    with serving(lambda path, body: (200, old)) as url, pytest.raises(UnavailableError, match="Nonce"):
        request_token(url, b"message", roots, timeout=20)


def drip():
    for _ in range(200):
        time.sleep(0.05)
        yield b"x"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda *_: (200, drip()), "within 2 s"),
        (lambda *_: (500, b""), "status 500"),
        (lambda *_: (200, b"<html>"), "not an RFC 3161"),
        (lambda *_: (200, bytes.fromhex("30053003020102")), "refused the request"),
        (lambda *_: (200, bytes(ANSWER_LIMIT + 1)), "longer than"),
    ],
)
def test_an_authority_that_misbehaves(authority, answer, cause):
    with serving(answer) as url, pytest.raises(UnavailableError, match=cause):
        request_token(url, b"message", load_certificates(authority.root.read_bytes()), timeout=2)


def test_the_loopback_guard_refuses_before_any_connection(monkeypatch):
    attempts = []
    monkeypatch.setattr("ams.tlog.web._pool", attempts.append)
    for url, cause in ("http://example.invalid/", "AMS_LOOPBACK_ONLY"), ("file:///dev/null", "only http"):
        with pytest.raises(UnavailableError, match=cause):
            fetch(url, timeout=5)
    assert not attempts


def test_a_real_beacon_round(shared):
    recorded = json.loads((shared / "data/timestamps/drand-quicknet.json").read_text())
    (real,) = recorded["rounds"]
    assert (QUICKNET.public_key, QUICKNET.genesis_time) == (recorded["public_key"], recorded["genesis_time"])
    assert QUICKNET_URL.endswith(recorded["chain_hash"])
    with serving(lambda *_: (200, json.dumps(real).encode())) as url:
        assert randomness(fetch_round(url, QUICKNET, real["round"], timeout=20)).hex() == real["randomness"]
        with pytest.raises(UnavailableError, match="not the beacon's"):
            fetch_round(url, QUICKNET, real["round"] + 1, timeout=20)


def test_rounds_and_their_times():
    assert QUICKNET.time_of(1) == QUICKNET.genesis_time
    for seconds in range(QUICKNET.genesis_time, QUICKNET.genesis_time + 10):
        number = QUICKNET.first_round_after(seconds)
        assert QUICKNET.time_of(number - 1) <= seconds < QUICKNET.time_of(number)


@pytest.mark.parametrize("signature", ["00" * 48, "c0" + "00" * 47, Beacon(8).signature(5)])
def test_a_forged_round(signature):
    with pytest.raises(FormatError):
        Beacon().chain.check(5, signature)
