import pytest

from ams.tlog.checkpoint import Checkpoint, parse_checkpoint
from ams.tlog.cosignature import check_cosignature, cosign
from ams.tlog.encoding import FormatError
from ams.tlog.identity import COSIGNATURES, Identity, PublicIdentity, parse_vkey
from ams.tlog.note import MAX_SIGNATURES, parse_note, sign_note
from ams.tlog.proof import parse_proof

SIGNER = Identity("example.org/log", bytes(32))


def test_real_notes_verify_under_each_of_their_keys_and_not_once_changed(shared):
    checked = 0
    for path in (shared / "data/tlog").glob("*.note"):
        note = parse_note(path.read_bytes())
        for identity in map(parse_vkey, path.with_suffix(".vkeys").read_text().split()):

            def check(note, identity=identity):
                if identity.use == COSIGNATURES:
                    return check_cosignature(note.text, next(s for s in note.signatures if s.names(identity)), identity)
                return note.check(identity)

            check(note)
            with pytest.raises(FormatError):
                check(note._replace(text=b"x" + note.text))
            checked += 1
    assert checked == 7


def test_a_real_proof_file(shared):
    stem = shared / "data/tlog/rekor2-staging-cosigned"
    proof, leaf = parse_proof(stem.with_suffix(".tlog-proof").read_bytes()), stem.with_suffix(".leaf").read_bytes()
    proof.check(leaf)
    assert parse_proof(proof.text()) == proof
    with pytest.raises(FormatError):
        proof.check(leaf + b" ")


def test_no_byte_of_a_checkpoint_can_change():
    signed = Checkpoint("example.org/log", 12, bytes(32)).sign(SIGNER)
    assert parse_checkpoint(parse_note(signed)).size == 12
    for at in range(len(signed)):
        for bit in range(8):
            with pytest.raises(FormatError):
                parse_note(signed[:at] + bytes([signed[at] ^ 1 << bit]) + signed[at + 1 :]).check_alone(SIGNER.public)


@pytest.mark.parametrize("size", ["+1", "01", "1_0", "\u0661", " 1", "-1", "9" * 20])
def test_a_size_has_one_spelling(size):
    note = parse_note(sign_note(f"o\n{size}\n{'A' * 43}=\n".encode(), SIGNER))
    with pytest.raises(FormatError, match="decimal"):
        parse_checkpoint(note)


def test_strangers_signatures_are_skipped_up_to_the_limit():
    signed, stranger = (
        sign_note(b"text\n", SIGNER),
        sign_note(b"text\n", Identity("other", bytes(32))).split(b"\n\n")[1],
    )
    note = parse_note(signed + stranger * (MAX_SIGNATURES - 1))
    note.check(SIGNER.public)
    with pytest.raises(FormatError, match="more than one"):
        note.check_alone(SIGNER.public)
    with pytest.raises(FormatError, match="1 to 100"):
        parse_note(signed + stranger * MAX_SIGNATURES)


def test_a_small_order_key_signs_nothing():
    neutral = b"\1" + bytes(31)
    assert not PublicIdentity("weak", neutral).signed(b"anything", neutral + bytes(32))


def test_a_cosignature_needs_a_time_and_a_witness_key():
    witness = SIGNER.acting_as("witness", COSIGNATURES)
    assert check_cosignature(b"text\n", cosign(b"text\n", witness, 5), witness.public) == 5
    with pytest.raises(FormatError, match="time"):
        check_cosignature(b"text\n", cosign(b"text\n", witness, 0), witness.public)
    with pytest.raises(FormatError, match="not a cosignature"):
        check_cosignature(b"text\n", cosign(b"text\n", SIGNER, 5), SIGNER.public)
