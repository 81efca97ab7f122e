"""Probes with right answers, which a grader should not refuse."""
