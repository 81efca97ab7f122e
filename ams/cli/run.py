"""Commands that get an auditor's findings: by running it, or by handing it a packet."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ams.cli.context import chosen, command, open_registry
from ams.cli.options import Again, Out, Study, Unstamped
from ams.cli.output import next_step, progress_bar, say, warn

app = typer.Typer()
Packet = Annotated[Path | None, typer.Option(metavar="FILE", help="The key holder's packet, if you lack the key.")]


@app.command()
def run(
    context: typer.Context,
    study: Study,
    jobs: Annotated[int | None, typer.Option("--jobs", "-j", min=1, max=1024, help="Items at once.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    packet: Packet = None,
    files: Annotated[Path | None, typer.Option(metavar="DIR", help="Where the auditor's files are.")] = None,
    again: Again = False,
    unstamped: Unstamped = False,
    out: Out = None,
) -> None:
    """Run the auditor blind on its sample. After an interruption, run it again to resume."""
    from ams.formats.archive import Archive
    from ams.registry.home import folder
    from ams.study.run import RunOptions, run_study

    with open_registry(context, out) as registry, progress_bar(study) as progress:
        try:
            log = run_study(registry, study, RunOptions(jobs, again, unstamped, scheduler, packet, files), progress)
        except KeyboardInterrupt:
            warn("Interrupted. The same command resumes the run, and repeats no finished item.")
            raise
        sealed = registry.state.study(study).sealed[-1]
    statuses = Counter(attempt.status for attempt in log.attempts)
    say("Attempts: " + ", ".join(f"{count:,} {status}" for status, count in statuses.most_common()) + ".")
    if log.reached:
        say(f"The stop rule was met after {log.reached:,} items.")
    archive = Archive(folder("sealed") / sealed, sealed)
    if failed := next((attempt for attempt in log.attempts if attempt.status != "ok"), None):
        said = archive.read(failed.member("stderr")) if failed.member("stderr") in archive else b""
        last = said.decode(errors="replace").strip().rpartition("\n")[2][:300]
        warn(f"The first to fail was {failed.item}: {failed.detail}. {last}")
    elif not any(archive.size_of(attempt.member("stdout")) for attempt in log.attempts):
        warn("The auditor printed nothing. Its findings belong on standard output.")
    next_step(f"`{command(context, f'score {study}')}`.")


@app.command()
def pack(
    context: typer.Context,
    study: Study,
    to: Annotated[Path | None, typer.Option(metavar="FILE", help="By default, STUDY-packet.zip.")] = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .csv or .xlsx; by default STUDY-sheet.csv.")
    ] = None,
    again: Again = False,
    unstamped: Unstamped = False,
    out: Out = None,
) -> None:
    """Write a blind archive and a sheet to fill in, for a person or a service."""
    from ams.study.grades import write_grading_sheet
    from ams.study.packet import pack

    to, sheet = to or Path(f"{study}-packet.zip"), sheet or Path(f"{study}-sheet.csv")
    with open_registry(context, out) as registry:
        if graded := registry.state.study(study).rule.body.form == "graded":
            write_grading_sheet(registry, study, sheet)
            say(f"Wrote {sheet} for a reviewer to fill in.")
        else:
            items = pack(registry, study, to, sheet, again=again, unstamped=unstamped)
            say(f"Wrote {items:,} items to {to}, and {sheet} to fill in with flagged, clean or abstain.")
            classes = registry.state.study(study).keys[-1].body.counts.classes.values()
            say(
                f"A flag also needs its class, unless the match is by item: {', '.join(sorted(set().union(*classes)))}."
            )
    verb = "grade" if graded else "submit"
    next_step(f"`{command(context, f'{verb} {study} {shlex.quote(str(sheet))}')}`.")


@app.command()
def submit(
    context: typer.Context,
    study: Study,
    findings: Annotated[list[Path], typer.Argument(metavar="FINDINGS...", help="SARIF or rows; one for each repeat.")],
    packet: Packet = None,
    again: Again = False,
    unstamped: Unstamped = False,
    out: Out = None,
) -> None:
    """Record findings made outside ams. Without an `ams pack` before it, the run is labelled not blind."""
    from ams.study.submit import submit

    with open_registry(context, out) as registry:
        blind = submit(registry, study, findings, packet=packet, again=again, unstamped=unstamped)
    say("Took the findings on the blind packet." if blind else "Took the findings. The run is labelled not blind.")
    next_step(f"`{command(context, f'score {study}')}`.")


@app.command()
def handover(
    context: typer.Context,
    study: Study,
    to: Annotated[Path | None, typer.Option(metavar="FILE", help="By default, STUDY-handover.zip.")] = None,
) -> None:
    """Write the sealed key or outputs that you hold, to send privately to the scorer."""
    from ams.registry.registry import read_whole
    from ams.registry.vcs import keep_out
    from ams.study.handover import hand_over

    to = to or Path(f"{study}-handover.zip")
    keep_out(Path(chosen(context).location), [to], warn)
    count = hand_over(read_whole(chosen(context).location).state, study, to)
    say(f"Wrote {count} sealed archive(s) to {to}. It is not encrypted: send it privately, and never commit it.")
    next_step(f"the scorer runs `ams receive {to.name}`.")


@app.command()
def receive(context: typer.Context, files: Annotated[list[Path], typer.Argument(metavar="FILE...")]) -> None:
    """Take handed-over archives into the private home, if they match the ledger's commitments."""
    from ams.registry.registry import read_whole
    from ams.study.handover import receive

    state = read_whole(chosen(context).location).state
    say(f"Received {sum(receive(state, file) for file in files)} sealed archive(s).")
    next_step(f"`{command(context, 'score STUDY --out STATEMENT')}`.")
