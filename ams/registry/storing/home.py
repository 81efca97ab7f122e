"""The private home. Nothing secret is ever in a work tree.

identities/NAME     OpenSSH private keys, each beside NAME.vkey
sealed/HASH         keys, outputs and documents until they are revealed, and auditors' files
frozen-from/HASH    the folder that a key was frozen from, which sandboxes hide
runs/ENTRY/         the output so far of a run that has not finished
ledgers/ID/         a copy of each ledger that was signed from here
seen/ witnessed/    checkpoints to hold later ledgers against
fetched/            files of the sites that were verified, which need not be fetched again
"""

import hashlib
import os
from pathlib import Path

from ams.errors import BadInputError
from ams.formats.archive import Members, salted, write_archive
from ams.formats.disk import MAX_FILE_BYTES, replacing, write_file


def home() -> Path:
    if chosen := os.environ.get("AMS_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("ams")


def require_outside(registry: Path) -> None:
    if home().resolve().is_relative_to(registry.resolve()):
        cause = "the private home is inside the registry, where its secrets could be published"
        raise BadInputError(home(), cause, "Point AMS_HOME at a folder outside it.")


def folder(name: str) -> Path:
    path = home() / name
    if not path.is_dir():
        home().mkdir(0o700, parents=True, exist_ok=True)
        home().chmod(0o700)
        path.mkdir(0o700, exist_ok=True)
    return path


def can_write(name: str) -> bool:
    try:
        return os.access(folder(name), os.W_OK)
    except OSError:
        return False


def file_hash(content: bytes | Path) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def kept(digest: str) -> Path | None:
    path = home() / "sealed" / digest
    return path if path.is_file() else None


def frozen_from(sealed: str) -> Path | None:
    note = home() / "frozen-from" / sealed
    return Path(os.fsdecode(note.read_bytes())) if note.is_file() else None


def keep(data: bytes) -> str:
    digest = file_hash(data)
    write_file(folder("sealed") / digest, data, 0o600)
    return digest


def seal(members: Members) -> str:
    """Keep the members in a salted archive, and return its hash: the commitment."""
    draft = folder("sealed") / f".{os.urandom(8).hex()}"
    with replacing(draft, 0o600) as file:
        write_archive(file, salted(members))
        if file.tell() > MAX_FILE_BYTES:
            cause = "compressed, it is larger than 512 MiB, the limit, and so could never be revealed"
            raise BadInputError("the archive to be sealed", cause, "Split the study.")
    digest = file_hash(draft)
    draft.replace(draft.with_name(digest))
    return digest
