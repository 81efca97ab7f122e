"""Adding to a ledger: as its publisher, or by a signed statement."""
