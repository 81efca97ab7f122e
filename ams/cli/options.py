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
