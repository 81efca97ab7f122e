"""Commands that publish, correct and discuss."""
