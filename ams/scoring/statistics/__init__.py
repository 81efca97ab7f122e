"""Intervals, decisions, sample sizes and the drawing of a sample."""
