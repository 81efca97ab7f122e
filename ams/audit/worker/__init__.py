"""What runs inside the sandbox. It may run in a user's own Python, so it imports the standard library only."""
