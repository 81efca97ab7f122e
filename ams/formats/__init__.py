"""Readers and writers for tables, SARIF, archives and other people's keys."""
