"""From a key's folder to a frozen key: its proofs, its leaks and its errata."""
