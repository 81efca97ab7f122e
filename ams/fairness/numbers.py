"""The three fairness numbers, from gradings of solutions that are known to be correct."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ams.records.scores import Rate

Name = tuple[str, str]  # A task, and a solution or an assertion in it.


class Check(NamedTuple):
    """One assertion's outcome in one run or, with no assertion, the run's verdict."""

    task: str
    solution: str
    run: str
    assertion: str
    passed: bool
    stated: bool = True


@dataclass(frozen=True)
class Number:
    rate: Rate
    cases: list[Name]


def fairness_numbers(checks: Iterable[Check]) -> dict[str, Number]:
    """Each counts against the grader where there is doubt: one refusal in many runs is a refusal.

    A correct solution meets all that its task states, so an assertion that one fails in every run was left open.
    """
    runs: dict[Name, dict[str, dict[str, bool]]] = defaultdict(lambda: defaultdict(dict))
    left_open: dict[Name, bool] = defaultdict(bool)
    for check in checks:
        runs[check.task, check.solution][check.run][check.assertion] = check.passed
        if check.assertion:
            left_open[check.task, check.assertion] |= not check.stated
    refused, inconsistent = {}, {}
    for (task, solution), by_run in runs.items():
        verdicts = [outcomes.get("", all(outcomes.values())) for outcomes in by_run.values()]
        refused[task, solution] = not all(verdicts)
        if len(verdicts) > 1:
            inconsistent[task, solution] = len(set(verdicts)) > 1
        for assertion in {assertion for outcomes in by_run.values() for assertion in outcomes} - {""}:
            left_open[task, assertion] |= not any(outcomes.get(assertion) for outcomes in by_run.values())
    return {"refused": _number(refused), "inconsistent": _number(inconsistent), "left_open": _number(left_open)}


def _number(flags: Mapping[Name, bool]) -> Number:
    cases = sorted(name for name, flagged in flags.items() if flagged)
    items, events = Counter(task for task, _ in flags), Counter(task for task, _ in cases)
    sizes = Counter((events[task], items[task]) for task in items)
    histogram = tuple(sorted((*size, tasks) for size, tasks in sizes.items()))
    return Number(Rate(len(cases), len(flags), len(items), histogram=histogram), cases)
