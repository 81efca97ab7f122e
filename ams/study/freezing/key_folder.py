"""A key as its author keeps it: key.csv, the items that it names, and their checks."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ams.errors import BadInputError
from ams.formats.archive import is_safe_name, write_tree
from ams.formats.disk import files_under, read_file
from ams.formats.keys import KEY_COLUMNS, read_key
from ams.formats.tabular.tables import read_table
from ams.registry.storing.frozen import LABELS, FrozenKey, check_member, item_member
from ams.scoring.key import Key


@dataclass(frozen=True)
class KeyFolder:
    """`items` and `checks` map an item to where it is. A key of labels alone has neither."""

    table: Path
    source: bytes
    key: Key
    items: dict[str, Path]
    checks: dict[str, Path]

    def members(self) -> dict[str, Path]:
        """The files to freeze, by their names in the archive. Nothing else in the folder is taken."""
        places = {item_member(self.key.paths[item]): path for item, path in self.items.items()}
        places |= {check_member(item): path for item, path in self.checks.items()}
        return {
            "/".join((member, *file.relative_to(path).parts)): file
            for member, path in sorted(places.items())
            for file in files_under(path)
        }


def read_key_folder(path: Path) -> KeyFolder:
    """`path` is the folder, or its table."""
    table = path / "key.csv" if path.is_dir() else path
    folder, source = table.parent, read_file(table)
    key = read_key(source, str(table))
    items = {item: folder / item_member(given).removeprefix("files/") for item, given in key.paths.items()}
    if not any(place.exists() for place in items.values()):
        return KeyFolder(table, source, key, {}, {})

    def refuse(item: str, cause: str, remedy: str) -> BadInputError:
        return BadInputError(f"{table}, row {_row(source, item)}", f"the item {item!r} {cause}", remedy)

    owners: dict[Path, str] = {}
    root, private = folder.resolve(), (table.resolve(), (folder / "checks").resolve())
    for item in key.items:
        if item not in items or not items[item].exists():
            cause = f"is not at {key.paths[item]}" if item in items else "has no path"
            raise refuse(item, cause, "Give every item a path that exists, or none of them.")
        real = items[item].resolve()
        if not is_safe_name(item_member(key.paths[item])) or not real.is_relative_to(root):
            raise refuse(item, "lies outside the key's folder", "Move it inside, and give its path from there.")
        if any(secret.is_relative_to(real) or real.is_relative_to(secret) for secret in private):
            raise refuse(item, "would show the auditor the labels or the checks", "Give it a folder of its own.")
        if not files_under(items[item]):
            raise refuse(item, "is an empty folder", "Put its files there.")
        if owners.setdefault(real, item) != item:
            raise refuse(item, f"has the same path as {owners[real]!r}", "List one item, with a row for each hole.")
    for real, item in owners.items():
        if outer := next((owners[parent] for parent in real.parents if parent in owners), None):
            raise refuse(item, f"lies inside the item {outer!r}", "Give each item a folder of its own.")
    return KeyFolder(table, source, key, items, _checks(folder, key.items))


def unpack_key(frozen: FrozenKey, labels: Key, folder: Path) -> KeyFolder:
    """A frozen key's items and checks, written to `folder`, under other labels."""
    write_tree(((name, frozen.archive.read(name)) for name in frozen.archive.names), folder)
    items = {item: folder / member for item in frozen.key.paths if (member := frozen.member(item))}
    return KeyFolder(folder / LABELS, frozen.archive.read(LABELS), labels, items, _checks(folder, items))


def _checks(folder: Path, items: Iterable[str]) -> dict[str, Path]:
    places = {item: folder / check_member(item) for item in items if is_safe_name(item)}
    return {item: place for item, place in places.items() if place.is_dir()}


def _row(source: bytes, item: str) -> int:
    rows = read_table(source, "", KEY_COLUMNS).select("item", "row").iter_rows()
    return next((number for name, number in rows if name == item), 0)
