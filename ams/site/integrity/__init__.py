"""Whether a built site still shows what its ledger says."""
