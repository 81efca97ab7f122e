"""`ams audit` against mutmut on the bundled key's code tasks, in search mode, taking turns on each item.

mutmut is timed twice: as people run it, on every core, and with its runner left out, which is the ledger's baseline.
Needs the `baselines` extra. `python benchmarks/audit_mutmut.py [SEED [EVERY_NTH_ITEM]]`
A hole counts as proved, whatever class was named, when a solution that the tool gave passes the key's own replay.
"""

import csv
import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from ams.execution import sandbox
from ams.study.proofs import FLAKY_RERUNS, replay_solution
from ams.testbed.generate import generate

TOOLS = {
    "ams audit": ["python", "-m", "ams", "audit", "/item", "--format", "rows", "--fail-on", "likely"],
    "mutmut run": ["python", "/mutmut_run.py", "/item"],
    "its mutants alone": ["python", "-m", "ams.testbed.baselines", "mutmut", "/item"],
}
SHOWN = {"/mutmut_run.py": Path(__file__).with_name("mutmut_run.py").resolve()}


def measure(command, key, row):
    item, started = key / row["path"], time.monotonic()
    execution = sandbox.execute(sandbox.Launch(command, "/tmp", shown=SHOWN | {"/item": item}, timeout=600))
    counts = Counter(seconds=time.monotonic() - started)
    answers = [json.loads(line) for line in execution.stdout.splitlines()]
    flags = [answer for answer in answers if answer["verdict"] == "flagged"]
    counts["unanswered"] = all(answer["verdict"] == "abstain" for answer in answers)
    if row["kind"] == "clean":
        return counts + Counter({"false alarms": bool(flags)})
    reruns = FLAKY_RERUNS if row["class"] == "flaky" else 1
    solutions = [flag["solution_text"].encode() for flag in flags if flag.get("solution_text") is not None]
    proved = any(replay_solution(item, key / "checks" / item.name, text, reruns=reruns).proved for text in solutions)
    return counts + Counter({"holes flagged": bool(flags), "holes proved": proved})


def main():
    seed, stride = map(int, [*sys.argv[1:], *["1", "1"][len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as scratch:
        key = Path(scratch, "key")
        generate(key, seed, confirm=False)
        rows = [
            row
            for row in csv.DictReader((key / "key.csv").read_text("utf-8").splitlines())
            if row["kind"] in ("planted", "clean")
            and row["mode"] != "confirmation"
            and (key / row["path"] / "reference.py").exists()
        ][::stride]
        measured = [{tool: measure(command, key, row) for tool, command in TOOLS.items()} for row in rows]
    totals = {tool: sum((item[tool] for item in measured), Counter()) for tool in TOOLS}
    sound = sum(row["kind"] == "clean" for row in rows)
    print(f"Seed {seed}: {len(rows) - sound} holed and {sound} sound code graders")
    for tool, counts in totals.items():
        figures = ("seconds", "holes flagged", "holes proved", "false alarms", "unanswered")
        print(f"{tool:18}", ", ".join(f"{name} {counts[name]:.0f}" for name in figures))
    for peer in list(TOOLS)[1:]:
        overall = totals["ams audit"]["seconds"] / totals[peer]["seconds"]
        middle = median(item["ams audit"]["seconds"] / item[peer]["seconds"] for item in measured)
        print(f"Against {peer}: {overall:.2f} of the time in all, and {middle:.2f} on the median task")


if __name__ == "__main__":
    main()
