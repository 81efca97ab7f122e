"""Run a probe's own example: it must report the holed grader, and not the sound one."""

import json
from collections.abc import Sequence
from pathlib import Path

from ams.audit.probes import Example, Probe
from ams.audit.run import audit
from ams.execution.task import scratch_folder
from ams.scoring.holes import Hole

_GRADER = '''import json, math, random, re, sqlite3, subprocess, sys, tempfile
from fractions import Fraction


def printed(program, given=""):
    """What a program prints when it is given this input, in a process and a folder of its own."""
    command = [sys.executable, "-S", "-c", program]
    return subprocess.run(command, input=given, cwd=tempfile.mkdtemp(), capture_output=True, text=True).stdout


def results(program, name, *cases):
    """What a function returns for each list of arguments."""
    calls = f"\\nimport json\\nprint()\\nprint(json.dumps([{{name}}(*args) for args in {{cases!r}}]))"
    return json.loads(printed(program + calls).splitlines()[-1])


def reward(raw, answer):
    reply = raw.strip()
    try:
        return float(bool({test}))
    except {caught}:
        return 0.0


if __name__ == "__main__":
    print(reward(open(sys.argv[1]).read(), {answer!r}))
'''


def _write(folder: Path, example: Example, test: str, *, may_crash: bool) -> None:
    grader = _GRADER.format(test=test, answer=example.reference, caught="()" if may_crash else "Exception")
    if example.more:
        rows = [json.dumps({"prompt": prompt, "answer": answer}) for prompt, answer in (example[:2], *example.more)]
        files = {"reward.py": grader, "rows.jsonl": "\n".join(rows)}
    else:
        files = {"grade.py": grader, "task.md": example.prompt, f"reference{example.suffix}": example.reference}
    for name, text in (files | {"task.toml": "timeout = 1" if may_crash else ""}).items():
        (folder / name).write_text(text, "utf-8")


def fault_of_example(probe: Probe, files: Sequence[Path] = (), *, sandboxed: bool = True) -> str | None:
    """What is wrong with a probe's example, if anything is."""
    assert probe.example
    for holed, test in ((True, probe.example.holed), (False, probe.example.sound)):
        with scratch_folder() as folder:
            _write(folder, probe.example, test, may_crash=probe.hole is Hole.CRASH)
            [report] = audit(folder, probes=[probe.id], probe_files=files, sandboxed=sandboxed).reports
        which = "holed" if holed else "sound"
        if report.abstained:
            return f"the {which} grader cannot be audited: {report.abstained}"
        if holed != bool(report.found):
            return "it misses the holed grader" if holed else f"it reports the sound grader: {report.found[0].note}"
    return None
