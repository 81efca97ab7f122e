"""The files that show a finding: its solution, and a script that reproduces it without ams."""

import re
import shlex
from pathlib import Path
from zlib import crc32

from ams.audit.findings import Audit, Finding, Report


def item_name(report: Report) -> str:
    return report.folder.resolve().name if report.folder else report.name.rpartition("/")[2]


def solution_path(report: Report, finding: Finding, out: Path) -> Path:
    digest = crc32(finding.solution + report.name.encode(errors="replace"))
    name = re.sub(r"[^\w.-]", "-", item_name(report))[:80]
    return out / f"{name}-{finding.hole}-{digest:08x}{report.suffix}"


def script_path(report: Report, finding: Finding, out: Path) -> Path:
    return out / f"reproduce-{solution_path(report, finding, out).stem}.py"


def save(audit: Audit, out: Path) -> None:
    for report in audit.reports:
        for finding in (each for found in report.found for each in (found, *found.also)):
            out.mkdir(parents=True, exist_ok=True)
            solution_path(report, finding, out).write_bytes(finding.solution)
            script_path(report, finding, out).write_text(finding.script, "utf-8", "backslashreplace")


def replay_command(report: Report, finding: Finding, out: Path) -> str:
    if finding.row is not None:
        return shlex.join(["python", str(script_path(report, finding, out))])
    return shlex.join(["ams", "audit", report.name, "--candidate", str(solution_path(report, finding, out))])


def setting(line: str, report: Report, finding: Finding, out: Path | None) -> str:
    """A line for the `[spec]` table, with the saved solution's name where it needs a file."""
    return line.replace("THE-SAVED-SOLUTION", solution_path(report, finding, out or Path()).name)
