"""Pure scoring: matching, rates, intervals, graded reports, conformance."""
