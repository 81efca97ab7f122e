"""Probes with wrong answers, which a grader should not pay."""
