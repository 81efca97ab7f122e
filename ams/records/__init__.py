"""The kinds of entry, and the pure fold that admits them."""
