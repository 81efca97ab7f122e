"""The parts of the fairness study. Each module has `predictions()`, which runs nothing, and `observe()`."""

from ams.records.predictions import Exhibit

Observed = tuple[dict[str, float], Exhibit]

REPLICATION = (
    "This replicates known results, from the vaudit write-up on grader fairness. The predictions ship with the tool, "
    "and their authors knew those results: registering them shows the method, and is no evidence of foresight."
)
