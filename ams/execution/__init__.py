"""Runs other people's code under limits: the sandbox, tasks and the locked harness. Knows nothing of a ledger."""
