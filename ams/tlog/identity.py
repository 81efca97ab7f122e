"""Named Ed25519 keys. The public half is written as a C2SP vkey:

<name>+<key id, 8 hex digits>+<base64(type byte || 32-byte key)>
example.com/foo+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k
"""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256

# libsodium refuses small-order keys, under which one signature would fit any message.
from nacl.bindings import crypto_sign, crypto_sign_open, crypto_sign_seed_keypair
from nacl.exceptions import CryptoError

from ams.tlog.encoding import FormatError, from_base64, to_base64

NOTES = 0x01
COSIGNATURES = 0x04
SIGNATURE_BYTES = 64
NAME = re.compile(r"[^\s+\x00-\x1f]{1,255}")
# In base64: the type byte 0x06, then a key of 1,312 bytes.
_ML_DSA, _ML_DSA_LENGTH = tuple(f"B{symbol}" for symbol in "ghijklmnopqrstuv"), 1752
_SSH_PREFIX = b"\0\0\0\x0bssh-ed25519\0\0\0\x20"


@dataclass(frozen=True)
class PublicIdentity:
    """A name and an Ed25519 public key: enough to check a signature, and no proof of who made it."""

    name: str
    public_key: bytes
    use: int = NOTES

    def __post_init__(self) -> None:
        if not NAME.fullmatch(self.name):
            raise FormatError(f"{self.name!r} cannot name an identity: it is empty, too long, or has a space or '+'")

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{to_base64(bytes([self.use]) + self.public_key)}"

    @cached_property
    def id(self) -> bytes:
        return sha256(self.name.encode() + b"\n" + bytes([self.use]) + self.public_key).digest()[:4]

    @cached_property
    def fingerprint(self) -> str:
        """As `ssh-keygen -l` prints it. Names are free to choose, so this is what tells identities apart."""
        return "SHA256:" + to_base64(sha256(_SSH_PREFIX + self.public_key).digest()).rstrip("=")

    @property
    def openssh(self) -> str:
        return "ssh-ed25519 " + to_base64(_SSH_PREFIX + self.public_key)

    def renamed(self, name: str) -> "PublicIdentity":
        return PublicIdentity(name, self.public_key, self.use)

    def signed(self, message: bytes, signature: bytes) -> bool:
        if len(signature) != SIGNATURE_BYTES:
            return False
        try:
            crypto_sign_open(signature + message, self.public_key)
        except CryptoError:
            return False
        return True


@lru_cache(maxsize=1 << 14)
def parse_vkey(vkey: str) -> PublicIdentity:
    """Reads NAME+ID+KEY, or raises FormatError."""
    parts = vkey.split("+", 2)
    if len(parts) != 3:
        raise FormatError("a public identity has the form NAME+ID+KEY")
    if parts[2].startswith(_ML_DSA) and len(parts[2]) == _ML_DSA_LENGTH:
        raise FormatError("it is an ML-DSA-44 identity, which ams cannot check; use the witness's Ed25519 one")
    key = from_base64(parts[2], "the identity's public key", 33)
    if key[0] not in (NOTES, COSIGNATURES):
        raise FormatError("the identity is not an Ed25519 one")
    identity = PublicIdentity(parts[0], key[1:], key[0])
    if identity.id.hex() != parts[1]:
        raise FormatError("the identity's id does not match its name and public key")
    return identity


def fingerprint(vkey: str) -> str:
    """The same for one public key, whatever name it goes by."""
    return parse_vkey(vkey).fingerprint


class Identity:
    """The private half."""

    def __init__(self, name: str, seed: bytes, use: int = NOTES) -> None:
        public_key, self._secret = crypto_sign_seed_keypair(seed)
        self.public = PublicIdentity(name, public_key, use)

    def acting_as(self, name: str, use: int = NOTES) -> "Identity":
        return Identity(name, self._secret[:32], use)

    def sign(self, message: bytes) -> bytes:
        return crypto_sign(message, self._secret)[:SIGNATURE_BYTES]
