"""Commands that check somebody's claim."""
