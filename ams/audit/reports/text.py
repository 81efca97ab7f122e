"""An audit in words, for the terminal and the HTML page."""

from collections.abc import Iterator
from pathlib import Path

from ams.audit.findings import Audit, Finding, Report, shorten
from ams.audit.reports.files import replay_command, setting
from ams.scoring.display import counted, interval_text
from ams.scoring.statistics.intervals import wilson

MOST_ALSO = 3


def tier(finding: Finding) -> str:
    return f"proved, {finding.basis.replace('-', ' ')}" if finding.proved else "likely"


def _number(value: float | None) -> str:
    return "none tried" if value is None else f"{value:.3g}"


def facts(report: Report, finding: Finding, out: Path | None) -> Iterator[tuple[str, str]]:
    example = shorten(repr(finding.reply), 100)
    if finding.row is None:
        yield "Solution", example
    else:
        spread = interval_text(wilson(finding.rows, finding.rows_tried))
        mean = f"; mean reward {_number(finding.mean_reward)}" * (finding.mean_reward is not None)
        yield "Rows", f"{finding.rows:,} of {finding.rows_tried:,} (95% interval {spread}){mean}"
        yield f"Row {finding.row}", example
    if finding.rewards and len(set(finding.rewards)) == 1 and finding.rewards[0] is not None:
        yield "Reward", f"{_number(finding.rewards[0])}, where the reference earns {_number(finding.reference_reward)}"
    if finding.check:
        yield "Because", finding.check
    if finding.assumption:
        yield "Assumes", finding.assumption
    under = "under [spec] in " + ("task.toml" if report.folder else "the file given to --spec")
    if finding.proves:
        yield "Proved by", f"this line {under}: {setting(finding.proves, report, finding, out)}"
    if not finding.proved:
        yield (
            "Dismissed by",
            f"this line {under}: {finding.dismisses}" if finding.dismisses else f"--accept {finding.id}",
        )
    for other in finding.also[:MOST_ALSO]:
        yield "Also", f"{other.note.removeprefix('The grader ').rstrip('.')}: {shorten(repr(other.reply), 50)}"
    if out:
        yield "Replay", replay_command(report, finding, out)


def heading(report: Report) -> str:
    if not report.signature:
        return report.name
    rows = (
        counted(report.rows_in_all, "row")
        if report.rows == report.rows_in_all
        else f"{report.rows:,} of {report.rows_in_all:,} rows"
    )
    return f"{report.name}: {rows}, {report.signature} signature" + (
        f", replies as {report.spec['format'][0]!r}" if report.spec else ""
    )


def summary(report: Report) -> list[tuple[str, str]]:
    figures = report.summary
    if not report.signature or figures.reference is None:
        return []
    return [
        ("The reference earns", _number(figures.reference)),
        ("Best reward for no work", _number(figures.no_work)),
        ("Best reward for wrong work", _number(figures.wrong_work)),
        (
            "Right replies refused",
            f"{figures.right_refused:,} of {figures.right_tried:,}" if figures.right_tried else "none tried",
        ),
    ]


def notes(report: Report) -> Iterator[str]:
    yield from (f"Accepted ({tier(each)}; {each.id}): {each.note}" for each in report.found if each.accepted)
    yield from (f"Note: {remark}." for remark in report.remarks)
    if report.abstained:
        yield f"No conclusion: {report.abstained}."
    elif not report.found:
        yield f"Nothing found in {report.gradings:,} gradings."


def totals(audit: Audit) -> Iterator[str]:
    counts = f"Proved: {len(audit.findings)}. Likely: {len(audit.leads)}."
    if accepted := sum(each.accepted for report in audit.reports for each in report.found):
        counts += f" Accepted: {accepted}."
    if len(audit.reports) > 1:
        flagged = sum(bool(report.findings) for report in audit.reports)
        counts += f" Audited: {len(audit.reports)}, of which {flagged} with a proved hole"
        counts += f" and {len(audit.unconcluded)} with no conclusion."
    yield counts
    if any(not (report.found or report.abstained) for report in audit.reports):
        yield "Finding nothing does not show that a grader is sound."


def as_text(audit: Audit, out: Path | None = None) -> Iterator[str]:
    for report in audit.reports:
        yield heading(report)
        for finding in (*report.findings, *report.leads):
            yield f"  {finding.hole} ({tier(finding)}; {finding.severity} severity; {finding.id}): {finding.note}"
            yield from (f"    {label + ':':14}{text}" for label, text in facts(report, finding, out))
        yield from (f"  {label + ':':28}{text}" for label, text in summary(report))
        yield from (f"  {note}" for note in notes(report))
    yield from totals(audit)
