"""Probes for pictures, SQL, instructions and programs in other languages."""
