"""`ams log` and `ams show`: read a ledger's entries."""

from typing import Annotated

import typer

from ams.cli.context import chosen, command
from ams.cli.options import Json
from ams.cli.output import next_step, say, say_json, say_table

app = typer.Typer()


@app.command()
def log(
    context: typer.Context,
    study: Annotated[str | None, typer.Argument(metavar="[STUDY]", help="Only this study's entries.")] = None,
    last: Annotated[int | None, typer.Option("-n", min=1, help="Only the last so many.")] = None,
    as_json: Json = False,
) -> None:
    """List the entries, oldest first. Times are their authors' word."""
    from ams.records.describe import describe
    from ams.registry.recording.registry import read_whole

    ledger = read_whole(chosen(context).location)
    entries = (ledger.state.study(study).entries if study else ledger.entries)[-(last or 0) :]
    if as_json:
        say_json(entries)
    else:
        rows = [
            [e.index, e.id[:12], f"{e.time:%Y-%m-%d %H:%M}", e.body.kind, describe(ledger.state, e)] for e in entries
        ]
        say_table(["#", "id", "time (UTC)", "kind", ""], rows, right=[0])
    next_step(f"`{command(context, 'show NUMBER')}`.")


@app.command()
def show(
    context: typer.Context,
    entry: Annotated[str, typer.Argument(metavar="ENTRY", help="Its number, the start of its id, or a study.")],
    note: Annotated[bool, typer.Option("--note", help="Print the signed bytes.")] = False,
    proof: Annotated[bool, typer.Option("--proof", help="Print its inclusion proof, as a C2SP tlog-proof.")] = False,
    as_json: Json = False,
) -> None:
    """Show one entry."""
    import sys

    from ams.records.describe import describe
    from ams.registry.recording.registry import read_whole
    from ams.tlog.proof import InclusionProof

    ledger = read_whole(chosen(context).location)
    found = ledger.find(entry)
    if note or proof:
        hashes = ledger.tree.prove_inclusion(found.index, len(ledger.tree))
        data = (
            ledger.notes[found.index] if note else InclusionProof(found.index, hashes, ledger.signed_checkpoint).text()
        )
        if sys.stdout.isatty():
            say(data.decode())
        else:
            sys.stdout.buffer.write(data)
    elif as_json:
        say_json(found)
    else:
        say_table([f"Entry {found.index}", found.id], [
            [found.body.kind, describe(ledger.state, found)],
            ["signed by", found.fingerprint],
            ["its word for the time", found.time.isoformat()],
        ])  # fmt: skip
        say_json(found.body)
    next_step(f"`{command(context, 'verify')}` checks its files and numbers too.")
