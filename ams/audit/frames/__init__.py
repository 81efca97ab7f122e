"""Tasks whose solution is a picture of a screen."""
