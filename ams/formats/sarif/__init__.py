"""SARIF 2.1.0, as tools write it."""
