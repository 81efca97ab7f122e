"""Some of a ledger's entries, each with its proof under one signed checkpoint: what kits and proof files carry.

An excerpt shows that its entries are in the ledger. It cannot show that no other is.
"""

from collections.abc import Iterable, Mapping
from typing import Literal

from ams.errors import CheckFailedError
from ams.records.admission import admit
from ams.records.base import Count, Record
from ams.records.entry import read_entry
from ams.records.kinds import Grant, Kit, Open, Revoke, Rotate, Stamp, Witnessed
from ams.records.state import State
from ams.registry.storing.home import file_hash
from ams.registry.storing.ledger import Ledger, WholeLedger, blaming
from ams.registry.storing.source import file_path
from ams.tlog.checkpoint import parse_checkpoint
from ams.tlog.encoding import FormatError
from ams.tlog.merkle import check_consistency
from ams.tlog.note import parse_note
from ams.tlog.proof import InclusionProof, parse_proof

REMEDY = "Get an unchanged copy from the publisher."


class Proved(Record, frozen=True):
    entry: str
    proof: str


class EarlierRoot(Record, frozen=True):
    """A root that an entry saw or vouches for, and the proof that the checkpoint extends it."""

    size: Count
    root: bytes
    proof: tuple[bytes, ...]


class Excerpt(Record, frozen=True):
    format: Literal["ams-excerpt/v1"]
    checkpoint: str
    entries: tuple[Proved, ...]
    roots: tuple[EarlierRoot, ...]


def authority_positions(ledger: WholeLedger) -> list[int]:
    """The entries that say who may sign what, which every excerpt needs."""

    def find() -> list[int]:
        entries = ledger.state.entries.values()
        return [entry.index for entry in entries if isinstance(entry.body, Open | Grant | Revoke | Rotate)]

    return ledger.once("", "authority", find)


def make_excerpt(ledger: WholeLedger, positions: Iterable[int], signed_checkpoint: bytes) -> Excerpt:
    tree, size = ledger.tree, parse_checkpoint(parse_note(signed_checkpoint)).size
    entries, sizes = [], {size}
    for position in sorted(set(positions)):
        entry = ledger.entries[position]
        proof = InclusionProof(position, tree.prove_inclusion(position, size), signed_checkpoint)
        entries.append(Proved(ledger.notes[position].decode(), proof.text().decode()))
        sizes |= {entry.saw[0], entry.body.size} if isinstance(entry.body, Stamp | Witnessed | Kit) else {entry.saw[0]}
    roots = [EarlierRoot(old, tree.root(old), tuple(tree.prove_consistency(old, size))) for old in sorted(sizes)]
    return Excerpt("ams-excerpt/v1", signed_checkpoint.decode(), tuple(entries), tuple(roots))


class Carried:
    """The files that came with an excerpt."""

    def __init__(self, name: str, files: Mapping[str, bytes]) -> None:
        self.name = name
        self._files = {file_path(file_hash(data)): (member, data) for member, data in files.items()}

    def where(self, path: str) -> str:
        return f"{self.name}, {self._files[path][0] if path in self._files else path}"

    def read(self, path: str) -> bytes:
        if path not in self._files:
            raise CheckFailedError(self.where(path), "the file with this hash is missing or changed", REMEDY)
        return self._files[path][1]


def read_excerpt(excerpt: Excerpt, source: Carried) -> Ledger:
    signed = excerpt.checkpoint.encode()
    roots = {earlier.size: earlier.root for earlier in excerpt.roots}

    def root_at(size: int) -> bytes:
        if size not in roots:
            raise FormatError(f"it has no proof of the tree of {size} entries")
        return roots[size]

    ledger = Ledger(source, State(), signed, root_at)
    with blaming(source.name, REMEDY):
        head = ledger.checkpoint
        for earlier in excerpt.roots:
            check_consistency(earlier.size, earlier.root, head.size, head.root, earlier.proof)
        last = -1
        for proved in excerpt.entries:
            note, proof = proved.entry.encode(), parse_proof(proved.proof.encode())
            if proof.signed_checkpoint != signed or proof.position <= last or (last < 0 and proof.position):
                raise FormatError("its entries are not in order from the first, under its one checkpoint")
            last = proof.position
            with blaming(f"{source.name}, entry {last}", REMEDY):
                proof.check(note)
                admit(ledger.state, read_entry(note, last), root_at)
        if last < 0:
            raise FormatError("it holds no entry")
        ledger.check_checkpoint(signed)
    return ledger
