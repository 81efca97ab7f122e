"""A second copy of each sealed archive, for the day when the private home is restored from an older backup.

The copies lie in the clone's git folder, which is never pushed. Each is encrypted to the identity that recorded it.
"""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from nacl.exceptions import CryptoError
from nacl.secret import SecretBox

from ams.formats.disk import write_file
from ams.records.state import State
from ams.registry.storing import home
from ams.tlog.identity import Identity


def _box(identity: Identity) -> SecretBox:
    """Ed25519 signs the same text alike each time, and this text is signed nowhere else."""
    return SecretBox(sha256(identity.sign(b"ams-spare-copies/v1")).digest())


def refresh(work: Path, state: State, identity: Identity) -> None:
    """Copy what is newly sealed, and drop what is revealed. A full disk must not stop the recording."""
    with suppress(OSError):
        (folder := work / "spares").mkdir(exist_ok=True)
        held, sealed = {path.name for path in folder.iterdir()}, state.sealed.keys() - state.revealed.keys()
        for digest in held & state.revealed.keys():
            (folder / digest).unlink()
        for digest in sealed - held:
            if archive := home.kept(digest):
                write_file(folder / digest, _box(identity).encrypt(archive.read_bytes()), 0o600)


def restore_missing(work: Path, state: State, identity: Identity) -> None:
    """Before recording, since the gate knows a secret only by its archive in the private home."""
    for digest in state.sealed.keys() - state.revealed.keys():
        if not home.kept(digest) and exists(work, digest):
            restore(work, digest, [identity])


def exists(work: Path, digest: str) -> bool:
    return (work / "spares" / digest).is_file()


def restore(work: Path, digest: str, identities: Iterable[Identity]) -> bool:
    for identity in identities:
        with suppress(CryptoError, FileNotFoundError):
            return home.keep(_box(identity).decrypt((work / "spares" / digest).read_bytes())) == digest
    return False
