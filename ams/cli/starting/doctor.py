"""`ams doctor`: say what state things are in, and mend what can be mended."""

from pathlib import Path
from typing import Annotated

import typer

from ams.cli.context import chosen, command, keyring
from ams.cli.options import Json
from ams.cli.output import next_step, one_line, say, say_json
from ams.errors import BadInputError

app = typer.Typer()


@app.command()
def doctor(
    context: typer.Context,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what it would mend.")] = False,
    set_aside: Annotated[
        bool, typer.Option("--set-aside", help="Give up signed entries that are neither checked out nor pushed.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Examine the registry, git, the private home, the sandbox and the clock, and mend what can be mended."""
    from ams.registry.storing.source import is_url
    from ams.study.doctor import Doctor

    given = chosen(context)
    if is_url(given.location):
        raise BadInputError(given.location, "only a folder can be examined", "Use `ams verify` for a URL.")
    found = Doctor(Path(given.location), keyring(), given.identity, given.assume_current, dry_run, set_aside).examine()
    statuses = {each.status for each in found}
    healthy = not statuses & {"problem", "to mend"}
    if as_json:
        say_json({"ok": healthy, "findings": found})
    else:
        for each in found:
            say(f"{each.area:<8} {each.status:<8} {one_line(each.text)}")
    if "to mend" in statuses:
        next_step("leave out --dry-run.")
    elif "problem" in statuses:
        next_step(f"see to each problem, then `{command(context, 'doctor')}` again.")
    elif "mended" in statuses:
        next_step("repeat the command that was refused, or `git push`.")
    raise typer.Exit(not healthy)
