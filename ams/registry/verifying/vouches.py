"""Outside evidence of time: check each stamp, cosignature and beacon round, and say whether the verifier trusts it."""

from datetime import UTC, datetime
from hashlib import sha256
from typing import NamedTuple

from ams.records.entry import Entry
from ams.records.kinds import Register, RuledBody, Stamp, Witnessed
from ams.registry.storing.ledger import Ledger
from ams.tlog.cosignature import check_cosignature
from ams.tlog.encoding import FormatError
from ams.tlog.identity import fingerprint, parse_vkey
from ams.tlog.note import parse_signatures
from ams.tlog.trust import Trust


class Vouch(NamedTuple):
    """Someone's word that the first `size` entries existed by `time`. It is recorded at `position`."""

    position: int
    size: int
    time: datetime
    by: str
    witness: bool
    independent: bool


def check_stamp(ledger: Ledger, entry: Entry[Stamp], trust: Trust) -> Vouch:
    from ams.tlog.timestamp import check_token, load_certificates

    body = entry.body
    signed, token, root = (ledger.read(digest) for digest in (body.checkpoint, body.token, body.root))
    if ledger.check_checkpoint(signed).size != body.size:
        raise FormatError(f"its checkpoint is not that of {body.size} entries")
    digest = sha256(signed).digest()
    time = check_token(token, digest, load_certificates(root)).no_later_than
    # The ledger's root shows only that the token is whole. Independence needs a root of the verifier's.
    for name, pem in trust.authorities.items():
        try:
            if pem != root:
                check_token(token, digest, load_certificates(pem))
        except FormatError:
            continue
        return Vouch(entry.index, body.size, time, name, witness=False, independent=True)
    return Vouch(entry.index, body.size, time, body.authority, witness=False, independent=False)


def check_witnessed(ledger: Ledger, entry: Entry[Witnessed], trust: Trust) -> Vouch:
    witness, body = parse_vkey(entry.body.witness), entry.body
    signature, *more = parse_signatures(ledger.read(body.cosignature))
    if more:
        raise FormatError("its file holds more than one cosignature")
    seconds = check_cosignature(ledger.checkpoint_at(body.size).text(), signature, witness)
    own = witness.fingerprint in {fingerprint(vkey) for _, vkey in ledger.state.publishers}
    trusted = None if own else trust.witnesses.get(witness.fingerprint)
    time = datetime.fromtimestamp(seconds + 1, UTC)
    return Vouch(entry.index, body.size, time, trusted or witness.name, witness=True, independent=bool(trusted))


def check_beacon(ledger: Ledger, entry: Entry[RuledBody]) -> None:
    round_named = ledger.state.get(entry.body.rule, Register).body.round
    if round_named and entry.body.beacon:
        round_named.chain.check(round_named.number, entry.body.beacon)
