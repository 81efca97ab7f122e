"""A registry on disk: lock, append, commit, verify."""
