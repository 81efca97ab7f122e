"""Admission of entries about the ledger itself: who signs it, and who has stamped it."""

from ams.records.entry import Entry
from ams.records.kinds import Close, Grant, Match, Revoke, Rotate, Stamp, Witnessed
from ams.records.state import State
from ams.tlog.encoding import FormatError
from ams.tlog.identity import NOTES, fingerprint, parse_vkey


def close(state: State, entry: Entry[Close]) -> None:
    """Ends the ledger. Once a recovery identity is named, only that one may."""
    # Or else a thief of the publisher's identity would close the ledger before the theft could be undone.
    if state.recovery and entry.fingerprint != state.recovery:
        raise FormatError("only the recovery identity can close a ledger that has one")
    state.closed = True


def handover_text(opening: str, root: str) -> bytes:
    """What a new publisher signs, so that nobody can pass a ledger off as once having been another's."""
    return f"ams-rotate/v1\n{opening}\n{root}\n".encode()


def _usable(state: State, vkey: str) -> str:
    identity = parse_vkey(vkey)
    if identity.use != NOTES:
        raise FormatError("it names a witness's identity, which signs only checkpoints")
    if identity.fingerprint in state.revoked:
        raise FormatError(f"{identity.fingerprint} was revoked at entry {state.revoked[identity.fingerprint]}")
    if identity.fingerprint == fingerprint(state.publisher):
        raise FormatError("it names the publisher's own identity")
    return identity.fingerprint


def grant(state: State, entry: Entry[Grant]) -> None:
    """Gives a role to an identity that is neither revoked nor the publisher."""
    identity = _usable(state, entry.body.identity)
    if entry.body.role == "recovery":
        # Or else a thief of the publisher's identity would first replace the one that can undo the theft.
        if state.recovery and entry.fingerprint != state.recovery:
            raise FormatError("only the recovery identity can name its successor")
        state.roles.get(state.recovery, set()).discard("recovery")
        state.recovery = identity
    state.roles.setdefault(identity, set()).add(entry.body.role)


def revoke(state: State, entry: Entry[Revoke]) -> None:
    """Refuses whatever an identity signs from here on."""
    identity = _usable(state, entry.body.identity)
    if identity == state.recovery:
        raise FormatError("the recovery identity is not revoked, but names its successor")
    state.revoked[identity] = entry.index


def rotate(state: State, entry: Entry[Rotate]) -> None:
    """Hands the ledger to an identity that has consented, and revokes the old publisher."""
    handover = handover_text(state.opening.id, entry.saw[1])
    if not parse_vkey(entry.body.identity).signed(handover, entry.body.consent):
        raise FormatError("the new identity did not sign its consent to take over this ledger")
    if _usable(state, entry.body.identity) == state.recovery:
        raise FormatError("the recovery identity cannot become the publisher")
    state.revoked[fingerprint(state.publisher)] = entry.index
    state.publishers.append((entry.index, entry.body.identity))


def match(state: State, entry: Entry[Match]) -> None:
    """Requires only that the identity can be read: the match is the publisher's word."""
    parse_vkey(entry.body.identity)


def stamp(state: State, entry: Entry[Stamp] | Entry[Witnessed]) -> None:
    """Requires that it covers earlier entries. Its token or cosignature is checked when verifying."""
    if not 0 < entry.body.size <= entry.index:
        raise FormatError(f"it vouches for {entry.body.size} entries, but comes after {entry.index}")
    if isinstance(entry.body, Witnessed):
        parse_vkey(entry.body.witness)
