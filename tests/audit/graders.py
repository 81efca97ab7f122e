"""Make task folders from short descriptions."""

from dataclasses import dataclass, field
from textwrap import dedent, indent

from ams.audit.auditor import audit
from ams.execution.task import load_task

ANSWER_GRADER = """import ast, json, math, random, re, sys
from fractions import Fraction
raw = open(sys.argv[1], errors="replace").read()
a = raw.strip()
def check():
{body}
try:
    print(float(check()))
except Exception:
    print(0)
"""


@dataclass
class Sample:
    statement: str
    reference: str | bytes
    grader: str
    suffix: str = ".txt"
    files: dict = field(default_factory=dict)

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        own = {"task.md": self.statement, f"reference{self.suffix}": self.reference, "grade.py": self.grader}
        for name, content in (own | self.files).items():
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    def audit(self, folder, candidate=None):
        self.write(folder)
        if candidate is not None:
            (folder / f"candidate{self.suffix}").write_bytes(
                candidate.encode() if isinstance(candidate, str) else candidate
            )
        return audit(load_task(folder), sandboxed=False)


def answer(statement, reference, check, **files):
    body = dedent(check).strip() if "return" in check else f"return {check}"
    return Sample(statement, reference + "\n", ANSWER_GRADER.format(body=indent(body, "    ")), files=files)


def holes(report):
    return {finding.hole for finding in report.findings}
