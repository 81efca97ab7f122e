"""Signed notes, the Merkle tree, stamps, the beacon and trust. Knows nothing of AMS-1."""
