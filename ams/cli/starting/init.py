"""`ams init` and `ams close`: a registry's first entry and its last."""

from pathlib import Path
from typing import Annotated

import typer

from ams.cli.context import chosen, command, keyring, open_publisher
from ams.cli.options import Reason
from ams.cli.output import next_step, say

app = typer.Typer()


@app.command()
def init(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    origin: Annotated[str, typer.Option(metavar="NAME", help="Its lasting name, such as example.org/audits.")],
    offline: Annotated[bool, typer.Option("--offline", help="Use no authority and no beacon; pages say so.")] = False,
    notice: Annotated[str, typer.Option(metavar="TEXT", help="A signed sentence to stand on every page.")] = "",
    tool: Annotated[str, typer.Option(metavar="URL", help="The pinned git URL or wheel that workflows install.")] = "",
) -> None:
    """Make a registry: a git repository with a ledger and a site."""
    import shlex

    from ams.registry.recording.create import create_registry
    from ams.site.scaffold import scaffold

    registry = create_registry(
        folder,
        origin,
        offline=offline,
        notice=notice,
        tool=tool,
        scaffold=scaffold(origin),
        identity=chosen(context).identity,
        keyring=keyring(),
    )
    say(f"Made the registry {origin} in {folder}. Its publisher is {registry.state.opening.fingerprint}.")
    if offline:
        say("It is offline: nothing in it will have independent time.")
    here = shlex.quote(str(folder))
    next_step(
        f"`ams -C {here} register PLAN` preregisters a study. "
        f"To measure an auditor, begin with `ams -C {here} key freeze KEY_FOLDER`."
    )


@app.command()
def close(
    context: typer.Context,
    reason: Reason,
    anyway: Annotated[
        bool, typer.Option("--anyway", help="Close although a result rests on something sealed.")
    ] = False,
) -> None:
    """Close the ledger for good: nothing can be added, not even a correction."""
    from ams.records.kinds import Close
    from ams.study.reveal import require_revealed

    with open_publisher(context) as registry:
        if not anyway:
            require_revealed(registry.state)
        registry.record(Close(reason))
    next_step(f"`{command(context, 'site build')}`.")
