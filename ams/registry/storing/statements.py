"""A statement file: signed entries, or a witness's cosignature, on the way to the publisher.

It is JSON, so mail and line endings cannot change the signed bytes. Files that are text stay readable.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec

from ams.errors import BadInputError
from ams.formats.archive import Content
from ams.formats.disk import read_file
from ams.records.base import Record
from ams.registry.storing.ledger import WholeLedger

T = TypeVar("T")


class Files(Record, frozen=True):
    texts: tuple[str, ...] = ()
    binaries: tuple[bytes, ...] = ()

    def contents(self) -> list[bytes]:
        return [*(text.encode() for text in self.texts), *self.binaries]


class Witnessing(Record, frozen=True):
    witness: str
    cosigned_checkpoint: str


class Statement(Record, frozen=True):
    format: Literal["ams-statement/v1"]
    entries: Annotated[tuple[str, ...], msgspec.Meta(max_length=10_000)] = ()
    files: Files = Files()
    witnessing: Witnessing | None = None


def pack_files(contents: Iterable[Content]) -> Files:
    texts, binaries = [], []
    for content in contents:
        data = content if isinstance(content, bytes) else content.read_bytes()
        try:
            texts.append(data.decode())
        except UnicodeDecodeError:
            binaries.append(data)
    return Files(tuple(texts), tuple(binaries))


def readable_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def statement_bytes(notes: Iterable[bytes], files: Iterable[Content], witnessing: Witnessing | None = None) -> bytes:
    entries = tuple(note.decode() for note in notes)
    return readable_json(Statement("ams-statement/v1", entries, pack_files(files), witnessing))


def read_json_file(path: Path, shape: type[T], what: str) -> T:
    try:
        return msgspec.json.decode(read_file(path).decode("utf-8-sig"), type=shape)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise BadInputError(path, f"it is not {what} ({error})", "Get an unchanged copy from its author.") from None


def has_format(path: Path, name: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return name in file.read(64)


def refuse_to_lose(path: Path, ledger: WholeLedger) -> None:
    """A new statement may take the place only of one whose entries the ledger has."""
    if not (path.is_file() and path.stat().st_size):
        return
    if not has_format(path, b"ams-statement/"):
        raise BadInputError(path, "it exists, and is not a statement", "Name another file.")
    if {note.encode() for note in read_json_file(path, Statement, "a statement").entries} - set(ledger.notes):
        raise BadInputError(path, "it holds a statement that the ledger does not have yet", "Name another file.")
