"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Study = Annotated[str, typer.Argument(metavar="STUDY", help="The study's name.")]
Out = Annotated[
    Path | None,
    typer.Option("--out", metavar="STATEMENT", help="Record nothing; write a signed statement for the publisher."),
]
Trust = Annotated[
    Path | None,
    typer.Option("--trust", metavar="FILE", envvar="AMS_TRUST", help="Whom you believe, beside the pinned parties."),
]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why. It is published.")]
Unstamped = Annotated[bool, typer.Option("--unstamped", help="Go on although the plan has no stamp.")]
Again = Annotated[bool, typer.Option("--again", help="Make another run, to be shown beside the first.")]
NoSandbox = Annotated[bool, typer.Option("--no-sandbox", help="Run the key's code unconfined; only if you trust it.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be made public, and stop.")]
NoRecord = Annotated[bool, typer.Option("--no-record", help="Only report, as any reader of a clone or a URL can.")]
