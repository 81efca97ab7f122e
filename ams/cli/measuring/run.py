"""Commands that get an auditor's findings: by running it, or by handing it a packet."""

import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ams.cli.context import chosen, command, open_registry
from ams.cli.options import Again, Out, Study, Unstamped
from ams.cli.output import next_step, progress_bar, say, warn
from ams.errors import BadInputError, CheckFailedError

if TYPE_CHECKING:
    from ams.records.attempts import RunLog
    from ams.records.kinds import Output

app = typer.Typer()
Packet = Annotated[Path | None, typer.Option(metavar="FILE", help="The key holder's packet, if you lack the key.")]


def _budget(metavar: str, words: str) -> Any:
    return typer.Option(metavar=metavar, min=0, help=f"Pause {words}.")


@app.command()
def run(
    context: typer.Context,
    study: Annotated[str, typer.Argument(metavar="STUDY", help="The study's name; with --trial, a protocol file.")],
    trial: Annotated[
        Path | None, typer.Option(metavar="ITEMS", help="Try the protocol on these practice items; record nothing.")
    ] = None,
    jobs: Annotated[int | None, typer.Option("--jobs", "-j", min=1, max=1024, help="Items at once.")] = None,
    max_cost: Annotated[float | None, _budget("USD", "once the run has cost this much")] = None,
    max_tokens: Annotated[int | None, _budget("N", "once the run has used this many tokens")] = None,
    max_minutes: Annotated[float | None, _budget("N", "after this many minutes from now")] = None,
    keep_failures: Annotated[
        bool, typer.Option("--keep-failures", help="Count repeated failures against the auditor, and do not pause.")
    ] = False,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    packet: Packet = None,
    files: Annotated[Path | None, typer.Option(metavar="DIR", help="Where the auditor's files are.")] = None,
    again: Again = False,
    unstamped: Unstamped = False,
    out: Out = None,
) -> None:
    """Run the auditor blind on its sample. After a pause or an interruption, run it again to resume."""
    from ams.records.kinds import Output
    from ams.study.running.retries import Budget, RunPausedError
    from ams.study.running.run import RunOptions, run_study

    budget, paused = Budget(max_cost, max_tokens, max_minutes), None
    options = RunOptions(jobs, again, unstamped, scheduler, packet, files, budget, keep_failures)
    if trial:
        if out or options != RunOptions(jobs):
            raise BadInputError("--trial", "it takes no other option than --jobs", "Leave the others out.")
        _try(context, Path(study), trial, jobs)
        return
    with open_registry(context, out) as registry, progress_bar(study) as progress:
        if study not in registry.state.studies and Path(study).is_file():
            remedy = "Register it and give its study's name, or try it with --trial ITEMS."
            raise BadInputError(study, "it is a file, not a study", remedy)
        try:
            log = run_study(registry, study, options, progress)
            output = registry.state.study(study).all(Output)[-1].body
        except RunPausedError as pause:
            paused = pause  # Raised below, so that a statement of the pause is written first.
        except KeyboardInterrupt:
            warn("Interrupted. The same command resumes the run, and repeats no finished item.")
            raise
    if paused:
        raise paused
    _show_run(output, log)
    next_step(f"`{command(context, f'score {study}')}`.")


def _show_run(output: "Output", log: "RunLog") -> None:
    from ams.formats.archive import Archive
    from ams.registry.storing.home import folder
    from ams.registry.verifying.effort import totals_in_words
    from ams.study.running.attempt import last_words

    statuses = Counter(attempt.status for attempt in log.attempts)
    say("Attempts: " + ", ".join(f"{count:,} {status}" for status, count in statuses.most_common()) + ".")
    for label, words in totals_in_words(output.effort).items():
        say(f"{label}: {words}.")
    if log.reached:
        say(f"The decision was settled after {log.reached:,} items.")
    archive = Archive(folder("sealed") / output.sealed, output.sealed)
    if failed := next((attempt for attempt in log.attempts if attempt.status != "ok"), None):
        said = archive.read(failed.member("stderr")) if failed.member("stderr") in archive else b""
        warn(f"The first to fail was {failed.item}: {last_words(failed, said).rstrip('.')}.")
    elif not any(archive.size_of(attempt.member("stdout")) for attempt in log.attempts):
        warn("The auditor printed nothing. Its findings belong on standard output.")


def _try(context: typer.Context, protocol: Path, practice: Path, jobs: int | None) -> None:
    from ams.cli.measuring.trial_view import show_trial
    from ams.registry.recording.registry import read_whole
    from ams.study.running.trial import try_protocol

    location, ledger = chosen(context).location, None
    if location != "." or Path("ledger").is_dir():
        ledger = read_whole(location)
        ledger.private = True
    else:
        warn("There is no registry here, so the practice items were compared with no frozen key.")
    with progress_bar("Trial") as progress:
        trial = try_protocol(ledger, protocol, practice, jobs=jobs, warn=warn, progress=progress)
    if not show_trial(trial):
        raise CheckFailedError(protocol, "the auditor did not answer on every item", "Mend that, and try it again.")
    next_step(f"nothing was recorded. `{command(context, f'register {shlex.quote(str(protocol))}')}`.")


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
    from ams.study.running.packet import pack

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
    from ams.study.running.submit import submit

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
    from ams.registry.recording.registry import read_whole
    from ams.registry.storing.ignoring import keep_out
    from ams.study.handover import hand_over

    to = to or Path(f"{study}-handover.zip")
    keep_out(Path(chosen(context).location), [to], warn)
    count = hand_over(read_whole(chosen(context).location).state, study, to)
    say(f"Wrote {count} sealed archive(s) to {to}. It is not encrypted: send it privately, and never commit it.")
    next_step(f"the scorer runs `ams receive {to.name}`.")


@app.command()
def receive(context: typer.Context, files: Annotated[list[Path], typer.Argument(metavar="FILE...")]) -> None:
    """Take handed-over archives into the private home, if they match the ledger's commitments."""
    from ams.registry.recording.registry import read_whole
    from ams.study.handover import receive

    state = read_whole(chosen(context).location).state
    say(f"Received {sum(receive(state, file) for file in files)} sealed archive(s).")
    next_step(f"`{command(context, 'score STUDY --out STATEMENT')}`.")
