"""The RFC 6962 tree, and its inclusion and consistency proofs."""

from collections.abc import Iterable, Sequence
from hashlib import sha256

from ams.tlog.encoding import FormatError

EMPTY_ROOT = sha256().digest()


def leaf_hash(entry: bytes) -> bytes:
    """The hash of an entry as a leaf of the tree, by RFC 6962."""
    return sha256(b"\0" + entry).digest()


def _node(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


def _split(count: int) -> int:
    return 1 << (count - 1).bit_length() - 1


class Tree:
    """`levels[h]` holds the roots of the complete subtrees of height h, end to end."""

    def __init__(self, levels: Iterable[bytes | bytearray] = (b"",)) -> None:
        self.levels = [bytearray(level) for level in levels]

    def __len__(self) -> int:
        return len(self.levels[0]) // 32

    def append(self, leaf: bytes) -> None:
        for level in self.levels:
            level += leaf
            if len(level) % 64:
                return
            leaf = sha256(b"\1" + level[-64:]).digest()
        self.levels.append(bytearray(leaf))

    def root(self, size: int) -> bytes:
        return self._root(0, size) if size else EMPTY_ROOT

    def _root(self, start: int, end: int) -> bytes:
        root = b""
        while end > start:
            height = ((end - start) & (start - end)).bit_length() - 1
            at = (end >> height) * 32
            subtree = self.levels[height][at - 32 : at]
            root = sha256(b"\1" + subtree + root).digest() if root else bytes(subtree)
            end -= 1 << height
        return root

    def prove_inclusion(self, index: int, size: int) -> list[bytes]:
        proof, start, end = [], 0, size
        while end - start > 1:
            middle = start + _split(end - start)
            if index < middle:
                proof.append(self._root(middle, end))
                end = middle
            else:
                proof.append(self._root(start, middle))
                start = middle
        return proof[::-1]

    def prove_consistency(self, old: int, size: int) -> list[bytes]:
        proof, start, end = [], 0, size
        while 0 < old < end:
            middle = start + _split(end - start)
            if old <= middle:
                proof.append(self._root(middle, end))
                end = middle
            else:
                proof.append(self._root(start, middle))
                start = middle
        if start:
            proof.append(self._root(start, end))
        return proof[::-1]


def _climb(index: int, last: int, start: bytes, proof: Sequence[bytes]) -> tuple[bytes, bytes]:
    """The roots that a proof leads to: of the tree that ends at `index`, and of the whole tree."""
    prefix = whole = start
    for sibling in proof:
        if last == 0:
            raise FormatError("the proof is too long")
        if index & 1 or index == last:
            prefix, whole = _node(sibling, prefix), _node(sibling, whole)
            while index and not index & 1:
                index, last = index >> 1, last >> 1
        else:
            whole = _node(whole, sibling)
        index, last = index >> 1, last >> 1
    if last:
        raise FormatError("the proof is too short")
    return prefix, whole


def check_inclusion(leaf: bytes, index: int, size: int, root: bytes, proof: Sequence[bytes]) -> None:
    """Raises FormatError unless the proof shows that the leaf is at that index of the tree with that root."""
    if not 0 <= index < size or _climb(index, size - 1, leaf, proof)[1] != root:
        raise FormatError(f"the proof does not place the entry at position {index}")


def check_consistency(old: int, old_root: bytes, size: int, root: bytes, proof: Sequence[bytes]) -> None:
    """Raises FormatError unless the proof shows that the tree extends the old one, and changes none of it."""
    if old in (0, size):
        holds = not proof and old_root == (root if old else EMPTY_ROOT)
    elif old > size or not proof:
        holds = False
    else:
        first, *rest = [old_root, *proof] if old & (old - 1) == 0 else proof
        index, last = old - 1, size - 1
        while index & 1:
            index, last = index >> 1, last >> 1
        holds = _climb(index, last, first, rest) == (old_root, root)
    if not holds:
        raise FormatError(f"the tree of {size} entries does not extend the tree of {old}")
