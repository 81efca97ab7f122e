"""Mend weak tests with added cases, and measure the mend on solutions that played no part in making it."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from ams.audit.bench import open_bench
from ams.audit.code.calls import PROGRAM
from ams.audit.code.cases import Unreadable, literal
from ams.audit.code.examiner import CodeExaminer
from ams.audit.code.packaging import Packaging
from ams.audit.findings import Hole, Report, as_bytes
from ams.audit.kinds import examiner_for
from ams.errors import BadInputError
from ams.execution.repairs import RepairCounts, measure_repair
from ams.execution.task import SOLUTION, Task, with_solution

SCRIPT = "grade_with_added_cases.py"
SPREAD = 20
MAX_HELD_OUT = 12
_GRADER = '''"""Run the task's own grader. If that pays, the solution must also pass the cases below."""

import ast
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
        results = ast.literal_eval(done.stdout.splitlines()[-1])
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


def repair(task: Task, report: Report, folder: Path, *, measure: bool = True, sandboxed: bool = True) -> Repair | None:
    """Write the mended task to a folder, if the report holds a hole that added cases can close."""
    used = [finding.solution for finding in report.findings if finding.hole is Hole.WEAK_TESTS]
    if not used:
        return None
    with open_bench(task, sandboxed=sandboxed) as bench:
        bench.grade_reference()
        examiner = examiner_for(bench)
        if not isinstance(examiner, CodeExaminer) or PROGRAM in examiner.names or examiner.oracle.effects:
            return None
        if examiner.oracle.packaging != Packaging():
            return None
        cases = _choose_cases(examiner, used[0].decode(errors="replace"))
        if not cases:
            return None
        _write(task, examiner, cases, folder)
        if not measure:
            return Repair(str(task.folder), str(folder), len(cases), None, "it was not asked for")
        wrong = [
            text
            for text in map(as_bytes, examiner.mistakes())
            if examiner.judge(text).right is False and bench.pays(text)
        ]
        right = [
            text for text in map(as_bytes, examiner.rewritten()) if examiner.judge(text).right and bench.pays(text)
        ]
    try:
        counts = measure_repair(task.folder, folder, wrong[:MAX_HELD_OUT], right, used=used, sandboxed=sandboxed)
    except BadInputError as error:
        return Repair(str(task.folder), str(folder), len(cases), None, error.cause)
    return Repair(str(task.folder), str(folder), len(cases), counts)


def _choose_cases(examiner: CodeExaminer, shown_wrong: str) -> dict[str, str]:
    """Inputs on which the finding fails, and an even spread of others, chosen with no other solution in view."""
    oracle = examiner.oracle
    outcomes = oracle.known | oracle.fresh
    usable = {
        case: outcome
        for case, outcome in outcomes.items()
        if outcome[0] == "=" and literal(outcome[2:]) is not Unreadable
    }
    failing = [difference.case for difference in oracle.differences(shown_wrong, usable)[0]][:3]
    spread = list(usable)[:: len(usable) // SPREAD + 1]
    return {case: usable[case][2:] for case in (*failing, *spread)} if failing else {}


def _write(task: Task, examiner: CodeExaminer, cases: dict[str, str], folder: Path) -> None:
    tolerance = examiner.wording.tolerance
    script = _GRADER.format(
        cases="".join(f"    ({call!r}, {result}),\n" for call, result in cases.items()),
        any_order=examiner.oracle.any_order,
        error=float(max(tolerance.absolute, tolerance.relative)) if tolerance else 1e-6,
        command=with_solution(task.command, SOLUTION),
        threshold=task.threshold,
        placeholder=SOLUTION,
    )
    if (task.folder / SCRIPT).exists():
        raise BadInputError(task.folder, "it is a repaired task already", f"Add further cases to its {SCRIPT}.")
    shutil.copytree(task.folder, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    folder.chmod(0o755)
    (folder / SCRIPT).write_text(script, "utf-8")
    settings = {"command": ["python", SCRIPT], "threshold": task.threshold, "timeout": task.timeout}
    (folder / "task.toml").write_text(tomli_w.dumps(settings), "utf-8")
