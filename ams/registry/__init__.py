"""A registry, in three rooms: storing, verifying and recording."""
