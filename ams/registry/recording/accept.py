"""Check other people's statements, and record them all or none."""

import secrets
from collections.abc import Sequence
from pathlib import Path

from ams.errors import BadInputError, CheckFailedError
from ams.records.entry import Entry
from ams.records.kinds import AnyBody, Witnessed
from ams.registry.recording.registry import read_whole, settings_at
from ams.registry.storing.batch import Batch, now
from ams.registry.storing.gate import Gate
from ams.registry.storing.home import file_hash
from ams.registry.storing.statements import Statement, Witnessing, read_json_file
from ams.registry.verifying.claims import CLOCK_SLACK
from ams.registry.verifying.verify import check_batch
from ams.tlog.checkpoint import parse_checkpoint
from ams.tlog.cosignature import check_cosignature
from ams.tlog.encoding import FormatError
from ams.tlog.identity import Identity, parse_vkey
from ams.tlog.note import parse_note

_NOTHING = "Nothing was recorded."


def accept_into(batch: Batch, paths: Sequence[Path], *, record_cosignatures: bool = True) -> list[Entry[AnyBody]]:
    for path in paths:
        statement, first = read_json_file(path, Statement, "a statement"), len(batch.entries)
        files = statement.files.contents()
        try:
            for note in statement.entries:
                if batch.add_signed(note.encode(), files, path).time > now() + CLOCK_SLACK:
                    raise FormatError("it is dated in the future")
            if statement.witnessing:
                body, line = _cosignature(batch, statement.witnessing)
                if record_cosignatures:
                    batch.add(body, [line])
            elif not statement.entries:
                raise FormatError("it holds nothing to record")
            check_batch(batch, first)
        except (FormatError, CheckFailedError) as error:
            cause = error.cause if isinstance(error, CheckFailedError) else error
            raise BadInputError(path, f"it is refused: {cause}", _NOTHING) from None
    return batch.entries


def try_accepting(location: str | Path, paths: Sequence[Path]) -> list[Entry[AnyBody]]:
    """Check statements as `accept_into` would, with no identity and no writing."""
    ledger = read_whole(location)
    stand_in = Identity("stand-in", secrets.token_bytes(32))
    batch = Batch(ledger, ledger.tree, stand_in, Gate(ledger, settings_at(location)))
    return accept_into(batch, paths, record_cosignatures=False)


def _cosignature(batch: Batch, witnessing: Witnessing) -> tuple[Witnessed, bytes]:
    witness, note = parse_vkey(witnessing.witness), parse_note(witnessing.cosigned_checkpoint.encode())
    size = parse_checkpoint(note).size
    if note.text != batch.ledger.checkpoint_at(size).text():
        raise FormatError("the witness cosigned another history than this ledger's")
    signature = next((each for each in note.signatures if each.names(witness)), note.signatures[-1])
    check_cosignature(note.text, signature, witness)
    line = signature.line()
    if any(entry.body.cosignature == file_hash(line) for entry in batch.ledger.state.all(Witnessed)):
        raise FormatError("it is in the ledger already")
    return Witnessed(size, witnessing.witness, file_hash(line)), line
