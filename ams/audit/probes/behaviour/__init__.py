"""Probes of what a grader does, whatever the task is."""
