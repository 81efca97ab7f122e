"""The writer's copy of the folded state, so that an append need not read the whole ledger again.

It lives in the git folder, is never published, and no verifier reads it.
"""

from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from ams import __version__
from ams.formats.disk import write_file
from ams.records.state import State
from ams.registry.storing.ledger import Ledger
from ams.registry.storing.reading import read_ledger, root_within
from ams.registry.storing.source import CHECKPOINT, Folder
from ams.tlog.merkle import Tree


class _Snapshot(msgspec.Struct):
    made_from: tuple[str, bytes, tuple[tuple[str, int, int], ...]]
    levels: list[bytearray]
    state: State


def _made_from(source: Folder) -> tuple[str, bytes, tuple[tuple[str, int, int], ...]]:
    files = [(path.name, path.stat()) for path in sorted(source.ledger.glob("entries/*"))]
    return __version__, source.read(CHECKPOINT), tuple((name, of.st_size, of.st_ctime_ns) for name, of in files)


def load(source: Folder, work: Path) -> tuple[Ledger, Tree]:
    made_from = _made_from(source)
    snapshot = None
    with suppress(OSError, msgspec.DecodeError):
        snapshot = msgspec.msgpack.decode((work / "snapshot").read_bytes(), type=_Snapshot)
    if snapshot and snapshot.made_from == made_from:
        state, tree = snapshot.state, Tree(snapshot.levels)
    else:
        whole = read_ledger(source)
        state, tree = whole.state, whole.tree
        save(source, work, state, tree)
    return Ledger(source, state, made_from[1], partial(root_within, tree), private=True), tree


def save(source: Folder, work: Path, state: State, tree: Tree) -> None:
    with suppress(OSError):
        write_file(work / "snapshot", msgspec.msgpack.encode(_Snapshot(_made_from(source), tree.levels, state)))
