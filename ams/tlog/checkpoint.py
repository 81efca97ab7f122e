"""C2SP checkpoints: a signed note whose text is the origin, the tree's size and its root.

example.org/registry
20852163
CsUYapGGPo4dkMgIAUqom/Xajj7h2fB2MPA3j2jxq2I=
"""

from typing import NamedTuple

from ams.tlog.encoding import FormatError, from_base64, from_decimal, to_base64
from ams.tlog.identity import Identity
from ams.tlog.note import UnverifiedNote, sign_note


class Checkpoint(NamedTuple):
    """A ledger's origin, and the root of its tree at one size."""

    origin: str
    size: int
    root: bytes

    def text(self) -> bytes:
        return f"{self.origin}\n{self.size}\n{to_base64(self.root)}\n".encode()

    def sign(self, signer: Identity) -> bytes:
        return sign_note(self.text(), signer.acting_as(self.origin))


def parse_checkpoint(note: UnverifiedNote) -> Checkpoint:
    """Reads a note's text as a checkpoint. It checks no signature."""
    lines = note.text.decode().split("\n")[:-1]
    if len(lines) < 3 or not all(lines):
        raise FormatError("a checkpoint has three lines, none empty: origin, size and root")
    return Checkpoint(lines[0], from_decimal(lines[1], "the tree's size"), from_base64(lines[2], "the root", 32))
