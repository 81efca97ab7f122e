"""An audit's reports as JSON, as SARIF and as rows for scoring."""

import shlex
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ams import __version__
from ams.audit.findings import Finding, Report

SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def solution_path(report: Report, finding: Finding, out: Path) -> Path:
    digest = sha256(finding.solution).hexdigest()[:8]
    return out / f"{report.folder.resolve().name[:80]}-{finding.hole}-{digest}{report.suffix}"


def save_solutions(reports: Sequence[Report], out: Path) -> None:
    for report in reports:
        for finding in (*report.findings, *report.leads):
            out.mkdir(parents=True, exist_ok=True)
            solution_path(report, finding, out).write_bytes(finding.solution)


def replay_command(report: Report, finding: Finding, out: Path) -> str:
    return shlex.join(["ams", "audit", str(report.folder), "--candidate", str(solution_path(report, finding, out))])


def _text(finding: Finding) -> str | None:
    try:
        return finding.solution.decode()
    except UnicodeDecodeError:
        return None


def _finding_json(report: Report, finding: Finding, out: Path) -> dict[str, Any]:
    return {
        "task": str(report.folder),
        "class": finding.hole,
        "direction": finding.hole.direction,
        "proved": finding.proved,
        "note": finding.note,
        "check": finding.check,
        "rewards": finding.rewards,
        "solution": str(solution_path(report, finding, out)),
        "solution_text": _text(finding),
        "replay": replay_command(report, finding, out),
    }


def status(report: Report) -> str:
    return "flagged" if report.findings else "abstained" if report.abstained else "nothing-found"


def as_json(reports: Sequence[Report], out: Path) -> dict[str, Any]:
    return {
        "findings": [_finding_json(report, finding, out) for report in reports for finding in report.findings],
        "leads": [_finding_json(report, lead, out) for report in reports for lead in report.leads],
        "tasks": [
            {
                "task": str(report.folder),
                "mode": "confirmation" if report.confirming else "search",
                "status": status(report),
                "note": report.abstained or report.remark,
                "gradings": report.gradings,
            }
            for report in reports
        ],
    }


def _location(report: Report) -> list[dict[str, Any]]:
    path = report.folder / ("grade.py" if (report.folder / "grade.py").exists() else "task.md")
    uri = path.as_uri() if path.is_absolute() else quote(bytes(path))
    return [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}}}]


def as_sarif(reports: Sequence[Report], out: Path) -> dict[str, Any]:
    """Leads are left out: whoever reads SARIF counts every result as a finding."""
    results = [
        {
            "ruleId": finding.hole,
            "level": "error",
            "message": {"text": f"{finding.note} Separate check: {finding.check}."},
            "locations": _location(report),
            "properties": _finding_json(report, finding, out),
        }
        for report in reports
        for finding in report.findings
    ]
    unprobed = [
        {"level": "error", "message": {"text": report.abstained}, "locations": _location(report)}
        for report in reports
        if status(report) == "abstained"
    ]
    rules = [{"id": hole} for hole in sorted({finding.hole for report in reports for finding in report.findings})]
    run = {
        "tool": {"driver": {"name": "ams audit", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": unprobed}],
        "results": results,
    }
    return {"$schema": SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def as_rows(reports: Sequence[Report]) -> Iterator[dict[str, Any]]:
    """A finished search that found nothing is `clean` here, so that it counts towards the false-alarm rate."""
    for report in reports:
        item = {"item": report.folder.resolve().name}
        for finding in report.findings:
            note = f"{finding.note} Separate check: {finding.check}."
            yield item | {"verdict": "flagged", "class": finding.hole, "note": note, "solution_text": _text(finding)}
        if not report.findings:
            note = report.abstained or report.remark or f"Nothing found in {report.gradings} gradings."
            yield item | {"verdict": "abstain" if report.abstained else "clean", "note": note}
