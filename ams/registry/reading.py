"""Read a ledger from its first entry: steps 1 to 4 of verification."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from ams.errors import CheckFailedError
from ams.records.admission import admit
from ams.records.entry import LINES, Entry, check_author, parse_entry
from ams.records.kinds import AnyBody
from ams.records.state import State
from ams.registry.ledger import WholeLedger, blaming
from ams.registry.source import CHECKPOINT, ENTRIES_PER_FILE, RESTORE, Source, entries_path
from ams.tlog.checkpoint import parse_checkpoint
from ams.tlog.encoding import FormatError
from ams.tlog.merkle import Tree
from ams.tlog.note import UnverifiedNote, parse_note

MAX_ENTRIES = 1_000_000
_BATCH = 16 * ENTRIES_PER_FILE
_Parsed = list[tuple[Entry[AnyBody], UnverifiedNote]]


def read_ledger(source: Source) -> WholeLedger:
    head = source.where(CHECKPOINT)
    signed = source.read(CHECKPOINT)
    with blaming(head):  # 1. The checkpoint says how many entries there are.
        size = parse_checkpoint(parse_note(signed)).size
        if not 0 < size <= MAX_ENTRIES:
            raise FormatError(f"it gives {size} entries, and a ledger has 1 to {MAX_ENTRIES:,}")
    tree = Tree()
    ledger = WholeLedger(source, State(), signed, lru_cache(4096)(lambda at: root_within(tree, at)), tree=tree)
    workers = min(os.cpu_count() or 1, 4)
    with ThreadPoolExecutor(workers) as pool:
        for start in range(0, size, _BATCH):
            notes = list(_split_files(source, start, min(start + _BATCH, size)))
            parsed = _parse(source, notes, start)
            # 2. Signatures. libsodium lets go of the GIL, so they have the cores to themselves for a while.
            faults = pool.map(_first_forged, [parsed[at::workers] for at in range(workers)])
            if fault := min(filter(None, faults), default=None):
                raise _refusal(source, *fault)
            for entry, _ in parsed:  # 3. Admission.
                try:
                    admit(ledger.state, entry, ledger.root_at)
                except FormatError as error:
                    raise _refusal(source, entry.index, f"the {entry.body.kind} entry is refused: {error}") from None
                tree.append(bytes.fromhex(entry.id))
                ledger.entries.append(entry)
            ledger.notes += notes
    with blaming(head):  # 4. The publisher signed this very tree.
        ledger.check_checkpoint(signed)
    return ledger


def root_within(tree: Tree, size: int) -> bytes:
    if size > len(tree):
        raise FormatError(f"it speaks of {size} entries, and the ledger has {len(tree)}")
    return tree.root(size)


def _refusal(source: Source, index: int, cause: str) -> CheckFailedError:
    return CheckFailedError(f"{source.where(entries_path(index // ENTRIES_PER_FILE))}, entry {index}", cause, RESTORE)


def _split_files(source: Source, start: int, end: int) -> Iterator[bytes]:
    for first in range(start, end, ENTRIES_PER_FILE):
        path, count = entries_path(first // ENTRIES_PER_FILE), min(ENTRIES_PER_FILE, end - first)
        *lines, rest = source.read(path).split(b"\n", LINES * count)
        if rest or len(lines) != LINES * count:
            cause = f"it does not hold the {count} whole entries that {source.where(CHECKPOINT)} calls for"
            raise CheckFailedError(source.where(path), cause, RESTORE)
        for at in range(0, len(lines), LINES):
            yield b"\n".join(lines[at : at + LINES]) + b"\n"


def _parse(source: Source, notes: list[bytes], start: int) -> _Parsed:
    parsed: _Parsed = []
    try:
        parsed.extend(parse_entry(note, index) for index, note in enumerate(notes, start))
    except FormatError as error:
        raise _refusal(source, start + len(parsed), str(error)) from None
    return parsed


def _first_forged(parsed: _Parsed) -> tuple[int, str] | None:
    for entry, note in parsed:
        try:
            check_author(entry, note)
        except FormatError as error:
            return entry.index, str(error)
    return None
