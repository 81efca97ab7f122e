"""Read a ledger from its first entry: steps 1 to 4 of verification."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import lru_cache

from ams.errors import CheckFailedError, UnavailableError
from ams.records.admission import admit
from ams.records.entry import LINES, parse_entry
from ams.records.state import State
from ams.registry.storing.ledger import WholeLedger, blaming
from ams.registry.storing.source import (
    CHECKPOINT,
    ENTRIES_PER_FILE,
    RESTORE,
    UPDATING,
    Site,
    Source,
    entries_path,
    entries_paths,
    file_path,
)
from ams.tlog.bulk import SignatureChecks
from ams.tlog.checkpoint import parse_checkpoint
from ams.tlog.encoding import FormatError
from ams.tlog.merkle import Tree
from ams.tlog.note import parse_note

MAX_ENTRIES = 1_000_000


class _OutOfStepError(UnavailableError):
    """A site's checkpoint and its entries are of different moments."""


def read_ledger(source: Source) -> WholeLedger:
    with reading(source, files=False) as ledger:
        return ledger


@contextmanager
def reading(source: Source, *, files: bool = True) -> Iterator[WholeLedger]:
    """The signatures are checked beside the body of the `with`: believe nothing of the ledger until that has ended.

    With `files`, a site's files are fetched meanwhile.
    """
    with _reading_site(source, files) if isinstance(source, Site) else _reading(source) as ledger:
        yield ledger


@contextmanager
def _reading_site(site: Site, files: bool) -> Iterator[WholeLedger]:
    """A site can change while it is read, and a cache can mix two versions of it. Neither is damage."""
    with ExitStack() as stack:
        try:
            ledger = stack.enter_context(_reading(site))
        except (CheckFailedError, _OutOfStepError):
            site.start_afresh()
            ledger = stack.enter_context(_reading(site))
        stack.enter_context(site.fetching_ahead(list(map(file_path, sorted(ledger.stored_files()))) if files else ()))
        try:
            yield ledger
        except CheckFailedError:
            if site.fetch(f"ledger/{CHECKPOINT}", past_caches=True) != ledger.signed_checkpoint:
                raise UnavailableError(site.url, "it was updated while it was being checked", "Try again.") from None
            raise


@contextmanager
def _reading(source: Source) -> Iterator[WholeLedger]:
    head = source.where(CHECKPOINT)
    signed = source.read(CHECKPOINT)
    with blaming(head):  # 1. The checkpoint says how many entries there are.
        size = parse_checkpoint(parse_note(signed)).size
        if not 0 < size <= MAX_ENTRIES:
            raise FormatError(f"it gives {size} entries, and a ledger has 1 to {MAX_ENTRIES:,}")
    tree, signatures = Tree(), SignatureChecks(size)
    ledger = WholeLedger(source, State(), signed, lru_cache(4096)(lambda at: root_within(tree, at)), tree=tree)
    full_files = entries_paths(size - size % ENTRIES_PER_FILE)
    try:
        with source.fetching_ahead(full_files) if isinstance(source, Site) else nullcontext():
            for start in range(0, size, ENTRIES_PER_FILE):
                _read_file(ledger, start, min(ENTRIES_PER_FILE, size - start), signatures)
        with blaming(head):  # 4. The publisher signed this very tree.
            ledger.check_checkpoint(signed)
        yield ledger
    finally:
        # A forged entry is the cause of whatever else went wrong, so it is the one to name.
        if (forged := signatures.first_forged()) is not None:
            raise _refusal(source, forged, "its signature does not match its text") from None


def _read_file(ledger: WholeLedger, start: int, count: int, signatures: SignatureChecks) -> None:
    notes, parsed, index = _split_file(ledger.source, start, count), [], start
    try:
        for index, note in enumerate(notes, start):
            parsed.append(parse_entry(note, index))
        signatures.add([(entry.index, *claimed) for entry, claimed in parsed])  # 2. Signatures.
        for index, (entry, _) in enumerate(parsed, start):  # noqa: B007
            admit(ledger.state, entry, ledger.root_at)  # 3. Admission.
            ledger.tree.append(bytes.fromhex(entry.id))
            ledger.entries.append(entry)
    except FormatError as error:
        raise _refusal(ledger.source, index, f"it is refused: {error}") from None
    ledger.notes += notes


def root_within(tree: Tree, size: int) -> bytes:
    if size > len(tree):
        raise FormatError(f"it speaks of {size} entries, and the ledger has {len(tree)}")
    return tree.root(size)


def _refusal(source: Source, index: int, cause: str) -> CheckFailedError:
    return CheckFailedError(f"{source.where(entries_path(index // ENTRIES_PER_FILE))}, entry {index}", cause, RESTORE)


def _split_file(source: Source, start: int, count: int) -> list[bytes]:
    path = entries_path(start // ENTRIES_PER_FILE)
    data = source.read(path)
    *lines, rest = data.split(b"\n", LINES * count)
    if rest or len(lines) != LINES * count:
        held, odd_lines = divmod(data.count(b"\n"), LINES)
        if isinstance(source, Site) and data.endswith(b"\n") and not odd_lines and held <= ENTRIES_PER_FILE:
            cause = f"it holds {held} entries and the checkpoint calls for {count}, as when a site is being updated"
            raise _OutOfStepError(source.where(path), cause, UPDATING)
        cause = f"it does not hold the {count} whole entries that {source.where(CHECKPOINT)} calls for"
        raise CheckFailedError(source.where(path), cause, RESTORE)
    return [b"\n".join(lines[at : at + LINES]) + b"\n" for at in range(0, len(lines), LINES)]
