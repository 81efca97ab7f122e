"""Programs that answer many cases in one run, a line for each. Taken apart, those are tests like any other."""

from collections.abc import Callable

from ams.audit.code.cases import Case, literal
from ams.audit.worker.calls import PROGRAM

_LEAST_LINES = 4
Run = Callable[[list[str]], list[str]]


def _call(lines: list[str], *, counted: bool) -> str:
    return str(Case(PROGRAM, ("".join(f"{line}\n" for line in [str(len(lines))] * counted + lines),)))


def one_by_one(calls: list[str], run_reference: Run) -> list[str]:
    """The calls, split into lines if the reference answers three lines together as it answers each alone."""
    inputs = [str(literal(call.removeprefix(PROGRAM))).splitlines() for call in calls]
    longest = max(inputs, key=len, default=[])
    if len(longest) < _LEAST_LINES:
        return calls
    counted = all(lines[:1] == [str(len(lines) - 1)] for lines in inputs)
    sample = [longest[1], longest[len(longest) // 2], longest[-1]]
    outcomes = run_reference([_call(lines, counted=counted) for lines in (sample, *([line] for line in sample))])
    together, *alone = [literal(outcome[2:]) if outcome.startswith("=") else "" for outcome in outcomes] or [""]
    if len(alone) < len(sample) or not all(alone) or together != "".join(alone):
        return calls
    return list(dict.fromkeys(_call([line], counted=counted) for lines in inputs for line in lines[counted:]))
