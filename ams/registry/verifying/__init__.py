"""What anyone can check of a ledger: its entries, its numbers, its evidence of time, and each study's report."""
