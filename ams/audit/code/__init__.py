"""Tasks whose solution is Python code."""
