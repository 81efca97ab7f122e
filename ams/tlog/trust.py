"""Whom a verifier believes. It comes from the tool and the verifier's own file, never from a ledger."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ams.tlog.beacon import QUICKNET, Chain


class PinnedAuthority(NamedTuple):
    """An authority that ships with ams: where to ask it, and the file of its roots."""

    url: str
    root: Path


# When an authority takes a new root, add it to its file. Taking the old one out would void every stamp made under it.
_ROOTS = Path(__file__).with_name("roots")
PINNED_AUTHORITIES = {
    "sigstore": PinnedAuthority("https://timestamp.sigstore.dev/api/v1/timestamp", _ROOTS / "sigstore.pem"),
    "digicert": PinnedAuthority("http://timestamp.digicert.com", _ROOTS / "digicert.pem"),
}


def pinned_roots() -> dict[str, bytes]:
    """The name of each authority that ships with ams, and its roots in PEM."""
    return {name: authority.root.read_bytes() for name, authority in PINNED_AUTHORITIES.items()}


@dataclass(frozen=True)
class Trust:
    """Each mapping gives the verifier's own name for a party; witnesses and identities go by fingerprint."""

    authorities: Mapping[str, bytes] = field(default_factory=pinned_roots)
    beacons: Mapping[Chain, str] = field(default_factory=lambda: {QUICKNET: "drand quicknet"})
    witnesses: Mapping[str, str] = field(default_factory=dict)
    identities: Mapping[str, str] = field(default_factory=dict)
    publishers: Mapping[str, str] = field(default_factory=dict)
