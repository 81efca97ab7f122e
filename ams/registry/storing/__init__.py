"""Where a ledger and its secrets are kept: the folder or site, git, the private home, and the gate between them."""
