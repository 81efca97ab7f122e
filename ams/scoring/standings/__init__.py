"""What qualifies a study's numbers: its results over time, its marks, and its conformance to AMS-1."""
