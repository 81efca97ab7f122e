"""A frozen key, read back from its sealed archive.

salt, key.csv       the labels in their canonical form
source.sha256       the hash of key.csv as its author saved it
files/PATH          each item, at its `path`
checks/ITEM/        each item's separate check, proof and held-out solutions
"""

import re
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ams.errors import BadInputError
from ams.formats.archive import SALT, Archive
from ams.records.entry import Entry
from ams.records.kinds import Freeze
from ams.registry.storing.ledger import Ledger

if TYPE_CHECKING:
    from ams.scoring.key import Key

LABELS, SOURCE_HASH = "key.csv", "source.sha256"
_SAYS_SOMETHING = re.compile(rb"[\w\x80-\xff]")


def item_member(path: str) -> str:
    return "files/" + PurePosixPath(path.replace("\\", "/")).as_posix()


def check_member(item: str) -> str:
    return f"checks/{item}"


class FrozenKey:
    def __init__(self, archive: Archive, name: str) -> None:
        from ams.formats.keys import read_frozen_labels

        self.archive = archive
        self.salt = archive.read(SALT)
        if len(self.salt) != 32:
            raise BadInputError(archive.where, "its salt is not 32 bytes", "Freeze it with `ams key freeze`.")
        labels = read_frozen_labels(archive.read(LABELS), f"the key {name}")
        self.key: Key = replace(labels, largest_file=self.largest_file)

    def member(self, item: str) -> str | None:
        """Where the item is in the archive, if it is there."""
        member = item_member(self.key.paths[item]) if item in self.key.paths else None
        return member if member and self.archive.under(member) else None

    def largest_file(self, item: str) -> int:
        member = self.member(item)
        return max(map(self.archive.size_of, self.archive.under(member))) if member else 0

    def lines(self, item: str) -> list[bytes]:
        """What an item holds, whatever its files are called: the lines that say something, without white space."""
        lines = (
            b"".join(line.split()) for content in sorted(self.files(item).values()) for line in content.splitlines()
        )
        return [line for line in lines if _SAYS_SOMETHING.search(line)]

    def packet_name(self, item: str, blind: str) -> str:
        """A folder is named by its blind id; a single file keeps its suffix too, which tools go by."""
        member = self.member(item)
        return blind + PurePosixPath(member).suffix if member and member in self.archive else blind

    def files(self, item: str) -> dict[str, bytes]:
        """By their names within the item; a single file is ""."""
        member = self.member(item)
        names = self.archive.under(member) if member else []
        return {name.removeprefix(member or "").lstrip("/"): self.archive.read(name) for name in names}


def open_key(ledger: Ledger, freeze: Entry[Freeze]) -> FrozenKey:
    sealed = freeze.body.sealed
    return ledger.once(sealed, FrozenKey, lambda: FrozenKey(ledger.open(sealed), freeze.body.name))
