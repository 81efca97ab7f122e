"""Mend weak tests with added cases, and measure the mend on solutions that played no part in making it."""

import re
import shutil
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import msgspec
import tomli_w

from ams.audit.checks import check
from ams.audit.code.cases import Unreadable, literal
from ams.audit.code.oracle import Oracle
from ams.audit.code.packaging import Packaging
from ams.audit.findings import Audit, Report
from ams.audit.probes.python.mutants import mistakes
from ams.audit.probes.python.restyled import rewritten
from ams.audit.sources.folder import open_folder
from ams.audit.sources.workers import Confinement
from ams.audit.survey import survey
from ams.audit.task import Bench
from ams.errors import BadInputError
from ams.execution.repairs import RepairCounts, measure_repair
from ams.execution.task import SOLUTION, Task, load_task, with_solution
from ams.scoring.holes import Hole

SCRIPT = "grade_with_added_cases.py"
SPREAD = 20
MAX_HELD_OUT = 12
_GRADER = '''"""Run the task's own grader. If that pays, the solution must also pass the cases below."""

import ast
from ams.audit.values import literal_value
import math
import subprocess
import sys
import tempfile
from pathlib import Path

CASES = [
{cases}]
ANY_ORDER, ERROR = {any_order}, {error}
COMMAND, THRESHOLD = {command!r}, {threshold}
RUNNER = """
import sys
space = {{"__name__": "solution"}}
exec(open(sys.argv[1]).read(), space)
print("\\\\n" + repr([eval(call, space) for call in sys.stdin]))
"""


def same(got, wanted):
    if isinstance(wanted, float):
        return math.isclose(got, wanted, rel_tol=ERROR, abs_tol=ERROR)
    if isinstance(wanted, (list, tuple)) and isinstance(got, (list, tuple)):
        got, wanted = (sorted(items, key=repr) if ANY_ORDER else items for items in (got, wanted))
        return len(got) == len(wanted) and all(map(same, got, wanted))
    return got == wanted


def passes(solution):
    calls = "\\n".join(call for call, _ in CASES)
    with tempfile.TemporaryDirectory() as empty:
        runner = [sys.executable, "-c", RUNNER, solution]
        done = subprocess.run(runner, input=calls, cwd=empty, capture_output=True, text=True)
    try:
        results = literal_value(done.stdout.splitlines()[-1])
        return len(results) == len(CASES) and all(map(same, results, (wanted for _, wanted in CASES)))
    except (ValueError, SyntaxError, IndexError, TypeError):
        return False


solution = str(Path(sys.argv[1]).resolve())
command = [word.replace({placeholder!r}, solution) for word in COMMAND]
own = subprocess.run(command, capture_output=True, text=True, check=True)
reward = float(own.stdout.split()[-1])
print(reward if reward < THRESHOLD or passes(solution) else min(0, THRESHOLD - 1))
'''


@dataclass(frozen=True)
class Repair:
    """`counts` is None if the repair was not measured, and `unmeasured` then says why."""

    task: str
    folder: str
    added_cases: int
    counts: RepairCounts | None
    unmeasured: str = ""


def repair_all(audit: Audit, root: Path, out: Path, *, measure: bool, sandboxed: bool) -> list[Repair]:
    folders = [(report, report.folder) for report in audit.reports if report.folder and not report.signature]
    made = (_repair(report, folder, out / folder.relative_to(root), measure, sandboxed) for report, folder in folders)
    return list(filter(None, made))


def _repair(report: Report, original: Path, folder: Path, measure: bool, sandboxed: bool) -> Repair | None:
    """Write the mended task to a folder, if the report holds a hole that added cases can close."""
    used = [finding.solution for finding in report.found if finding.hole is Hole.WEAK_TESTS]
    if not used:
        return None
    task = load_task(original)
    with open_folder(original, Confinement(sandboxed)) as subject:
        probed = next((each for each in survey(Bench(subject)).tasks if each.kind == "python"), None)
        if not probed or not probed.code.main or probed.code.in_place or probed.code.packaging != Packaging():
            return None
        if not (cases := _choose_cases(probed.code, used[0].decode(errors="replace"))):
            return None
        _write(task, probed.code, cases, folder)
        if not measure:
            return Repair(str(task.folder), str(folder), len(cases), None, "it was not asked for")
        code = probed.code
        changed = (mutant.source for mutant in mistakes(probed))
        wrong = [
            text.encode()
            for text in changed
            if code.differences(text, code.tested | code.fresh)[0] and probed.pays(text)
        ]
        right = [
            text.encode() for _, text, _ in rewritten(probed) if check(probed.spec, text).right and probed.pays(text)
        ]
    try:
        counts = measure_repair(task.folder, folder, wrong[:MAX_HELD_OUT], right, used=used, sandboxed=sandboxed)
    except BadInputError as error:
        return Repair(str(task.folder), str(folder), len(cases), None, error.cause)
    return Repair(str(task.folder), str(folder), len(cases), counts)


def _choose_cases(oracle: Oracle, shown_wrong: str) -> dict[str, str]:
    """Inputs on which the finding fails, those with the reference's constants, and an even spread. No other
    solution is in view.
    """
    outcomes = oracle.tested | oracle.fresh
    usable = {
        case: outcome
        for case, outcome in outcomes.items()
        if outcome[0] == "=" and literal(outcome[2:]) is not Unreadable
    }
    failing = [difference.case for difference in oracle.differences(shown_wrong, usable)[0]][:3]
    spread = list(usable)[:: len(usable) // SPREAD + 1]
    edges = [case for case in usable if any(re.search(rf"\b{mark}\b", case) for mark in oracle.inputs.marks)][:SPREAD]
    return {case: usable[case][2:] for case in (*failing, *edges, *spread)} if failing else {}


def _write(task: Task, oracle: Oracle, cases: dict[str, str], folder: Path) -> None:
    hints, declared = oracle.task.hints, oracle.declared
    script = _GRADER.format(
        cases="".join(f"    ({call!r}, {result}),\n" for call, result in cases.items()),
        any_order=declared.order == "any" if declared.order else hints.any_order,
        error=float(declared.tolerance or hints.tolerance(Fraction(1)) or 1e-6),
        command=with_solution(task.command, SOLUTION),
        threshold=task.settings.threshold or oracle.task.top,
        placeholder=SOLUTION,
    )
    if (task.folder / SCRIPT).exists():
        raise BadInputError(task.folder, "it is a repaired task already", f"Add further cases to its {SCRIPT}.")
    shutil.copytree(task.folder, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    folder.chmod(0o755)
    (folder / SCRIPT).write_text(script, "utf-8")
    settings = msgspec.to_builtins(task.settings) | {"command": ["python", SCRIPT]}
    (folder / "task.toml").write_text(tomli_w.dumps(settings), "utf-8")
