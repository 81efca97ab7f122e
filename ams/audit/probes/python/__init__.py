"""Probes for tasks whose solution is Python code."""
