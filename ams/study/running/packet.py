"""The blind packet: the sampled items under their blind ids, in one order, with one time and one mode."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath

from ams.errors import BadInputError
from ams.formats.archive import Archive, write_archive
from ams.formats.disk import refuse_to_overwrite, replacing
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.state import Study
from ams.registry.recording.registry import Registry
from ams.registry.recording.stamping import clear_to_begin
from ams.registry.storing.home import file_hash
from ams.registry.verifying.runs import Draw
from ams.scoring.statistics.draw import draw_hash

SHEET_COLUMNS = ("item", "verdict", "class", "line", "end_line", "solution", "note")
_ITEMS, _ORDER = "items", "items.txt"


@dataclass(frozen=True)
class Packet:
    """`names` maps each blind id, in the order drawn, to its file or folder. It holds no label."""

    names: dict[str, str]
    files: Callable[[str], dict[str, bytes]]

    def tree(self, blind_ids: list[str]) -> Iterator[tuple[str, bytes]]:
        for blind in sorted(blind_ids):
            for name, content in self.files(blind).items():
                yield f"{self.names[blind]}/{name}".rstrip("/"), content


def packet_of(draw: Draw) -> Packet:
    items = {blind: item for item, blind in draw.blind_ids.items()}
    if not draw.frozen.member(next(iter(draw.blind_ids))):
        cause = "its key was frozen with labels alone, so there are no items to hand over"
        raise BadInputError(draw.rule.body.study, cause, "Use `ams submit`, or freeze a key whose paths exist.")
    return Packet(
        {blind: draw.packet_names[item] for blind, item in items.items()}, lambda of: draw.frozen.files(items[of])
    )


def read_packet(path: Path) -> Packet:
    archive = Archive(path, path)

    def files(blind: str) -> dict[str, bytes]:
        member = f"{_ITEMS}/{names[blind]}"
        return {name.removeprefix(member).lstrip("/"): archive.read(name) for name in archive.under(member)}

    names = {name.partition(".")[0]: name for name in archive.read(_ORDER).decode(errors="replace").splitlines()}
    if any(PurePosixPath(name).name != name or not name.startswith("item-") for name in names.values()):
        raise BadInputError(path, f"its {_ORDER} is damaged", "Get an undamaged copy.")
    return Packet(names, files)


def protocol_study(registry: Registry, name: str) -> Study:
    study = registry.state.study(name)
    if study.rule.body.form != "protocol":
        raise BadInputError(name, "it is not a study on a key", "Use `ams grade`, `ams observe` or `ams result`.")
    if study.all(k.Abandon):
        raise BadInputError(name, "it was abandoned", "Register a new study.")
    return study


def open_run(study: Study, *ways: str) -> Entry[k.Start] | None:
    """The latest run of these ways that has no output yet."""
    return next((run for run in reversed(study.runs) if run.body.how in ways and not study.output(run)), None)


def new_draw(registry: Registry, study: Study, *, again: bool, unstamped: bool) -> Draw:
    """The draw for a run that is about to start."""
    if not again and (done := [run for run in study.runs if study.output(run) and run.body.rule == study.rule.id]):
        remedy = f"Use `ams score {study.name}`. With --again another run is made, and shown beside the first."
        raise BadInputError(study.name, f"it has a finished run, entry {done[0].index}", remedy)
    return Draw(
        registry.ledger, study.rule, clear_to_begin(registry, study.rule, unstamped=unstamped, needs_beacon=True)
    )


def start_of(draw: Draw, how: k.How, packet: str | None = None) -> k.Start:
    blind_ids = draw.blind_ids.values()
    return k.Start(draw.rule.body.study, draw.rule.id, draw.beacon, how, len(blind_ids), draw_hash(blind_ids), packet)


def pack(registry: Registry, name: str, target: Path, sheet: Path, *, again: bool, unstamped: bool) -> int:
    """Log the run, then write its packet and a blank sheet. Packing an open run again gives the same packet."""
    from ams.formats.tabular.tables import write_sheet

    study = protocol_study(registry, name)
    if begun := open_run(study, "packet"):
        draw = Draw(registry.ledger, registry.state.get(begun.body.rule, k.Register), begun.body.beacon)
    else:
        draw = new_draw(registry, study, again=again, unstamped=unstamped)
    packet = packet_of(draw)
    rows = [[blind, *[""] * (len(SHEET_COLUMNS) - 1)] for blind in sorted(packet.names)]
    blank = write_sheet(SHEET_COLUMNS, rows, sheet.suffix)
    refuse_to_overwrite(sheet, lambda there: there.read_bytes() == blank)
    registry.keep_out_of_git([target, sheet])
    with replacing(target) as file, replacing(sheet) as sheet_file:
        order = "".join(f"{each}\n" for each in packet.names.values()).encode()
        items = ((f"{_ITEMS}/{member}", content) for member, content in packet.tree(list(packet.names)))
        write_archive(file, chain([(_ORDER, order)], items))
        sheet_file.write(blank)
        file.flush()
        digest = file_hash(Path(file.name))
        made_before = {digest, *(run.body.packet for run in study.runs)}
        refuse_to_overwrite(target, lambda there: file_hash(there) in made_before)
        if not begun:
            registry.record(start_of(draw, "packet", digest))
    return len(packet.names)
