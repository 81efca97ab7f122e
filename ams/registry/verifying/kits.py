"""A kit's bytes. They follow from the ledger alone, so a verifier can make the kit again and compare its hash."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from ams.formats.archive import archive_bytes
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.registry.storing.home import file_hash
from ams.registry.storing.ledger import WholeLedger
from ams.registry.storing.statements import readable_json
from ams.registry.verifying.excerpt import Carried, authority_positions, make_excerpt, read_excerpt
from ams.tlog.encoding import FormatError

EXCERPT = "excerpt.json"


def member_names(entries: Iterable[Entry[k.AnyBody]]) -> dict[str, str]:
    """File hash -> its name in a kit, after the entry that first names it."""
    names: dict[str, str] = {}
    sealed_by: dict[str, str] = {}
    for entry in entries:
        body, stem = entry.body, f"{entry.index}-{entry.body.kind}"
        if isinstance(body, k.Freeze):
            sealed_by[body.sealed] = f"{entry.index}-key.zip"
        elif isinstance(body, k.Output | k.Replay | k.Repaired):
            sealed_by[body.sealed] = f"{stem}.zip"
        for number, digest in enumerate(body.files()):
            name = sealed_by.get(digest, f"{stem}/{number}")
            if isinstance(body, k.Scored):
                name = f"{entry.index}-scoring-script.zip"
            elif isinstance(body, k.Register) and digest == body.pins:
                name = f"{entry.index}-pins.txt"
            elif isinstance(body, k.Register) and PurePosixPath(body.file_name).suffix == ".toml":
                name = f"{entry.index}-protocol.toml"
            names.setdefault(digest, name)
    return names


def kit_bytes(ledger: WholeLedger, positions: Iterable[int], signed_checkpoint: bytes) -> bytes:
    positions = sorted(set(positions))
    excerpt = readable_json(make_excerpt(ledger, positions, signed_checkpoint))
    names = member_names(ledger.entries[position] for position in positions)
    # Stored, because compressors differ from one machine to the next.
    return archive_bytes([(EXCERPT, excerpt), *((name, ledger.read(of)) for of, name in names.items())], compress=False)


def recorded_kit(ledger: WholeLedger, entry: Entry[k.Kit]) -> bytes:
    return kit_bytes(ledger, entry.body.positions, ledger.read(entry.body.checkpoint))


def check_recorded_kit(ledger: WholeLedger, entry: Entry[k.Kit]) -> None:
    body = entry.body
    if not {position for position in authority_positions(ledger) if position < body.size} <= set(body.positions):
        raise FormatError("it leaves out entries that say who may sign")
    read_excerpt(make_excerpt(ledger, body.positions, ledger.read(body.checkpoint)), Carried(ledger.place(entry), {}))
    if file_hash(recorded_kit(ledger, entry)) != body.sha256:
        raise FormatError("its hash is not that of the kit that the ledger gives")
