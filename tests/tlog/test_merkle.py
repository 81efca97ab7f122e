import json
from base64 import b64decode

import pytest

from ams.tlog.encoding import FormatError
from ams.tlog.merkle import Tree, check_consistency, check_inclusion, leaf_hash


def tree_of(entries):
    tree = Tree()
    for entry in entries:
        tree.append(leaf_hash(entry))
    return tree


def spoilt(proof):
    for at, hash_ in enumerate(proof):
        yield [*proof[:at], bytes([hash_[0] ^ 1]) + hash_[1:], *proof[at + 1 :]]
    yield [*proof, bytes(32)]
    if proof:
        yield proof[:-1]


def test_published_vectors(shared):
    vectors = json.loads((shared / "data/tlog/rfc6962.json").read_text())
    tree = tree_of(map(bytes.fromhex, vectors["leaves_hex"]))
    assert [tree.root(size).hex() for size in range(9)] == vectors["roots_hex_by_size"]
    for case in vectors["inclusion"]:
        proof = list(map(b64decode, case["proof"] or ()))
        assert tree.prove_inclusion(case["leafIdx"], case["treeSize"]) == proof
        check_inclusion(b64decode(case["leafHash"]), case["leafIdx"], case["treeSize"], b64decode(case["root"]), proof)
    for case in vectors["consistency"]:
        proof = list(map(b64decode, case["proof"] or ()))
        assert tree.prove_consistency(case["size1"], case["size2"]) == proof
        check_consistency(case["size1"], b64decode(case["root1"]), case["size2"], b64decode(case["root2"]), proof)


@pytest.mark.parametrize("size", [*range(1, 18), 33])
def test_every_proof_holds_and_no_spoilt_one_does(size):
    entries = [b"%d" % number for number in range(40)]
    tree = tree_of(entries)
    root = tree.root(size)
    for index in range(size):
        proof = tree.prove_inclusion(index, size)
        check_inclusion(leaf_hash(entries[index]), index, size, root, proof)
        for bad in spoilt(proof):
            with pytest.raises(FormatError):
                check_inclusion(leaf_hash(entries[index]), index, size, root, bad)
        with pytest.raises(FormatError):
            check_inclusion(leaf_hash(entries[index]), index + 1, size, root, proof)
    for old in range(size + 1):
        proof = tree.prove_consistency(old, size)
        check_consistency(old, tree.root(old), size, root, proof)
        for old_root, bad in [(bytes(32), proof), *((tree.root(old), bad) for bad in spoilt(proof))]:
            with pytest.raises(FormatError):
                check_consistency(old, old_root, size, root, bad)


def test_a_tree_does_not_extend_a_larger_one():
    tree = tree_of([b"a", b"b", b"c"])
    with pytest.raises(FormatError):
        check_consistency(3, tree.root(3), 2, tree.root(2), tree.prove_consistency(2, 3))
