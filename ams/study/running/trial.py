"""Try a protocol on practice items. Nothing is recorded, so no item of a frozen key may be among them."""

import csv
import io
import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from multiprocessing.pool import ThreadPool
from pathlib import Path

from ams.errors import BadInputError
from ams.execution.environments import Pins
from ams.execution.parallel import Progress, no_progress
from ams.formats.archive import write_tree
from ams.formats.disk import MAX_FILE_BYTES, files_under, read_file
from ams.formats.keys import read_key
from ams.formats.toml import parse_toml
from ams.records.attempts import PACKET, Attempt
from ams.records.protocol import Protocol
from ams.registry.storing import home
from ams.registry.storing.frozen import open_key
from ams.registry.storing.ledger import Ledger
from ams.registry.verifying.runs import findings_of
from ams.scoring.findings import Findings
from ams.scoring.key import Key
from ams.study.freezing.key_folder import read_key_folder
from ams.study.protocols import PROTOCOL_REMEDY, listed_files, pins_of
from ams.study.running.attempt import attempt
from ams.study.running.bench import Bench
from ams.study.running.packet import Packet


@dataclass(frozen=True)
class Trial:
    """`output` is a folder with all that the auditor printed. `labelled` says whether `key` has real labels."""

    protocol: Protocol
    pins: Pins | None
    names: dict[str, str]
    attempts: list[Attempt]
    output: Path
    key: Key
    labelled: bool
    findings: Findings


def try_protocol(
    ledger: Ledger | None,
    path: Path,
    practice: Path,
    *,
    jobs: int | None = None,
    warn: Callable[[str], None],
    progress: Progress = no_progress,
) -> Trial:
    """`practice` is a key's folder, a folder of items, or one file. Each gets one try, blind, as in a run."""
    protocol = parse_toml(read_file(path), Protocol, path, PROTOCOL_REMEDY)
    if not protocol.auditor.command:
        raise BadInputError(path, "it has no command to try", "Give one under [auditor].")
    labelled = read_key_folder(practice) if (practice / "key.csv").is_file() else None
    places = labelled.items if labelled else _items_in(practice)
    if not places:
        raise BadInputError(practice, "it holds no items", "Put a file or a folder there for each.")
    if sum(file.stat().st_size for place in places.values() for file in files_under(place)) > MAX_FILE_BYTES:
        raise BadInputError(practice, "it holds more than 512 MiB, the limit for a trial", "Try fewer items.")
    contents = {item: _files_of(place) for item, place in places.items()}
    if ledger:
        _refuse_frozen(ledger, contents, practice, warn)
    blind = {item: f"item-{home.file_hash(item.encode())[:16]}" for item in places}
    names = {blind[item]: blind[item] + place.suffix * place.is_file() for item, place in places.items()}
    packet = Packet(names, {blind[item]: files for item, files in contents.items()}.__getitem__)

    pins = pins_of(protocol, path)
    hidden = (home.home(), path.parent.absolute(), practice.absolute())
    with tempfile.TemporaryDirectory(prefix="ams-auditor-") as files:
        write_tree(((name, read_file(file)) for name, file in listed_files(path, protocol).items()), Path(files))
        bench = Bench(protocol, pins, Path(files), Path(files), hidden)
        bench.check()
        bench = replace(bench, spool=Path(tempfile.mkdtemp(prefix="ams-trial-")))
        items, attempts = [PACKET] if protocol.auditor.takes_whole_packet else list(names), []

        def make(item: str) -> Attempt:
            return attempt(
                bench, 0, item, names.get(item, ""), packet.tree(list(names) if item == PACKET else [item])
            ).made

        with ThreadPool(jobs or os.cpu_count()) as pool:
            for made in pool.imap(make, items):
                attempts.append(made)
                progress(len(attempts), len(items))
    key = labelled.key if labelled else _unlabelled_key(list(places))
    key = replace(key, classes=tuple(sorted({*key.classes, *_classes(ledger, protocol)})))
    key = key.blinded(blind, {item: names[blind[item]] for item in places})
    findings = findings_of([(each, (bench.spool / each.member("stdout")).read_bytes()) for each in attempts])
    shown = {blind_id: item for item, blind_id in blind.items()}
    return Trial(protocol, pins, shown, attempts, bench.spool, key, bool(labelled), findings)


def _items_in(practice: Path) -> dict[str, Path]:
    if not practice.is_dir():
        return {practice.name: practice}
    return {path.name: path for path in sorted(practice.iterdir()) if path.name[0] != "." and files_under(path)}


def _files_of(place: Path) -> dict[str, bytes]:
    return {"/".join(file.relative_to(place).parts): read_file(file) for file in files_under(place)}


def _refuse_frozen(
    ledger: Ledger, contents: dict[str, dict[str, bytes]], practice: Path, warn: Callable[[str], None]
) -> None:
    """Tuning an auditor on a key's items, unseen, would flatter its registered run. Items go by content alone."""

    def digests(files: dict[str, bytes]) -> set[str]:
        return {home.file_hash(b"".join(content.split())) for content in files.values() if content.strip()}

    offered = set().union(*map(digests, contents.values()))
    for name in ledger.state.keys:
        freeze = ledger.state.key_versions(name)[0]
        if not ledger.can_open(freeze.body.sealed):
            warn(f"The key {name} is not in this private home, so the practice items were not compared with it.")
            continue
        frozen = open_key(ledger, freeze)
        for item in frozen.key.items:
            if (own := digests(frozen.files(item))) and own <= offered:
                cause = f"it holds {item}, an item of the frozen key {name}, and a trial is not recorded"
                raise BadInputError(practice, cause, "Practise on items that are in no key.")


def _unlabelled_key(items: list[str]) -> Key:
    csv.writer(table := io.StringIO()).writerows([("item", "kind"), *((item, "clean") for item in items)])
    return read_key(table.getvalue().encode(), "the practice items")


def _classes(ledger: Ledger | None, protocol: Protocol) -> set[str]:
    """Those of the protocol's key, which are public, or until it is frozen those that the matching names."""
    if ledger and protocol.key in ledger.state.keys:
        return set().union(*ledger.state.key_versions(protocol.key)[-1].body.counts.classes.values())
    given = protocol.matching.classes.values()
    return {name for names in given for name in ([names] if isinstance(names, str) else names) if name}
