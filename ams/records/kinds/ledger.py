"""Entries about the ledger itself: its opening and closing, its identities, and outside evidence of time."""

from typing import Literal

from ams.records.base import Count, Hash, Line, Text
from ams.records.kinds.base import Body, Reason, Vkey

Role = Literal["key-holder", "runner", "scorer"]


class Open(Body, frozen=True):
    """The first entry. Its author is the publisher; `notice` stands on every page."""

    offline: bool = False
    notice: Text = ""


class Close(Body, frozen=True):
    """The last entry."""

    reason: Reason


class Grant(Body, frozen=True):
    """Lets an identity sign the entries of a role."""

    identity: Vkey
    role: Role | Literal["recovery"]


class Revoke(Body, frozen=True):
    """Refuses the identity from this position on, whatever date an entry claims."""

    identity: Vkey
    reason: Reason


class Rotate(Body, frozen=True):
    """Names the new publisher, and revokes the old one."""

    identity: Vkey
    consent: bytes
    reason: Reason


class Stamp(Body, frozen=True):
    """An RFC 3161 token over the signed checkpoint of `size` entries, and the root that the publisher gives for it."""

    size: Count
    checkpoint: Hash
    authority: Line
    token: Hash
    root: Hash

    def files(self) -> tuple[str, ...]:
        return self.checkpoint, self.token, self.root


class Witnessed(Body, frozen=True):
    """A witness's cosignature of the checkpoint of `size` entries."""

    size: Count
    witness: Vkey
    cosignature: Hash

    def files(self) -> tuple[str, ...]:
        return (self.cosignature,)
