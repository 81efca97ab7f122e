"""Zip archives whose bytes depend on their members alone: one time, one mode, the order given."""

import io
import os
import secrets
import shutil
import zipfile
import zlib
from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import IO

from ams.errors import BadInputError

MAX_MEMBERS = 1_000_000
MAX_UNPACKED_BYTES = 2 << 30
SALT = "salt"
_EPOCH = (2000, 1, 1, 0, 0, 0)
_REMEDY = "Get an undamaged copy."

Content = bytes | Path
Members = Iterable[tuple[str, Content]]


def is_safe_name(name: str) -> bool:
    return "\\" not in name and "\0" not in name and all(part not in ("", ".", "..") for part in name.split("/"))


def write_archive(target: IO[bytes], members: Members, *, compress: bool = True) -> None:
    total = 0
    with zipfile.ZipFile(target, "w") as archive:
        for count, (name, content) in enumerate(members, 1):
            member = zipfile.ZipInfo(name, _EPOCH)
            member.create_system, member.external_attr = 3, 0o100755 << 16
            member.compress_type = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
            member.file_size = len(content) if isinstance(content, bytes) else content.stat().st_size
            total += member.file_size
            _check_limits(name, count, total, "Split it into smaller studies.")
            if not is_safe_name(name):
                raise BadInputError(name, "an archive cannot hold this name", "Rename it, without a backslash.")
            source = io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")
            with source, archive.open(member, "w") as sink:
                shutil.copyfileobj(source, sink)


def archive_bytes(members: Members, *, compress: bool = True) -> bytes:
    buffer = io.BytesIO()
    write_archive(buffer, members, compress=compress)
    return buffer.getvalue()


def salted(members: Members) -> Iterator[tuple[str, Content]]:
    """With a salt among its members, an archive's hash cannot be found by guessing the rest."""
    yield SALT, secrets.token_bytes(32)
    yield from members


def _check_limits(where: object, count: int, size: int, remedy: str) -> None:
    if count > MAX_MEMBERS:
        raise BadInputError(where, f"the archive would hold more than {MAX_MEMBERS:,} files, the limit", remedy)
    if size > MAX_UNPACKED_BYTES:
        raise BadInputError(where, "the archive would unpack to more than 2 GiB, the limit", remedy)


class Archive:
    """An archive from anyone. Its names are safe and distinct, and its size is within the limits."""

    def __init__(self, content: Content, where: object) -> None:
        self.where = where
        if isinstance(content, bytes):  # Listing a million names takes seconds; counting their headers does not.
            _check_limits(where, content.count(b"PK\1\2"), 0, _REMEDY)
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content) if isinstance(content, bytes) else content)
        except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
            raise BadInputError(where, f"it is not a zip archive ({error})", _REMEDY) from None
        members = [member for member in self._zip.infolist() if not (member.is_dir() and not member.file_size)]
        self.size = sum(member.file_size for member in members)
        _check_limits(where, len(members), self.size, _REMEDY)
        self.names = sorted(member.filename for member in members)
        if unsafe := [name for name in self._zip.namelist() if not is_safe_name(name.removesuffix("/"))]:
            raise BadInputError(where, f"it holds a path outside itself, {unsafe[0]!r}", _REMEDY)
        if len(set(self.names)) < len(self.names):
            raise BadInputError(where, "it holds two files of one name", _REMEDY)
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise BadInputError(where, "it is compressed by another method than deflate", _REMEDY)

    def __contains__(self, name: str) -> bool:
        return name in self._zip.NameToInfo

    def read(self, name: str) -> bytes:
        try:
            with self._zip.open(name) as member:
                # A bounded read, since the stated size may be a lie.
                return member.read(self.size_of(name) + 1)
        except KeyError:
            raise BadInputError(self.where, f"it lacks {name}", _REMEDY) from None
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, NotImplementedError) as error:
            raise BadInputError(self.where, f"{name} is damaged ({error})", _REMEDY) from None

    def size_of(self, name: str) -> int:
        return self._zip.getinfo(name).file_size

    def checksum(self, name: str) -> tuple[int, int]:
        """A member's size and CRC-32, which are known without reading it."""
        return self.size_of(name), self._zip.getinfo(name).CRC

    def contents_hash(self, *, leaving_out: Container[str]) -> str:
        """Equal for archives of the same files. It goes by their checksums, so it is quick and no commitment."""
        listing = [(name, self._zip.getinfo(name).CRC) for name in self.names if name not in leaving_out]
        return sha256(repr(listing).encode()).hexdigest()

    def under(self, path: str) -> list[str]:
        """The file of this name, or the files in this folder."""
        if path in self:
            return [path]
        return self.names[bisect_left(self.names, path + "/") : bisect_left(self.names, path + "0")]

    def extract(self, path: str, target: Path) -> None:
        write_tree(((name.removeprefix(path).lstrip("/"), self.read(name)) for name in self.under(path)), target)


def write_tree(files: Iterable[tuple[str, bytes]], target: Path) -> None:
    """Write files under `target`, all with one mode and time; the name "" is `target` itself."""
    made: set[Path] = set()
    for name, content in files:
        path = target / name
        if path.parent not in made:
            path.parent.mkdir(0o755, parents=True, exist_ok=True)
        made.update(path.parents[: len(Path(name).parts)])
        path.write_bytes(content)
        path.chmod(0o755)
        made.add(path)
    for path in made:
        os.utime(path, (946_684_800, 946_684_800))
