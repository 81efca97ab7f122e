"""Check a protocol against its key and its auditor's files, and draft its registration."""

import os
from pathlib import Path

from ams.errors import BadInputError
from ams.formats.disk import files_under, read_file
from ams.records.kinds import Register
from ams.records.protocol import Protocol
from ams.registry import home
from ams.registry.frozen import SOURCE_HASH, FrozenKey, item_member, open_key
from ams.registry.registry import Registry

MAX_AUDITOR_FILES = 10_000


def draft_protocol(registry: Registry, path: Path, protocol: Protocol, digest: str) -> Register:
    if not protocol.key:
        return Register(protocol.study, protocol.title, "graded", digest, path.name)
    if protocol.key not in registry.state.keys:
        remedy = f"Freeze it first: `ams key freeze FOLDER --name {protocol.key}`."
        raise BadInputError(path, f"`key` is {protocol.key}, and no key is frozen under that name", remedy)
    key = registry.state.key_versions(protocol.key)[0]
    if protocol.sample.size != "all" and protocol.sample.size > key.body.counts.items:
        cause = f"`sample.size` is {protocol.sample.size}, and the key has {key.body.counts.items} items"
        raise BadInputError(path, cause, 'Give a smaller size, or "all".')
    files = auditor_files(path.parent, protocol, path)
    if unlisted := [word for word in protocol.auditor.command if _is_unlisted(path.parent, word, files)]:
        cause = f"its command names {unlisted[0]}, which `auditor.files` does not list, so no run would find it"
        raise BadInputError(path, cause, f'Add files = ["{unlisted[0]}"] under [auditor].')
    hashes = {name: home.keep(read_file(file)) for name, file in files.items()}
    if registry.ledger.can_open(key.body.sealed):
        archive, folder = registry.ledger.open(key.body.sealed), home.frozen_from(key.body.sealed)
        labels = archive.read(SOURCE_HASH).decode()

        def of_the_key(file: Path) -> bool:
            inside = file.relative_to(folder).as_posix() if folder and file.is_relative_to(folder) else ""
            return item_member(inside) in archive or (inside.startswith("checks/") and inside in archive)

        if protocol.matching.by == "line":
            _require_single_files(open_key(registry.ledger, key), path)
        if shown := [name for name, file in files.items() if hashes[name] == labels or of_the_key(file.resolve())]:
            raise BadInputError(path, f"`auditor.files` would show the auditor the key, {shown[0]}", "List fewer.")
    return Register(protocol.study, protocol.title, "protocol", digest, path.name, key.id, hashes)


def _require_single_files(frozen: FrozenKey, protocol: Path) -> None:
    for item in frozen.key.frame.drop_nulls("lines")["item"]:
        if (member := frozen.member(item)) and len(frozen.archive.under(member)) > 1:
            cause = f"it matches by line, and the lines of {item!r} could be in any file of its folder"
            raise BadInputError(protocol, cause, 'Give that file as the item\'s `path`, or use by = "class".')


def _is_unlisted(folder: Path, word: str, files: dict[str, Path]) -> bool:
    beside = not Path(word).is_absolute() and os.path.isfile(folder / word)  # noqa: PTH113 (it takes any word)
    return beside and Path(word).as_posix() not in files


def auditor_files(folder: Path, protocol: Protocol, where: object) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for given in protocol.auditor.files:
        place = folder / given
        if Path(given).is_absolute() or ".." in Path(given).parts or not place.exists():
            cause = f"`auditor.files` lists {given!r}, which is not in the protocol's folder"
            raise BadInputError(where, cause, "Put it there, and give its path from there.")
        if home.home().resolve().is_relative_to(place.resolve()):
            raise BadInputError(where, f"`auditor.files` lists {given!r}, which holds the private home", "List fewer.")
        found.update((file.relative_to(folder).as_posix(), file) for file in files_under(place))
        if len(found) > MAX_AUDITOR_FILES:
            cause = f"`auditor.files` comes to more than {MAX_AUDITOR_FILES:,} files, the limit"
            raise BadInputError(where, cause, "Install the auditor beside ams, and list only its settings.")
    return found
