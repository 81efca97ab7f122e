"""Checkpoints remembered in the private home, so that a rewritten, shortened or re-keyed history is noticed."""

import os
from contextlib import nullcontext
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Literal

import msgspec

from ams.errors import BadInputError, CheckFailedError
from ams.formats.disk import write_file
from ams.records.base import Record
from ams.registry.storing import home
from ams.registry.storing.ledger import Ledger
from ams.tlog.checkpoint import Checkpoint

Shelf = Literal["seen", "witnessed", "signed"]


class Sighting(Record, frozen=True):
    origin: str
    first_publisher: str
    size: int
    root: bytes
    time: datetime

    @property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.origin, self.size, self.root)


def _path(shelf: Shelf, name: str) -> Path:
    return home.home() / shelf / sha256(name.encode(errors="replace")).hexdigest()


def recall(shelf: Shelf, name: str) -> Sighting | None:
    if not os.access(path := _path(shelf, name), os.R_OK):
        return None
    try:
        return msgspec.json.decode(path.read_bytes(), type=Sighting)
    except msgspec.DecodeError:
        raise BadInputError(path, f"what was remembered of {name} is damaged", "Delete this file.") from None


def remember(shelf: Shelf, name: str, ledger: Ledger) -> None:
    origin, size, root = ledger.checkpoint
    now = datetime.now(UTC).replace(microsecond=0)
    home.folder(shelf)
    write_file(
        _path(shelf, name), msgspec.json.encode(Sighting(origin, ledger.state.opening.fingerprint, size, root, now))
    )


def forget(shelf: Shelf, name: str) -> None:
    _path(shelf, name).unlink(missing_ok=True)


def departure(ledger: Ledger, earlier: Checkpoint) -> str | None:
    """How the ledger fails to extend an earlier checkpoint, if it does."""
    if earlier.origin != ledger.state.origin:
        return f"its origin is {ledger.state.origin}, not {earlier.origin}"
    if earlier.size > ledger.checkpoint.size:
        return f"it is shortened: it has {ledger.checkpoint.size} entries, not {earlier.size} or more"
    if ledger.root_at(earlier.size) != earlier.root:
        return f"it is rewritten or forked: its first {earlier.size} entries differ"
    return None


def hold_to(shelf: Shelf, names: list[str], ledger: Ledger, remedy: str) -> Sighting | None:
    """Check the ledger against what is remembered under each name, then remember it. Returns the earlier sighting.

    A verifier can do without remembering, where the private home is read-only. A witness cannot.
    """
    from filelock import FileLock

    remembering = shelf != "seen" or home.can_write(shelf)
    with FileLock(home.folder(shelf) / ".lock") if remembering else nullcontext():
        sightings = [sighting for name in names if (sighting := recall(shelf, name))]
        for sighting in sightings:
            cause = departure(ledger, sighting.checkpoint)
            if sighting.first_publisher != (publisher := ledger.state.opening.fingerprint):
                cause = f"it is re-keyed: its publisher is {publisher}, not {sighting.first_publisher}"
            if cause:
                cause = f"this is not the ledger {shelf} on {sighting.time:%Y-%m-%d}; {cause}"
                raise CheckFailedError(ledger.source.where("checkpoint"), cause, remedy)
        for name in names if remembering else ():
            remember(shelf, name, ledger)
    return next(iter(sightings), None)
