"""Record again, on top of the ledger, the entries of a history that was set aside."""

import re
from collections.abc import Iterator

import msgspec

from ams.errors import BadInputError, CheckFailedError
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.registry.recording.histories import entries_only_in
from ams.registry.recording.registry import Publisher, read_whole
from ams.registry.storing.batch import Batch, named_files
from ams.registry.storing.ledger import WholeLedger
from ams.registry.verifying.verify import check_batch

# They speak of a checkpoint of the other history.
_BOUND_TO_HISTORY = (k.Stamp, k.Witnessed, k.Kit, k.Rotate)
_ID = re.compile(rb"[0-9a-f]{64}")


def carry_over(registry: Publisher, rival: WholeLedger) -> Iterator[tuple[Entry[k.AnyBody], str | None]]:
    """Yields each entry that the ledger lacked, with the reason if it could not be recorded."""
    ledger, new_ids = read_whole(registry.root), dict[bytes, bytes]()
    recorded_since = entries_only_in(ledger, rival)
    for entry in entries_only_in(rival, ledger):
        text = _ID.sub(lambda found: new_ids.get(found[0], found[0]), msgspec.json.encode(entry.body))
        body = msgspec.json.decode(text, type=type(entry.body))
        try:
            again = next((each for each in recorded_since if (each.author, each.body) == (entry.author, body)), None)
            if not again:
                with registry.batch() as batch:
                    again = _add(batch, rival, entry, body)
                    check_batch(batch)
        except (BadInputError, CheckFailedError) as error:
            yield entry, error.cause
        else:
            new_ids[entry.id.encode()] = again.id.encode()
            yield entry, None


def _add(batch: Batch, rival: WholeLedger, entry: Entry[k.AnyBody], body: k.AnyBody) -> Entry[k.AnyBody]:
    """An entry that saw only what both histories share keeps its bytes and its id. A later one is signed afresh."""
    where, (size, root) = rival.place(entry), entry.saw
    if isinstance(body, _BOUND_TO_HISTORY):
        raise BadInputError(where, "it holds for the other history only")
    files = [rival.read(digest) for digest in named_files(body)]
    if size <= len(batch.tree) and batch.tree.root(size).hex() == root:
        return batch.add_signed(rival.notes[entry.index], files, where)
    if entry.author != str(batch.author.public):
        raise BadInputError(where, "its author must sign it again")
    return batch.add(body, files)
