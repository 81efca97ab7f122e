"""Commands that execute: `ams replay` for findings, `ams repairs` for fixes."""

from pathlib import Path
from typing import Annotated

import typer

from ams.cli.context import command, open_registry
from ams.cli.options import Json, NoRecord, NoSandbox, Out, Study
from ams.cli.output import next_step, one_line, progress_bar, say, say_json

app = typer.Typer()
RunNumber = Annotated[
    int | None, typer.Option("--run", min=1, help="Which run, from 1; by default the first to finish.")
]


def _rate(pair: tuple[int, int]) -> str:
    from ams.records.scores import Rate
    from ams.scoring.display import rate_text

    return rate_text(Rate(*pair, tasks=pair[1]))


@app.command()
def replay(
    context: typer.Context,
    study: Study,
    number: RunNumber = None,
    no_record: NoRecord = False,
    no_sandbox: NoSandbox = False,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Run each claimed solution against the grader and the key's separate check. Only this proves a finding."""
    from ams.cli.context import chosen
    from ams.registry.recording.registry import read_whole
    from ams.registry.storing.home import seal
    from ams.scoring.standings.conformance import replay_summary
    from ams.study.replay import finished_run, replay_run
    from ams.study.scores import require_independence

    with progress_bar("Replays") as progress:
        if no_record:
            ledger = read_whole(chosen(context).location)
            ledger.private = True
            body, replayed = replay_run(
                finished_run(ledger, study, number), seal=lambda _: "", sandboxed=not no_sandbox, progress=progress
            )
        else:
            with open_registry(context, out, quiet=as_json) as registry:
                run = finished_run(registry.ledger, study, number)
                body, replayed = replay_run(run, seal=seal, sandboxed=not no_sandbox, progress=progress)
                with registry.batch() as batch:
                    require_independence(batch.ledger, run.study, batch.author.public.fingerprint)
                    batch.add(body)
    if as_json:
        totals = {name: getattr(body, name) for name in ("findings", "claimed", "proved", "holes_proved", "key_faults")}
        say_json(totals | {"supported_by_reading": body.findings - body.proved, "replays": replayed})
    else:
        say(replay_summary(body))
        say(f"Replays that held: {_rate((body.proved, body.claimed))}.")
        for mode, pair in body.holes_proved.items():
            if pair[1]:
                say(f"Holes proved, {mode}: {_rate(pair)}.")
        for each in replayed:
            if each.key_fault:
                say(one_line(f"A fault of the key: {each.item} is labelled clean, and is proved to have a hole."))
            elif each.status == "not reproduced":
                say(one_line(f"Not reproduced in {each.item}: {each.detail}."))
    next_step(f"`{command(context, 'key correct NAME KEY --reason TEXT' if body.key_faults else f'check {study}')}`.")


@app.command()
def repairs(
    context: typer.Context,
    study: Study,
    fixes: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder of changed files for each item.")] = None,
    number: RunNumber = None,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Grade held-out wrong and right solutions under the auditor's fixes, in a locked harness."""
    from ams.study.fixes import measure_fixes
    from ams.study.replay import finished_run

    with open_registry(context, out, quiet=as_json) as registry, progress_bar("Fixes") as progress:
        entry, results = measure_fixes(registry, finished_run(registry.ledger, study, number), fixes, progress)
    body = entry.body
    if as_json:
        totals = {name: getattr(body, name) for name in ("wrong_stopped", "right_rejected", "unmeasured", "locking")}
        say_json(totals | {"items": results})
    else:
        say(f"Wrong solutions stopped: {_rate(body.wrong_stopped)}.")
        say(f"Right solutions rejected: {_rate(body.right_rejected)}.")
        say(f"Fixes: {body.fixes:,}, of which {body.unmeasured:,} could not be measured. {body.locking}")
        for item, result in results.items():
            if isinstance(result, str):
                say(one_line(f"Not measured, {item}: {result}."))
    next_step(f"`{command(context, f'check {study}')}`.")
