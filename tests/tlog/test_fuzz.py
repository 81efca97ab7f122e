"""Damaged input meets a clear error, never another exception, and is never taken for the original."""

import random
from hashlib import sha256

import pytest

from ams.errors import AmsError
from ams.records.entry import read_entry
from ams.registry.recording.accept import try_accepting
from ams.registry.storing.identities import Keyring
from ams.registry.verifying.proof_files import proof_bytes, read_proof_file
from ams.registry.verifying.witnessing import witness_statement
from ams.study.kit import rescore, write_kit
from ams.tlog.checkpoint import parse_checkpoint
from ams.tlog.encoding import FormatError
from ams.tlog.identity import parse_vkey
from ams.tlog.note import parse_note
from ams.tlog.proof import InclusionProof, parse_proof
from ams.tlog.timestamp import check_token, load_certificates, request_token
from tests.lab import write

SPLICES = [b"\n", b"\n\n", b"\xff", b"\0", b"+", b" ", b'"', b"[" * 2000, b"9" * 30, b"-1", b"\\ud800", b"null"]


def mutants(data, count):
    chance = random.Random(len(data))
    for _ in range(count):
        at, span = chance.randrange(len(data)), chance.choice([0, 1, 1, 1, 4, 60])
        mutant = data[:at] + chance.choice([b"", chance.randbytes(span), chance.choice(SPLICES)]) + data[at + span :]
        if mutant != data:
            yield mutant


def refusals(read, data, count):
    refused = 0
    for mutant in mutants(data, count):
        try:
            read(mutant)
        except (FormatError, AmsError):
            refused += 1
    return refused / count


def test_the_line_formats(lab):
    ledger = lab.whole_study().ledger
    for note in ledger.notes:
        for mutant in mutants(note, 300):
            with pytest.raises(FormatError):
                read_entry(mutant, 1)
    proof = InclusionProof(2, ledger.tree.prove_inclusion(2, len(ledger.tree)), ledger.signed_checkpoint).text()
    assert refusals(lambda data: parse_proof(data).check(ledger.notes[2]), proof, 2000) > 0.5
    assert refusals(lambda data: parse_checkpoint(parse_note(data)), ledger.signed_checkpoint, 2000) > 0.5
    assert refusals(lambda data: parse_vkey(data.decode("latin-1")), ledger.state.publisher.encode(), 2000) > 0.5


def test_tokens(authority):
    roots = load_certificates(authority.root.read_bytes())
    token, digest = request_token(authority.url, b"message", roots, timeout=20), sha256(b"message").digest()
    stated = check_token(token, digest, roots)

    def read(mutant):
        assert check_token(mutant, digest, roots) == stated

    assert refusals(read, token, 1500) > 0.5


def test_the_files_that_strangers_send(online, tmp_path):
    verified, file = online.whole_study().verify(), tmp_path / "sent"
    proof = proof_bytes(verified, online.study().rule, online.study().headline)
    assert refusals(lambda data: read_proof_file(write(file, data), online.trust), proof, 150) > 0.5
    statement = witness_statement(verified, Keyring().add("witness"))
    assert refusals(lambda data: try_accepting(online.root, [write(file, data)]), statement, 100) > 0.3
    file.unlink(missing_ok=True)
    online.do(write_kit, verified, "s", file)
    kit = file.read_bytes()
    assert refusals(lambda data: rescore(write(file, data)), kit, 100) > 0.5
    assert refusals(lambda data: rescore(write(file, kit[:-600] + data)), kit[-600:], 100) > 0.3
