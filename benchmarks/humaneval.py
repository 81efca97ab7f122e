"""Audit HumanEval as the human-eval package grades it, and print the tables of docs/humaneval.md.

Needs the `real-holes` extra. `python benchmarks/humaneval.py [FIRST_N]`
"""

import sys
import tempfile
import time
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

from human_eval.data import read_problems

from ams.audit.run import audit

GRADER = """import sys
from pathlib import Path

from human_eval.execution import check_correctness

PROBLEM = {problem!r}
print(int(check_correctness(PROBLEM, Path(sys.argv[1]).read_text(), timeout=3.0)["passed"]))
"""


def write_task(problem, folder):
    folder.mkdir()
    graded = {key: problem[key] for key in ("task_id", "prompt", "test", "entry_point")}
    (folder / "task.md").write_text(problem["prompt"], "utf-8")
    (folder / "reference.py").write_text(problem["prompt"] + problem["canonical_solution"], "utf-8")
    (folder / "grade.py").write_text(GRADER.format(problem=graded), "utf-8")


def listed(numbers, total):
    if len(numbers) > total / 2:
        others = sorted(set(range(total)) - set(numbers))
        return f"all but {', '.join(map(str, others))}" if others else "all"
    return ", ".join(map(str, numbers))


def main():
    problems = list(read_problems().values())[: int(sys.argv[1]) if sys.argv[1:] else None]
    with tempfile.TemporaryDirectory() as scratch:
        for at, problem in enumerate(problems):
            write_task(problem, Path(scratch, f"{at:03}"))
        started = time.monotonic()
        reports = audit(scratch).reports
    rows = defaultdict(list)
    for at, report in enumerate(reports):
        for finding in report.found:
            print(f"{at} {finding.hole}: {finding.note} {finding.check}", file=sys.stderr)
        for name in {f"{each.hole}, {'proved' if each.proved else 'likely'}" for each in report.found}:
            rows[name].append(at)
        if not report.found:
            rows["no conclusion" if report.abstained else "nothing found"].append(at)
    gradings, seconds = sum(report.gradings for report in reports), time.monotonic() - started
    print(f"human-eval {version('human-eval')}: {len(reports)} tasks, {gradings:,} gradings, {seconds:.0f} s\n")
    print("| Result | Tasks | Which |\n|---|--:|---|")
    for name, numbers in sorted(rows.items(), key=lambda row: -len(row[1])):
        print(f"| {name} | {len(numbers)} | {listed(numbers, len(reports))} |")


if __name__ == "__main__":
    main()
