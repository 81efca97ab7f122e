"""The pages, badges and downloads that show auditors' error rates."""
