"""`ams accept`: record other people's statements."""

from pathlib import Path
from typing import Annotated

import typer

from ams.cli.context import chosen, command, open_publisher
from ams.cli.output import next_step, one_line, say

app = typer.Typer()


@app.command()
def accept(
    context: typer.Context,
    statements: Annotated[list[Path], typer.Argument(metavar="STATEMENT...")],
    check: Annotated[bool, typer.Option("--check", help="Only check them; this needs no identity.")] = False,
) -> None:
    """Check statements, and record them all or none."""
    from ams.records.kinds import Cosign
    from ams.registry.recording.accept import accept_into, try_accepting

    if check:
        entries = try_accepting(chosen(context).location, statements)
    else:
        with open_publisher(context) as registry, registry.batch() as batch:
            entries = accept_into(batch, statements)
    for entry in entries[:20]:
        claimed = (entry.body.name, entry.body.organisation) if isinstance(entry.body, Cosign) else ()
        who = ", ".join([entry.fingerprint, *(f'"{each}"' for each in claimed if each)])
        say(one_line(f"{'Acceptable' if check else 'Accepted'}: {entry.body.kind}, signed by {who}."))
    next_step("the publisher runs `ams accept`." if check else f"`{command(context, 'site build')}`, then `git push`.")
