"""Tasks whose solution is a short answer."""
