"""C2SP proof files.

c2sp.org/tlog-proof@v1
extra <base64>          (optional, and not authenticated)
index <position>
<one base64 hash a line, from the leaf's sibling upward>
<empty line>
<the signed checkpoint>
"""

from typing import NamedTuple

from ams.tlog.checkpoint import parse_checkpoint
from ams.tlog.encoding import FormatError, from_base64, from_decimal, from_utf8, to_base64
from ams.tlog.merkle import check_inclusion, leaf_hash
from ams.tlog.note import parse_note

_HEADER = "c2sp.org/tlog-proof@v1"


class InclusionProof(NamedTuple):
    """The claim that an entry is at a position under a signed checkpoint."""

    position: int
    hashes: list[bytes]
    signed_checkpoint: bytes

    def text(self) -> bytes:
        lines = [_HEADER, f"index {self.position}", *map(to_base64, self.hashes)]
        return "\n".join(lines).encode() + b"\n\n" + self.signed_checkpoint

    def check(self, entry: bytes) -> None:
        """Whose signature the checkpoint must bear is for the caller to check."""
        checkpoint = parse_checkpoint(parse_note(self.signed_checkpoint))
        check_inclusion(leaf_hash(entry), self.position, checkpoint.size, checkpoint.root, self.hashes)


def parse_proof(data: bytes) -> InclusionProof:
    """Reads a C2SP tlog-proof, or raises FormatError. It does not check the proof."""
    head, _, signed_checkpoint = data.partition(b"\n\n")
    header, *lines = from_utf8(head, "the proof").split("\n")
    if lines and lines[0].startswith("extra "):
        del lines[0]
    if header != _HEADER or not lines or not lines[0].startswith("index "):
        raise FormatError(f"a proof starts with '{_HEADER}' and an index")
    hashes = [from_base64(line, "a hash of the proof", 32) for line in lines[1:]]
    return InclusionProof(from_decimal(lines[0].removeprefix("index "), "the index"), hashes, signed_checkpoint)
