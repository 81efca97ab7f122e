"""drand's unchained scheme with signatures on G1, as quicknet uses it."""

import time
from hashlib import sha256
from typing import Annotated

import msgspec
from msgspec import Meta

from ams.errors import UnavailableError
from ams.tlog.encoding import FormatError

DOMAIN = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"


class Chain(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An unchained drand beacon: its public key, and when its rounds are due."""

    public_key: Annotated[str, Meta(pattern="^[0-9a-f]+$", min_length=192, max_length=192)]
    genesis_time: Annotated[int, Meta(ge=0, le=2**33)]
    period: Annotated[int, Meta(ge=1, le=3600)]

    def time_of(self, round_number: int) -> int:
        return self.genesis_time + (round_number - 1) * self.period

    def first_round_after(self, seconds: float) -> int:
        return max(1, int((seconds - self.genesis_time) // self.period) + 2)

    def check(self, round_number: int, signature: str) -> None:
        from py_arkworks_bls12381 import GT, G1Point, G2Point

        try:
            point = G1Point.from_compressed_bytes(bytes.fromhex(signature))
            key = G2Point.from_compressed_bytes(bytes.fromhex(self.public_key))
        except ValueError:
            raise FormatError("the beacon's signature or public key is not a point of the curve") from None
        message = G1Point.hash_to_curve(sha256(round_number.to_bytes(8)).digest(), DOMAIN)
        if key == G2Point.identity() or GT.pairing(point, G2Point()) != GT.pairing(message, key):
            raise FormatError(f"the signature is not the beacon's for round {round_number}")


QUICKNET = Chain(
    public_key="83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d106451"
    "0d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a",
    genesis_time=1692803367,
    period=3,
)
QUICKNET_RELAYS = tuple(
    f"https://{host}/52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971"
    for host in ("api.drand.sh", "drand.cloudflare.com", "api2.drand.sh", "api3.drand.sh")
)
QUICKNET_URL = QUICKNET_RELAYS[0]
# For a round in the future, drand's own server answers 404 and its relay 425.
_NOT_YET = (404, 425)


class RoundNotDueError(UnavailableError):
    """A relay answered, and does not have the round yet."""


class _Served(msgspec.Struct):
    signature: str
    round: Annotated[int, Meta(ge=0, le=2**40)] = 0


def randomness(signature: str) -> bytes:
    """The random bytes of a round. Check its signature first."""
    return sha256(bytes.fromhex(signature)).digest()


def fetch_round(url: str, chain: Chain, round_number: int, *, timeout: float) -> str:
    """The round's signature, checked."""
    return _ask_relays(url, chain, round_number, timeout).signature


def clock_error(url: str, chain: Chain, *, timeout: float) -> float:
    """How many seconds this machine's clock is ahead of the beacon's latest round."""
    latest = _ask_relays(url, chain, None, timeout).round
    return time.time() - chain.time_of(latest)


def _ask_relays(url: str, chain: Chain, round_number: int | None, timeout: float) -> _Served:
    """Any relay will do, since a round is checked against the chain's key. None asks for the latest round."""
    failures = []
    for relay in QUICKNET_RELAYS if url.rstrip("/") == QUICKNET_URL else (url,):
        try:
            return _ask(f"{relay.rstrip('/')}/public/{round_number or 'latest'}", chain, round_number, timeout)
        except UnavailableError as error:
            failures.append(error)
    raise next((error for error in failures if isinstance(error, RoundNotDueError)), failures[0])


def _ask(address: str, chain: Chain, round_number: int | None, timeout: float) -> _Served:
    from ams.tlog.web import fetch

    status, body = fetch(address, timeout=timeout, retries=1)
    if status in _NOT_YET and round_number:
        cause = f"the beacon has no round {round_number} yet (HTTP status {status}); this machine's clock may be fast"
        raise RoundNotDueError(address, cause, "Try again later. `ams doctor` checks the clock.")
    try:
        if status != 200:
            raise FormatError(f"HTTP status {status}")
        served = msgspec.json.decode(body, type=_Served)
        served = _Served(bytes.fromhex(served.signature).hex(), round_number or served.round)
        chain.check(served.round, served.signature)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise UnavailableError(address, f"the beacon gave no usable round ({error})", "Try again later.") from None
    return served
