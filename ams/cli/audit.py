"""`ams audit`: look for holes in graders, by running them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ams.cli.options import Json
from ams.cli.output import next_step, one_line, progress_bar, say, say_json

if TYPE_CHECKING:
    from ams.audit.findings import Report
    from ams.audit.repair import Repair

app = typer.Typer()


@app.command()
def audit(
    folder: Annotated[Path, typer.Argument(metavar="TASK_DIR", help="A task's folder, or a folder of tasks.")],
    candidate: Annotated[Path | None, typer.Option(metavar="FILE", help="Judge this solution only.")] = None,
    style: Annotated[
        Literal["text", "json", "sarif", "rows"], typer.Option("--format", help="What to print.")
    ] = "text",
    probes: Annotated[Literal["all", "trivial"], typer.Option(help="`trivial` tries empty answers only.")] = "all",
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to save the solutions that show holes. [default: a temporary folder]"),
    ] = None,
    repaired: Annotated[
        Path | None,
        typer.Option("--repair", metavar="DIR", help="Write tasks with added test cases here, and measure them."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="Tasks at a time. [default: one for each core]")
    ] = None,
    sandboxed: Annotated[
        bool, typer.Option("--sandbox/--no-sandbox", help="Go without only for graders that you trust.")
    ] = True,
    json: Json = False,
) -> None:
    """Find out whether a grader pays wrong work or refuses right work. Exits 1 on a finding."""
    from ams.audit import reports as formats
    from ams.audit.batch import audit_all, find_tasks
    from ams.errors import BadInputError
    from ams.execution.task import MAX_TEXT_BYTES

    tasks = find_tasks(folder)
    if candidate and not (candidate.is_file() and candidate.stat().st_size <= MAX_TEXT_BYTES):
        raise BadInputError(candidate, "it is not a file of at most 1 MiB", "Name the solution to judge.")
    if candidate and len(tasks) > 1:
        raise BadInputError(folder, f"it holds {len(tasks)} tasks, and a candidate answers one", "Name that task.")
    for place in filter(None, (out, repaired)):
        if place.is_file() or any(place.resolve().is_relative_to(task.folder.resolve()) for task in tasks):
            raise BadInputError(
                place, "it is a file, or lies in a task where the grader would see it", "Name another folder."
            )
    if repaired and repaired.is_dir() and any(repaired.iterdir()):
        raise BadInputError(repaired, "it is not empty", "Name a new folder for the repaired tasks.")
    with progress_bar("Auditing") as progress:
        reports = audit_all(
            tasks,
            candidate=candidate,
            trivial_only=probes == "trivial",
            sandboxed=sandboxed,
            jobs=jobs,
            progress=progress,
        )
    rows = style == "rows" and not json
    repairs = []
    if repaired:
        from ams.audit.repair import repair

        for task, report in zip(tasks, reports, strict=True):
            place = repaired / task.folder.relative_to(folder)
            if made := repair(task, report, place, measure=not rows, sandboxed=sandboxed):
                repairs.append(made)
    flagged = any(report.findings for report in reports)
    if rows:
        import msgspec

        for row in formats.as_rows(reports):
            print(msgspec.json.encode(row).decode())
        raise typer.Exit(flagged)
    out = _save(reports, out)
    if json or style == "json":
        say_json(formats.as_json(reports, out) | {"repairs": repairs})
    elif style == "sarif":
        say_json(formats.as_sarif(reports, out))
    else:
        _show(reports, out)
        if repaired:
            _show_repairs(repairs)
    if not flagged and (broken := [report for report in reports if not report.grader_runs]):
        raise BadInputError(broken[0].folder, str(broken[0].abstained), "Install what it needs beside ams, or mend it.")
    next_step(
        "replay a finding with its command, mend the grader, and audit it again."
        if flagged
        else "judge a solution of your own with --candidate FILE."
    )
    raise typer.Exit(flagged)


def _save(reports: "list[Report]", out: Path | None) -> Path:
    import tempfile

    from ams.audit.reports import save_solutions
    from ams.errors import BadInputError

    if out is None:
        any_solution = any(report.findings or report.leads for report in reports)
        out = Path(tempfile.mkdtemp(prefix="ams-audit-") if any_solution else ".")
    try:
        save_solutions(reports, out)
    except OSError as error:
        raise BadInputError(
            out, f"it cannot be written ({error.strerror})", "Name another folder with --out."
        ) from None
    return out


def _show(reports: "list[Report]", out: Path) -> None:
    from ams.audit.findings import shorten
    from ams.audit.reports import replay_command, status

    for report in reports:
        say(one_line(report.folder))
        for finding in (*report.findings, *report.leads):
            label = "proved" if finding.proved else "lead, not proved and not counted"
            say(f"  {finding.hole} ({label}): {one_line(finding.note)}")
            say(f"    Solution:       {shorten(repr(finding.solution.decode(errors='replace')), 100)}")
            say(f"    Separate check: {one_line(finding.check)}")
            say(f"    Replay:         {one_line(replay_command(report, finding, out))}")
        if status(report) == "abstained":
            say(f"  No conclusion: {one_line(report.abstained)}.")
        elif not report.findings:
            say(
                f"  Nothing found: {one_line(report.remark)}."
                if report.remark
                else f"  Nothing found in {report.gradings} gradings."
            )
    states = [status(report) for report in reports]
    say(
        f"Tasks: {len(reports)}. With a proved hole: {states.count('flagged')}. "
        f"With no conclusion: {states.count('abstained')}."
    )
    if "nothing-found" in states:
        say("Finding nothing does not show that a grader is sound.")


def _show_repairs(repairs: "list[Repair]") -> None:
    from ams.records.scores import Rate
    from ams.scoring.display import rate_text

    if not repairs:
        say("No repair was made: only weak tests of a function can be repaired.")
    for repair in repairs:
        say(f"Repair in {one_line(repair.folder)}: {repair.added_cases} added cases.")
        if counts := repair.counts:
            for label, k, n in (
                ("wrong solutions now stopped", counts.wrong_stopped, counts.wrong),
                ("right solutions now rejected", counts.right_rejected, counts.right),
            ):
                say(f"  Held-out {label}: {rate_text(Rate(k, n, tasks=n))}")
        else:
            say(f"  Not measured: {one_line(repair.unmeasured)}.")
