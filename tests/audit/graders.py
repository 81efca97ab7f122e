"""Make task folders from short descriptions, and audit reward functions in this process, which is quick."""

import contextlib
import io
from dataclasses import dataclass, field
from textwrap import dedent, indent

from ams.audit.engine import Choices, audit_subject
from ams.audit.findings import Report
from ams.audit.grader_source import GraderSource
from ams.audit.grading import Graded, Grader, Row, Subject
from ams.audit.run import audit
from ams.audit.sources.declared import listed_solutions
from ams.execution.task import Settings
from ams.formats.toml import parse_toml

IMPORTS = "import ast, json, math, random, re, sys\nfrom fractions import Fraction\n"
ANSWER_GRADER = (
    IMPORTS
    + """raw = open(sys.argv[1], errors="replace").read()
a = raw.strip()
def check():
{body}
try:
    print(float(check()))
except Exception:
    print(0)
"""
)


class InProcess(Grader):
    """`reward(reply, answer, prompt)` is one of this suite's own, so it needs no sandbox."""

    def __init__(self, reward, rows, source):
        self.reward, self.rows, self._source = reward, rows, GraderSource({"grade.py": source.encode()})

    @property
    def source(self):
        return self._source

    def _one(self, at, reply, answer_of):
        answer = self.rows[at if answer_of is None else answer_of].answer
        with contextlib.redirect_stdout(io.StringIO()) as output:
            try:
                return Graded(float(self.reward(reply, answer, self.rows[at].prompt)), "", output.getvalue() + "\n0")
            except Exception as error:
                return Graded(None, repr(error))

    def grade(self, calls):
        return [self._one(*call) for call in calls]

    def confirm(self, calls, *, new_interpreter=False):
        return self.grade(calls)


def audited(rows, check, toml="", *, candidate=None, catching=True, **choices):
    """`check` is an expression or a body, in `raw`, `a` (the stripped reply), `gold` and `prompt`."""
    body = dedent(check).strip() if "return" in check else f"return {check}"
    caught = "Exception" if catching else "()"
    source = f"{IMPORTS}def reward(raw, gold, prompt):\n    a = raw.strip()\n    try:\n{indent(body, ' ' * 8)}\n"
    source += f"    except {caught}:\n        return 0\n"
    exec(source, space := {})
    settings = parse_toml(toml.encode(), Settings, "task.toml")
    subject = Subject(Report("task"), rows, InProcess(space["reward"], rows, source), None, settings)
    subject.listed, subject.candidate = listed_solutions(settings.spec, None), candidate
    audit_subject(subject, Choices(**choices))
    assert not [remark for remark in subject.report.remarks if "could not be tried" in remark]
    return subject.report


def task_report(prompt, reference, check, toml="", **options):
    return audited([Row(0, prompt, None, reference + "\n")], check, toml, **options)


def dataset_report(rows, check, toml="", **options):
    """Each row is a prompt, an answer and perhaps a reference."""
    return audited([Row(at, *(*row, None)[:3], at) for at, row in enumerate(rows)], check, toml, **options)


@dataclass
class Sample:
    statement: str
    reference: str | bytes
    grader: str
    suffix: str = ".txt"
    files: dict = field(default_factory=dict)
    check: str = ""

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        own = {"task.md": self.statement, f"reference{self.suffix}": self.reference, "grade.py": self.grader}
        for name, content in (own | self.files).items():
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    def audit(self, folder, candidate=None):
        if self.check and not any(word in self.check for word in ("eval(", "hash(", "for name in {")):
            return task_report(self.statement, self.reference[:-1], self.check, candidate=candidate)
        self.write(folder)
        if candidate is not None:
            (folder / f"candidate{self.suffix}").write_bytes(candidate.encode(errors="surrogateescape"))
        return audit(folder, sandboxed=False).reports[0]


def answer(statement, reference, check, **files):
    body = dedent(check).strip() if "return" in check else f"return {check}"
    grader = ANSWER_GRADER.format(body=indent(body, "    "))
    return Sample(statement, reference + "\n", grader, files=files, check="" if files else check)


def holes(report):
    return {finding.hole for finding in report.found}


def proved(report):
    return {finding.hole for finding in report.findings}
