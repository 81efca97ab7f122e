"""What real authorities, relays and witnesses do, played on loopback."""

from datetime import UTC, datetime
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.hashes import SHA256

from ams.errors import CheckFailedError, UnavailableError
from ams.records.kinds import Calendar
from ams.scoring.standings.deadline import due
from ams.tlog import beacon, der, timestamp, trust
from ams.tlog.encoding import FormatError, to_base64
from ams.tlog.identity import COSIGNATURES, Identity, parse_vkey
from ams.tlog.timestamp import check_token, load_certificates, request_token
from ams.tlog.witness import ask_witness
from tests.servers import Authority, Beacon, serving


def as_ber(element, depth=0):
    """Open lengths in the envelope, and the signed content in two pieces."""
    tag, content = element
    if tag == 0x04:
        return b"\x24\x80" + der._encode(4, content[:9]) + der._encode(4, content[9:]) + b"\0\0"
    if not tag & 0x20 or tag == 0x31 or (tag == 0xA0 and depth == 4):
        return der._encode(tag, content)
    return bytes([tag, 0x80]) + b"".join(as_ber(part, depth + 1) for part in der._split(content)) + b"\0\0"


def test_a_token_in_ber_is_read_and_still_checked(authority):
    roots, digest = load_certificates(authority.root.read_bytes()), sha256(b"message").digest()
    token = request_token(authority.url, b"message", roots, timeout=20)
    ber = as_ber(der._split(token)[0])
    assert b"\x24\x80\x04\x09" in ber and check_token(ber, digest, roots) == check_token(token, digest, roots)
    with pytest.raises(FormatError):
        check_token(ber.replace(digest, digest[::-1]), digest[::-1], roots)
    with pytest.raises(FormatError, match="not an RFC 3161"):
        check_token(b"\x30\x80" * 5000, digest, roots)


def test_a_stamp_too_late_by_its_own_accuracy_is_warned_of(online, monkeypatch):
    online.tables["beacon"]["lead"] = 20
    online.settings(**online.tables)
    online.freeze(), online.register("in-time")
    assert not online.warnings
    real = timestamp.check_token

    def stating_no_accuracy(*arguments, **options):
        stated = real(*arguments, **options).stated
        return timestamp.StampTime(stated, stated + timestamp.timedelta(seconds=31))

    monkeypatch.setattr(timestamp, "check_token", stating_no_accuracy)
    online.register("late")
    assert "later than the beacon round of late" in online.warnings[0]


def test_a_pinned_authority_with_a_new_root_calls_for_an_upgrade(online, authority, tmp_path, monkeypatch):
    (tmp_path / "old").mkdir()
    old = Authority(tmp_path / "old").root
    monkeypatch.setitem(trust.PINNED_AUTHORITIES, "sigstore", trust.PinnedAuthority(authority.url, old))
    online.settings(**online.tables | {"authorities": [{"name": "sigstore"}]})
    online.freeze(), online.register()
    assert "upgrade ams" in online.warnings[0]
    old.write_bytes(old.read_bytes() + authority.root.read_bytes())
    online.register("after")
    assert online.verify(trust.Trust({"sigstore": old.read_bytes()})).vouches[0].independent


def test_no_root_that_was_ever_pinned_is_dropped():
    pinned = {
        each.fingerprint(SHA256()).hex()[:16]
        for pem in trust.pinned_roots().values()
        for each in load_certificates(pem)
    }
    assert pinned >= {"552f7bdcf1a7af9e", "2aca8fea5d3ce48b"}


@pytest.mark.parametrize("status", [404, 425])
def test_a_round_in_the_future_points_at_the_clock(status):
    with serving(lambda *_: (status, b"")) as url, pytest.raises(UnavailableError, match="clock may be fast"):
        beacon.fetch_round(url, Beacon().chain, 5, timeout=5)


def test_another_relay_is_asked(monkeypatch):
    ours = Beacon()
    with serving(Beacon(8).answer) as lying, serving(ours.answer) as sound:
        monkeypatch.setattr(beacon, "QUICKNET_URL", lying)
        monkeypatch.setattr(beacon, "QUICKNET_RELAYS", (lying, sound), raising=False)
        assert beacon.fetch_round(lying, ours.chain, 5, timeout=5) == ours.signature(5)


def test_a_bare_409_from_a_witness_is_a_fork(lab):
    witness, ledger = Identity("w", bytes(32), COSIGNATURES).public, lab.ledger
    with serving(lambda *_: (409, b"")) as url, pytest.raises(CheckFailedError, match="does not extend"):
        ask_witness(url, witness, ledger.signed_checkpoint, ledger.tree, old=0, timeout=5)


@pytest.mark.parametrize("byte", [0, 255])
def test_an_ml_dsa_witness_is_refused_by_name(byte):
    with pytest.raises(FormatError, match=r"ML-DSA-44.*Ed25519"):
        parse_vkey(f"w+00000000+{to_base64(bytes([6, *[byte] * 1312]))}")


@pytest.mark.parametrize(
    ("country", "confirmed", "deadline"),
    [
        ("DE-Augsburg", (2025, 8, 7), (2025, 8, 11)),  # 8 August is a holiday in that city alone.
        ("de-augsburg", (2025, 8, 7), (2025, 8, 11)),
        ("DE-BY", (2025, 8, 7), (2025, 8, 8)),
        ("CN", (2024, 2, 2), (2024, 2, 4)),  # A Sunday that was worked.
    ],
)
def test_regions_and_working_weekends(country, confirmed, deadline):
    assert due(Calendar(country=country), datetime(*confirmed, tzinfo=UTC)) == datetime(*deadline, tzinfo=UTC)
