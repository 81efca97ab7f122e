"""An entry: a signed note of a format line and one line of JSON.

    ams-entry/v1
    {"origin":"example.org/r","author":"<vkey>","time":"2027-01-02T13:00:00Z","saw":[3,"<root>"],"body":{"kind":...}}

    — <the author's name> <signature>

`saw` is the size and root of the ledger that the author had in hand. `time` is the author's word.
"""

import json
from datetime import datetime
from typing import Any, Generic, TypeVar

import msgspec

from ams.records.base import Count, Hash, Record, in_words
from ams.records.kinds import AnyBody, Body, Moment, Vkey
from ams.tlog.encoding import FormatError
from ams.tlog.identity import NOTES, SIGNATURE_BYTES, Identity, fingerprint, parse_vkey
from ams.tlog.merkle import leaf_hash
from ams.tlog.note import parse_note, sign_note

FORMAT = b"ams-entry/v1\n"
MAX_ENTRY_BYTES = 1 << 22
LINES = 4
B_co = TypeVar("B_co", bound=Body, covariant=True)


class Signed(Record, frozen=True):
    """The JSON that an author signs."""

    origin: str
    author: Vkey
    time: Moment
    saw: tuple[Count, Hash]
    body: AnyBody


class Entry(msgspec.Struct, Generic[B_co], frozen=True, gc=False):
    """A signed record, with its position and its id."""

    index: int
    id: str
    origin: str
    author: str
    time: datetime
    saw: tuple[int, str]
    body: B_co

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.author)


_decode = msgspec.json.Decoder(Signed).decode
_encode = msgspec.json.Encoder().encode


def sign_entry(body: AnyBody, author: Identity, *, origin: str, saw: tuple[int, bytes], time: datetime) -> bytes:
    """The entry's four lines. Signing does not admit it."""
    signed = Signed(origin, str(author.public), time, (saw[0], saw[1].hex()), body)
    return sign_note(FORMAT + _encode(signed) + b"\n", author)


def parse_entry(data: bytes, index: int) -> tuple[Entry[AnyBody], tuple[bytes, bytes]]:
    """An entry that is not yet to be believed; its author's public key; and the signature, followed by the text."""
    if len(data) > MAX_ENTRY_BYTES:
        raise FormatError("it is larger than 4 MiB, the limit for an entry")
    note = parse_note(data)
    if not data.startswith(FORMAT) or data.count(b"\n") != LINES or len(note.signatures) > 1:
        raise FormatError("it is not four lines that start with 'ams-entry/v1'; a newer ams may read it")
    line = note.text[len(FORMAT) : -1]
    try:
        signed = _decode(line)
        if _encode(signed) != line:
            json.loads(line, object_pairs_hook=_refuse_repeats)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise FormatError(f"its fields are not those of an entry ({in_words(error)})") from None
    if not 2000 <= signed.time.year < 3000:
        raise FormatError("its time is not a plausible one")
    author, (signature,) = parse_vkey(signed.author), note.signatures
    if author.use != NOTES:
        raise FormatError("its author is a witness's identity, which signs only checkpoints")
    if not signature.names(author) or len(signature.payload) != SIGNATURE_BYTES:
        raise FormatError("its signature is not its author's")
    entry = Entry(index, leaf_hash(data).hex(), signed.origin, signed.author, signed.time, signed.saw, signed.body)
    return entry, (author.public_key, signature.payload + note.text)


def read_entry(data: bytes, index: int) -> Entry[AnyBody]:
    """Raises FormatError unless the bytes are an entry that its stated author signed."""
    entry = parse_entry(data, index)[0]
    parse_note(data).check(parse_vkey(entry.author))
    return entry


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    # Readers differ on which of two values they keep, so one signature would cover two meanings.
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a field is given twice")
