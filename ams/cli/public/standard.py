"""`ams standard`: publish the official text, make it final, or list its versions."""

from pathlib import Path
from typing import Annotated

import typer

from ams.cli.options import Json
from ams.cli.output import next_step, say, say_json, say_table

app = typer.Typer()


@app.command()
def standard(
    context: typer.Context,
    text: Annotated[Path | None, typer.Argument(help="The official text, to publish as a draft.")] = None,
    version: Annotated[str | None, typer.Option(metavar="MAJOR.MINOR", help="The draft's version.")] = None,
    changes: Annotated[str, typer.Option(help="What changed since the last version.")] = "",
    prompted_by: Annotated[
        list[str] | None, typer.Option(metavar="ENTRY", help="A comment that caused a change. May be repeated.")
    ] = None,
    moves_numbers: Annotated[
        bool | None,
        typer.Option("--moves-numbers/--keeps-numbers", help="Whether a change could move a published number."),
    ] = None,
    final: Annotated[bool, typer.Option("--final", help="Make the latest draft final, after 60 days.")] = False,
    as_json: Json = False,
) -> None:
    """Publish your own official text of the standard as a dated version. Alone, list the versions."""
    from ams.cli.context import chosen, command, open_registry
    from ams.errors import BadInputError
    from ams.registry.recording.comments import find, read_prose
    from ams.registry.recording.registry import read_whole
    from ams.registry.recording.standard import editions, make_final, publish_draft

    drafting = text or version or changes or prompted_by or moves_numbers is not None
    if drafting and (final or not (text and version)):
        raise BadInputError("ams standard", "a draft takes TEXT and --version, and --final stands alone")
    if text and version:
        words = read_prose(text)
        with open_registry(context, quiet=as_json) as registry:
            comments = tuple(find(registry, reference).id for reference in prompted_by or ())
            publish_draft(registry, words, version, changes=changes, prompted_by=comments, moves_numbers=moves_numbers)
    elif final:
        with open_registry(context, quiet=as_json) as registry:
            make_final(registry)
    rows = [
        {
            "version": edition.version,
            "entry": edition.draft.index,
            "published": edition.draft.time,
            "final_from": edition.final_from,
            "final": edition.final.time if edition.final else None,
        }
        for edition in editions(read_whole(chosen(context).location).state)
    ]
    if as_json:
        say_json(rows)
    elif rows:
        header = ["version", "entry", "published", "may be final from", "made final"]
        say_table(header, ([str(cell or "")[:10] for cell in row.values()] for row in rows))
    else:
        say("No official text is published, so the site shows a restatement of AMS-1.")
    next_step(f"`{command(context, 'site build' if rows else 'standard TEXT --version 1.0')}`")
