"""Frame metrics, acceptance gates, the boundary and the fair grader."""
