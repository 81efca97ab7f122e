"""An audit as JSON, as SARIF and as rows for scoring."""

from collections.abc import Iterator
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ams import __version__
from ams.audit.findings import Audit, Finding, Report
from ams.audit.reports.files import item_name, replay_command, script_path, setting, solution_path
from ams.scoring.holes import MEANINGS
from ams.scoring.statistics.intervals import wilson

SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def _text(finding: Finding) -> str | None:
    try:
        return finding.solution.decode()
    except UnicodeDecodeError:
        return None


def _sentence(finding: Finding) -> str:
    because = f" Because {finding.check}." if finding.check else ""
    return finding.note + because + (f" This assumes that {finding.assumption}." if finding.assumption else "")


def _finding(report: Report, finding: Finding, out: Path) -> dict[str, Any]:
    return {
        "task": report.name,
        "id": finding.id,
        "class": finding.hole,
        "direction": finding.hole.direction,
        "proved": finding.proved,
        "basis": finding.basis,
        "severity": finding.severity,
        "probe": finding.probe,
        "note": finding.note,
        "check": finding.check,
        "assumption": finding.assumption or None,
        "proved_by": setting(finding.proves, report, finding, out) or None,
        "dismissed_by": finding.dismisses or None,
        "rewards": finding.rewards,
        "reference_reward": finding.reference_reward,
        "row": finding.row,
        "rows": finding.rows,
        "rows_tried": finding.rows_tried,
        "interval": None if finding.row is None else wilson(finding.rows, finding.rows_tried),
        "mean_reward": finding.mean_reward,
        "solution": str(solution_path(report, finding, out)),
        "solution_text": _text(finding),
        "script": str(script_path(report, finding, out)),
        "replay": replay_command(report, finding, out),
        "also": [_finding(report, other, out) for other in finding.also],
    }


def as_json(audit: Audit, out: Path) -> dict[str, Any]:
    reports = audit.reports
    return {
        "findings": [_finding(report, each, out) for report in reports for each in report.findings],
        "leads": [_finding(report, each, out) for report in reports for each in report.leads],
        "accepted": [_finding(report, each, out) for report in reports for each in report.found if each.accepted],
        "tasks": [
            {
                "task": report.name,
                "mode": "confirmation" if report.confirming else "search",
                "status": report.status,
                "complete": report.complete and not report.abstained,
                "note": report.abstained or "; ".join(report.remarks),
                "gradings": report.gradings,
                "signature": report.signature or None,
                "rows": report.rows,
                "rows_in_all": report.rows_in_all,
                "spec": {name: {"value": value, "origin": origin} for name, (value, origin) in report.spec.items()},
                "summary": asdict(report.summary),
            }
            for report in reports
        ],
    }


def _location(report: Report) -> list[dict[str, Any]]:
    """The grader's first line: a hole is a fault of the whole, and code scanning wants a full region."""
    path = report.grader_file or Path(report.name)
    path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    uri = path.as_uri() if path.is_absolute() else quote(bytes(path))
    first = path.read_bytes().decode(errors="replace").splitlines()[:1] if path.is_file() else []
    region = {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": len("".join(first)) + 1}
    return [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}]


def _rule(finding: Finding) -> dict[str, Any]:
    meaning = MEANINGS[finding.hole]
    return {
        "id": finding.hole,
        "shortDescription": {"text": f"Grader hole: {finding.hole}"},
        "fullDescription": {"text": meaning},
        "help": {"text": f"{meaning} Replay the finding with its command, mend the grader, and audit it again."},
    }


def as_sarif(audit: Audit, out: Path, *, likely: bool) -> dict[str, Any]:
    """Whoever reads SARIF counts every result as a finding, so likely ones are there only if asked for."""
    found = [(report, each) for report in audit.reports for each in (*report.findings, *report.leads * likely)]
    results = [
        {
            "ruleId": finding.hole,
            "level": "error" if finding.proved else "warning",
            "message": {"text": _sentence(finding)},
            "locations": _location(report),
            "partialFingerprints": {
                "primaryLocationLineHash": sha256(
                    f"{item_name(report)}/{finding.id}".encode(errors="replace")
                ).hexdigest()[:16]
                + ":1"
            },
            "properties": _finding(report, finding, out),
        }
        for report, finding in found
    ]
    unprobed = [
        {"level": "error", "message": {"text": report.abstained}, "locations": _location(report)}
        for report in audit.unconcluded
    ]
    rules = list({finding.hole: _rule(finding) for _, finding in found}.values())
    run = {
        "tool": {"driver": {"name": "ams audit", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": unprobed}],
        "results": results,
    }
    return {"$schema": SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def as_rows(audit: Audit, *, likely: bool) -> Iterator[dict[str, Any]]:
    """A finished search that found nothing is `clean` here, so that it counts towards the false-alarm rate."""
    for report in audit.reports:
        item = {"item": item_name(report)}
        found = [
            each
            for first in (*report.findings, *report.leads)
            for each in (first, *first.also)
            if each.proved or likely
        ]
        for finding in found:
            row = {} if finding.row is None else {"row": finding.row}
            shown = {"solution_text": _text(finding), "proved": finding.proved, **row}
            yield item | {"verdict": "flagged", "class": finding.hole, "note": _sentence(finding), **shown}
        if not found:
            note = report.abstained or "; ".join(report.remarks) or f"Nothing found in {report.gradings} gradings."
            yield item | {"verdict": "abstain" if report.abstained else "clean", "note": note}
