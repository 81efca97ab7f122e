"""`ams key`: check, freeze, correct, reveal and import answer keys."""

from pathlib import Path
from typing import Annotated

import typer

from ams.cli.context import command, open_registry
from ams.cli.measuring.key_import import import_key
from ams.cli.options import DryRun, Json, NoSandbox, Out, Reason
from ams.cli.output import next_step, progress_bar, say, say_json, warn
from ams.cli.sections import Summarised

app, key = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(key, name="key", cls=Summarised, help="Check, freeze, correct, reveal or import an answer key.")

Folder = Annotated[Path, typer.Argument(metavar="KEY", help="The key's folder, or its table.")]
Name = Annotated[str, typer.Argument(metavar="NAME", help="The name that the key was frozen under.")]
NoProofs = Annotated[bool, typer.Option("--no-proofs", help="Do not execute the key's proofs.")]


@key.command()
def check(folder: Folder, no_proofs: NoProofs = False, no_sandbox: NoSandbox = False, as_json: Json = False) -> None:
    """Count a key's items, execute its proofs, and look for leaks of its labels."""
    from ams.cli.measuring.key_view import key_json, show_key
    from ams.study.freezing.key_check import check_key
    from ams.study.freezing.key_folder import read_key_folder

    with progress_bar("Proofs") as progress:
        report = check_key(read_key_folder(folder), execute=not no_proofs, sandboxed=not no_sandbox, progress=progress)
    if as_json:
        say_json(key_json(report))
    else:
        show_key(report)
    next_step("`ams key freeze`. A key that falls short can be frozen too, and its studies will say so.")


@key.command()
def freeze(
    context: typer.Context,
    folder: Folder,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="By default, the folder's name.")] = None,
    public: Annotated[str, typer.Option(metavar="WHERE", help="Where its items are public already, if they are.")] = "",
    no_proofs: NoProofs = False,
    no_sandbox: NoSandbox = False,
    out: Out = None,
) -> None:
    """Commit to a key. Only its salted hash and its counts become public."""
    from ams.cli.measuring.key_view import shortfalls
    from ams.records.kinds import Freeze
    from ams.registry.storing.home import home
    from ams.registry.verifying.exposure import published_as
    from ams.study.freezing.keys import freeze

    name = name or folder.resolve().stem.lower()
    with open_registry(context, out) as registry, progress_bar("Proofs") as progress:
        entry, report = freeze(
            registry, folder, name, public=public, execute=not no_proofs, sandboxed=not no_sandbox, progress=progress
        )
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in report.counts.kinds.items() if count)
    say(f"Froze {name}: {kinds}. Commitment {entry.body.sealed}.")
    say(f"The only copy that matches it is in {home()}; back that up.")
    if where := published_as([entry]):
        warn(f"It is declared public, as {where}, so no run on it will be called blind.")
    for other, count in entry.body.shares.items():
        earlier = registry.state.get(other, Freeze).body.name
        warn(f"{count:,} of its items are also in the key {earlier}. Results will say so.")
    for line in shortfalls(report):
        warn(line)
    next_step(f'write a protocol with key = "{name}", then `{command(context, "register PROTOCOL")}`.')


@key.command()
def correct(
    context: typer.Context,
    name: Name,
    folder: Folder,
    reason: Reason,
    no_proofs: NoProofs = False,
    no_sandbox: NoSandbox = False,
    out: Out = None,
) -> None:
    """Publish an erratum to a key's labels, execute them, and score every run on the key again."""
    from ams.cli.measuring.key_view import shortfalls
    from ams.records.kinds import Correction
    from ams.records.state import of_kind
    from ams.study.freezing.keys import correct_key

    with open_registry(context, out) as registry, progress_bar("Proofs") as progress:
        _, report = correct_key(
            registry, name, folder, reason, execute=not no_proofs, sandboxed=not no_sandbox, progress=progress
        )
    for line in shortfalls(report):
        warn(line)
    for entry in of_kind(registry.recorded, Correction):
        say(f"{entry.body.subject}.\n  was: {entry.body.old}\n  now: {entry.body.new}")
    next_step(f"`{command(context, 'site build')}` shows both values.")


@key.command()
def reveal(
    context: typer.Context,
    name: Name,
    dry_run: DryRun = False,
    anyway: Annotated[bool, typer.Option("--anyway", help="Reveal although a run is not finished.")] = False,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Publish a key, and the raw output of every run on it. This cannot be undone."""
    from ams.cli.measuring.key_view import disclose
    from ams.study.reveal import key_disclosures

    with open_registry(context, out, quiet=as_json) as registry:
        disclose(registry, key_disclosures(registry, name, unfinished_too=anyway), dry_run=dry_run, as_json=as_json)
    next_step("leave out --dry-run." if dry_run else f"`{command(context, 'verify')}` now recomputes every number.")


key.command("import")(import_key)
