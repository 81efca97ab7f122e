"""`ams schema`: JSON Schemas for what users write."""

from typing import Annotated, Literal

import typer

from ams.cli.output import next_step, say_json

app = typer.Typer()


@app.command()
def schema(
    name: Annotated[Literal["key", "findings", "protocol", "matching", "entry"], typer.Argument(metavar="NAME")],
) -> None:
    """Print a JSON Schema. NAME is key or findings (one row of each), protocol, matching, or entry."""
    from ams.formats.schemas import json_schema

    say_json(json_schema(name))
    next_step("save it to a file, and point your editor or validator at that.")
