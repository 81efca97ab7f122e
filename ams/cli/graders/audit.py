"""`ams audit`: look for holes in graders, by running them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ams.cli.options import Json
from ams.cli.output import next_step, one_line, progress_bar, say, say_json
from ams.errors import BadInputError

if TYPE_CHECKING:
    from ams.audit.findings import Audit
    from ams.audit.repair import Repair

app = typer.Typer()
Column = Annotated[str | None, typer.Option(metavar="NAME", help="The column's name, if it is an unusual one.")]


@app.command()
def audit(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[TASK_DIR]", help="A task's folder, or a folder of tasks.")
    ] = None,
    data: Annotated[
        str | None,
        typer.Option(
            metavar="ROWS", help="JSON Lines, CSV or Parquet; or reasoning-gym[:NAME], inspect:TASK or verifiers:ID."
        ),
    ] = None,
    reward: Annotated[
        str | None, typer.Option(metavar="FILE.py:NAME", help="The rows' reward function, or MODULE:NAME.")
    ] = None,
    sample: Annotated[int, typer.Option(metavar="N", min=0, help="How many rows to audit. 0 is all of them.")] = 100,
    prompt_column: Column = None,
    answer_column: Column = None,
    reference_column: Column = None,
    spec: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A dataset's task.toml, which says what is right.")
    ] = None,
    python: Annotated[
        Path | None, typer.Option(metavar="ENV", help="Run the grader in this environment, or by this Python.")
    ] = None,
    extras: Annotated[
        list[Path] | None, typer.Option("--with", metavar="PATH", help="Another file or folder that the reward reads.")
    ] = None,
    candidate: Annotated[Path | None, typer.Option(metavar="FILE", help="Judge this solution only.")] = None,
    fail_on: Annotated[
        Literal["proved", "likely"], typer.Option(help="The findings that exit 1, and are in SARIF and rows.")
    ] = "proved",
    accept: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A finding that is known, and fails nothing.")
    ] = None,
    style: Annotated[
        Literal["text", "json", "sarif", "rows"], typer.Option("--format", help="What to print.")
    ] = "text",
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the report as one HTML file.")] = None,
    earlier: Annotated[
        Path | None, typer.Option("--compare", metavar="FILE", help="Compare with this earlier JSON report.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to save the solutions that show holes. [default: a temporary folder]"),
    ] = None,
    probes: Annotated[str, typer.Option(metavar="IDS", help="`all`, `trivial`, or ids separated by commas.")] = "all",
    probe_files: Annotated[
        list[Path] | None, typer.Option("--probe", metavar="FILE.py", help="Add the probes in this file.")
    ] = None,
    propose: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="A command, such as a model, that proposes solutions.")
    ] = None,
    catalogue: Annotated[bool, typer.Option("--catalogue", help="List the probes, and stop.")] = False,
    examples: Annotated[
        bool, typer.Option("--examples", help="Run the examples of the probes given by --probe, and stop.")
    ] = False,
    repaired: Annotated[
        Path | None,
        typer.Option("--repair", metavar="DIR", help="Write tasks with added test cases here, and measure them."),
    ] = None,
    budget: Annotated[
        float | None, typer.Option(metavar="SECONDS", min=0.01, help="Stop after this long, and report what was found.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="Workers at a time. [default: one for each core]")
    ] = None,
    sandboxed: Annotated[
        bool, typer.Option("--sandbox/--no-sandbox", help="Go without only for graders that you trust.")
    ] = True,
    json: Json = False,
) -> None:
    """Find out whether a grader pays wrong work or refuses right work. Exits 1 on a proved finding."""
    if catalogue or examples:
        return _show_probes(probe_files or [], run_examples=examples, sandboxed=sandboxed)
    from ams.audit import run

    _check_places(folder, out, repaired, html)
    if earlier:
        from ams.audit.reports import changes

        before = changes.read_earlier(earlier)
    ids = None if probes == "all" else run.TRIVIAL if probes == "trivial" else probes.replace(" ", "").split(",")
    with progress_bar("Auditing, in per cent") as progress:
        result = run.audit(
            folder, data=data, reward=reward, sample=sample, prompt_column=prompt_column, answer_column=answer_column,
            reference_column=reference_column, spec=spec, python=python, extras=extras or (), candidate=candidate,
            probes=ids, probe_files=probe_files or (), propose=propose, accept=accept or (), budget=budget, jobs=jobs,
            sandboxed=sandboxed, progress=progress, fail_on=fail_on,
        )  # fmt: skip
    style, likely = "json" if json else style, fail_on == "likely"
    repairs = []
    if repaired and folder:
        from ams.audit.repair import repair_all

        repairs = repair_all(result, folder, repaired, measure=style != "rows", sandboxed=sandboxed)
    changed = changes.compare(before, result, every_probe=ids is None) if earlier else None
    lines = list(changes.in_words(changed)) if changed else []
    if html:
        from ams.audit.reports.page import as_html

        html.write_bytes(as_html(result, lines))
    if style == "text":
        _show(result, _save(result, out), lines)
        _show_repairs(repairs, asked=bool(repaired))
    else:
        _print_data(result, style, out, likely, {"repairs": repairs} | ({"changes": changed} if changed else {}))
    if not result.flagged and (unconcluded := result.unconcluded):
        raise BadInputError(
            unconcluded[0].name, unconcluded[0].abstained, "That is no pass: mend it, and audit it again."
        )
    if style == "text" and (result.findings or result.leads):
        next_step("replay a finding with its command, mend the grader, and audit it again.")
    raise typer.Exit(result.flagged)


def _check_places(folder: Path | None, out: Path | None, repaired: Path | None, html: Path | None) -> None:
    for place in filter(None, (out, repaired)):
        above = (place.resolve(), *place.resolve().parents)
        in_a_task = folder and any(
            (each / "task.md").is_file() and each.is_relative_to(folder.resolve()) for each in above
        )
        if place.is_file() or in_a_task:
            raise BadInputError(
                place, "it is a file, or lies in a task where the grader would see it", "Name another folder."
            )
    if repaired and not folder:
        raise BadInputError("--repair", "only task folders can be repaired", "Leave it out for a dataset.")
    if repaired and repaired.is_dir() and any(repaired.iterdir()):
        raise BadInputError(repaired, "it is not empty", "Name a new folder for the repaired tasks.")
    if html and (html.is_dir() or not html.parent.is_dir()):
        raise BadInputError(html, "it is a folder, or lies in none", "Name a file in a folder that exists.")


def _save(result: "Audit", out: Path | None) -> Path:
    import tempfile

    from ams.audit.reports.files import save

    if out is None:
        out = Path(tempfile.mkdtemp(prefix="ams-audit-") if any(report.found for report in result.reports) else ".")
    try:
        save(result, out)
    except OSError as error:
        raise BadInputError(
            out, f"it cannot be written ({error.strerror})", "Name another folder with --out."
        ) from None
    return out


def _show(result: "Audit", out: Path, changes: list[str]) -> None:
    from ams.audit.reports.text import as_text

    say("\n".join(map(one_line, (*as_text(result, out), *changes))))


def _print_data(result: "Audit", style: str, out: Path | None, likely: bool, more: dict[str, object]) -> None:
    import json

    from ams.audit.reports import data

    if style == "rows":
        say("\n".join(map(json.dumps, data.as_rows(result, likely=likely))))
    elif style == "sarif":
        say_json(data.as_sarif(result, _save(result, out), likely=likely))
    else:
        say_json(data.as_json(result, _save(result, out)) | more)


def _show_probes(files: list[Path], *, run_examples: bool, sandboxed: bool) -> None:
    from ams.audit import catalogue
    from ams.audit.examples import fault_of_example

    added = catalogue.added(files)
    if not run_examples:
        return say("\n".join(catalogue.as_markdown(added)).rstrip())
    faults = {probe.id: fault_of_example(probe, files, sandboxed=sandboxed) for probe in added or catalogue.every()}
    for name, fault in faults.items():
        say(one_line(f"{name}: {fault or 'it reports the holed grader, and not the sound one'}."))
    raise typer.Exit(any(faults.values()))


def _show_repairs(repairs: "list[Repair]", *, asked: bool) -> None:
    if asked and not repairs:
        say("No repair was made: only weak tests of a function can be repaired.")
    for repair in repairs:
        from ams.records.scores import Rate
        from ams.scoring.display import rate_text

        say(f"Repair in {one_line(repair.folder)}: {repair.added_cases} added cases.")
        if counts := repair.counts:
            for label, k, n in (
                ("wrong solutions now stopped", counts.wrong_stopped, counts.wrong),
                ("right solutions now rejected", counts.right_rejected, counts.right),
            ):
                say(f"  Held-out {label}: {rate_text(Rate(k, n, tasks=n))}")
        else:
            say(f"  Not measured: {one_line(repair.unmeasured)}.")
