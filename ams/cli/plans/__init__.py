"""Commands that preregister a study."""
