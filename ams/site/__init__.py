"""From a verified ledger to pages to a built site."""
