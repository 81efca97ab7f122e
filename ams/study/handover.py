"""Pass a study's sealed archives from one party's private home to another's, outside the ledger."""

from pathlib import Path

from ams.errors import BadInputError
from ams.formats.archive import Archive, write_archive
from ams.formats.disk import creating
from ams.records.state import State
from ams.registry.storing import home


def hand_over(state: State, name: str, target: Path) -> int:
    held = {sealed: home.kept(sealed) for sealed in state.study(name).sealed if sealed not in state.revealed}
    members = [(sealed, path) for sealed, path in held.items() if path]
    if not members:
        remedy = "Have the publisher accept your statement, and update this copy of the registry."
        raise BadInputError(name, "this private home holds nothing sealed of it", remedy)
    with creating(target, 0o600, harmless=_is_held_here) as file:
        write_archive(file, members, compress=False)
    return len(members)


def _is_held_here(path: Path) -> bool:
    """Whether a file is an earlier handover, all of which this private home still has."""
    try:
        return all(map(home.kept, Archive(path, path).names))
    except BadInputError:
        return False


def receive(state: State, path: Path) -> int:
    archive = Archive(path, path)
    for name in archive.names:
        if name not in state.sealed or home.file_hash(archive.read(name)) != name:
            raise BadInputError(path, f"{name[:64]} in it matches no commitment in the ledger", "Update the registry.")
    for name in archive.names:
        home.keep(archive.read(name))
    return len(archive.names)
