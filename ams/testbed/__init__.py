"""Generates the bundled key of graders."""
