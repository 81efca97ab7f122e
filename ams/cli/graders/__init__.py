"""Commands that test a grader or a reward function."""
