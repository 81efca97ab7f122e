"""Programs that are copied into the key. Each stands alone, and imports nothing of ams."""
