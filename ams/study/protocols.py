"""Check a protocol against its key and its auditor's files, and draft its registration."""

import os
from pathlib import Path

from msgspec.structs import replace

from ams.errors import BadInputError
from ams.execution import environments
from ams.execution.environments import Pins
from ams.formats.disk import files_under, read_file
from ams.formats.text import as_utf8
from ams.records.kinds import Register
from ams.records.protocol import Auditor, Protocol
from ams.registry.recording.registry import Registry
from ams.registry.storing import home
from ams.registry.storing.frozen import SOURCE_HASH, FrozenKey, item_member, open_key
from ams.registry.storing.gate import Gate

MAX_AUDITOR_FILES = 10_000
MAX_PUBLISHED_BYTES = 50 << 20
PROTOCOL_REMEDY = "Compare it with protocol.example.toml, or see `ams schema protocol`."
_INSTALL_INSTEAD = "Name Python packages under `packages`, or an `image`, and list only the auditor's own files."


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
    files = listed_files(path, protocol)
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
    if publishes := bool(files and protocol.auditor.command and protocol.auditor.publish_files):
        _require_publishable(registry, files, path)
    body = Register(protocol.study, protocol.title, "protocol", digest, path.name, key.id, hashes)
    return replace(body, pins=_registered_pins(registry, protocol, path), publishes_files=publishes)


def _require_publishable(registry: Registry, files: dict[str, Path], protocol: Path) -> None:
    """They are revealed with a run's output, when it would be too late to take one out."""
    if sum(file.stat().st_size for file in files.values()) > MAX_PUBLISHED_BYTES:
        cause = "`auditor.files` comes to more than 50 MiB, the limit for files that are published"
        raise BadInputError(protocol, cause, "Add publish_files = false under [auditor].")
    gate = Gate(registry.ledger, registry.settings)
    for name, file in files.items():
        gate.check_archive(name, file)


def _registered_pins(registry: Registry, protocol: Protocol, path: Path) -> str | None:
    """An amendment that asks for the same packages keeps their pins, so that it changes only what it says."""

    def asked(auditor: Auditor) -> object:
        return auditor.python, auditor.packages, auditor.without_dependencies, auditor.from_source

    lists = protocol.auditor.packages, protocol.auditor.without_dependencies
    if protocol.study in registry.state.studies and not any(isinstance(each, str) for each in lists):
        earlier = registry.state.study(protocol.study).rule
        if earlier.body.pins and asked(registry.ledger.protocol(earlier).auditor) == asked(protocol.auditor):
            return home.keep(registry.ledger.read(earlier.body.pins))
    pins = pins_of(protocol, path)
    return home.keep(pins.text.encode()) if pins else None


def pins_of(protocol: Protocol, path: Path) -> Pins | None:
    """Either list of packages may name a requirements file. Pins that ams wrote, such as a kit's, are taken whole."""
    auditor = protocol.auditor
    if not auditor.wants_python:
        return None

    def text_of(setting: str, name: str) -> bytes:
        if not (file := path.parent / name).is_file():
            cause = f"`auditor.{setting}` is {name!r}, which is no file beside it"
            raise BadInputError(path, cause, f'For a package, write {setting} = ["{name}"].')
        return as_utf8(read_file(file, environments.MAX_PINS_BYTES), str(file))

    def listed(setting: str, given: tuple[str, ...] | str) -> tuple[str, ...]:
        if not isinstance(given, str):
            return given
        if not (packages := environments.requirements_in(text_of(setting, given).decode())):
            raise BadInputError(path.parent / given, "it names no package", "List one on each line.")
        return packages

    if isinstance(auditor.packages, str):
        file, text = path.parent / auditor.packages, text_of("packages", auditor.packages)
        if text.startswith(environments.HEADER.encode()) and b" --hash=" in text:
            pins = environments.read_pins(text, file)
            if auditor.python not in (None, pins.python):
                raise BadInputError(file, f"it is pinned for Python {pins.python}", "Give that as `auditor.python`.")
            return pins
    packages, alone = listed("packages", auditor.packages), listed("without_dependencies", auditor.without_dependencies)
    return environments.pin(auditor.python, packages, alone=alone, from_source=auditor.from_source)


def _require_single_files(frozen: FrozenKey, protocol: Path) -> None:
    for item in frozen.key.frame.drop_nulls("lines")["item"]:
        if (member := frozen.member(item)) and len(frozen.archive.under(member)) > 1:
            cause = f"it matches by line, and the lines of {item!r} could be in any file of its folder"
            raise BadInputError(protocol, cause, 'Give that file as the item\'s `path`, or use by = "class".')


def _is_unlisted(folder: Path, word: str, files: dict[str, Path]) -> bool:
    beside = not Path(word).is_absolute() and os.path.isfile(folder / word)  # noqa: PTH113 (it takes any word)
    return beside and Path(word).as_posix() not in files


def listed_files(where: Path, protocol: Protocol) -> dict[str, Path]:
    """The auditor's files, by their paths from the protocol's folder."""
    folder, found = where.parent, dict[str, Path]()
    for given in protocol.auditor.files:
        place = folder / given
        if Path(given).is_absolute() or ".." in Path(given).parts or not place.exists():
            cause = f"`auditor.files` lists {given!r}, which is not in the protocol's folder"
            raise BadInputError(where, cause, "Put it there, and give its path from there.")
        if home.home().resolve().is_relative_to(place.resolve()):
            raise BadInputError(where, f"`auditor.files` lists {given!r}, which holds the private home", "List fewer.")
        if (place / "pyvenv.cfg").is_file():
            raise BadInputError(where, f"`auditor.files` lists {given!r}, a virtual environment", _INSTALL_INSTEAD)
        found.update((file.relative_to(folder).as_posix(), file) for file in files_under(place))
        if len(found) > MAX_AUDITOR_FILES:
            cause = f"`auditor.files` comes to more than {MAX_AUDITOR_FILES:,} files, the limit"
            raise BadInputError(where, cause, _INSTALL_INSTEAD)
    if unlisted := [word for word in protocol.auditor.command if _is_unlisted(folder, word, found)]:
        cause = f"its command names {unlisted[0]}, which `auditor.files` does not list, so no run would find it"
        raise BadInputError(where, cause, f'Add files = ["{unlisted[0]}"] under [auditor].')
    return found
