"""Commands that measure an auditor's error rates."""
