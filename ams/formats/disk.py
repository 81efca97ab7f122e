"""Read a user's file under a size limit, and write one whole or not at all."""

import filecmp
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ams.errors import BadInputError

MAX_FILE_BYTES = 512 << 20
# What a file manager leaves in any folder that it shows.
LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def read_file(path: Path | str, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            size = os.fstat(file.fileno()).st_size
            data = b"" if size > limit else file.read(size + 1 if size else limit + 1)
    except OSError as error:
        raise BadInputError(path, f"it cannot be read ({error.strerror})", "Check the path.") from None
    if max(size, len(data)) > limit:
        raise BadInputError(path, f"it is larger than {limit:,} bytes, the limit", "Name a smaller file.")
    return data


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """Write beside `path`, and take its place only once every byte is on the disk."""
    if path.is_dir() or not path.parent.is_dir():
        raise BadInputError(path, "no file can be written here", "Name a file in a folder that exists.")
    draft = path.with_name(f".ams-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: Path, data: bytes, mode: int = 0o666) -> None:
    with replacing(path, mode) as file:
        file.write(data)


def refuse_to_overwrite(path: Path, harmless: Callable[[Path], bool] = lambda path: False) -> None:
    """`harmless` says whether nothing would be lost with the file that is there."""
    if path.is_file() and path.stat().st_size and not harmless(path):
        raise BadInputError(path, "it exists, and may hold somebody's work", "Move it, or name another file.")


@contextmanager
def creating(
    path: Path, mode: int = 0o666, harmless: Callable[[Path], bool] = lambda path: False
) -> Iterator[IO[bytes]]:
    """Like `replacing`, for a file that a user names: one that is there already must have these very bytes."""
    with replacing(path, mode) as file:
        yield file
        file.flush()
        refuse_to_overwrite(path, lambda there: filecmp.cmp(there, file.name, shallow=False) or harmless(there))


def create_file(path: Path, data: bytes) -> None:
    with creating(path) as file:
        file.write(data)


def files_under(path: Path) -> list[Path]:
    """The file itself, or the files in a folder, sorted. A link could lead anywhere, so it is refused."""
    found = []
    for each in (path, *sorted(path.rglob("*"))):
        if {"__pycache__", ".git", ".DS_Store"} & set(each.relative_to(path).parts):
            continue
        if each.is_symlink() or not (each.is_file() or each.is_dir()):
            cause = "it is a link or a special file" if os.path.lexists(each) else "it does not exist"
            raise BadInputError(each, cause, "Put the file itself there.")
        if each.is_file():
            found.append(each)
    return found
