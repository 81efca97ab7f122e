"""The public's statements, and what the publisher does about them: comment, cosign, withdraw, remove, match."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ams.cli.options import Out, Reason
from ams.cli.output import next_step, say, warn

if TYPE_CHECKING:
    from ams.registry.recording.registry import Registry

app = typer.Typer()
Organisation = Annotated[
    str, typer.Option("--organisation", "--organization", metavar="TEXT", help="Whom you sign for. It is only a claim.")
]


def _done(context: typer.Context, registry: "Registry", out: Path | None) -> None:
    from ams.cli.context import command

    if out:
        say(f"Signed as {registry.recorded[0].fingerprint}")
    else:
        next_step(f"`{command(context, 'site build')}` to show it.")


@app.command()
def comment(
    context: typer.Context,
    on: Annotated[
        str,
        typer.Option(
            metavar="TOPIC",
            help="standard, requirement-1 to requirement-10, a study or an entry. On a comment's entry, it is a reply.",
        ),
    ],
    name: Annotated[str, typer.Option(help="The name to show. It is only a claim.")],
    text_file: Annotated[Path | None, typer.Option(metavar="FILE", help="The comment, as plain text.")] = None,
    text: Annotated[str | None, typer.Option(help="The comment itself, in place of a file.")] = None,
    organisation: Organisation = "",
    out: Out = None,
) -> None:
    """Sign a comment on the standard, a requirement, a plan or a result, or a reply to a comment."""
    from ams.cli.context import open_registry
    from ams.errors import BadInputError
    from ams.registry.recording.comments import read_prose, sign_comment, topic

    if (text is None) == (text_file is None):
        raise BadInputError("the comment", "it needs its words, once", "Give either --text-file or --text.")
    words = read_prose(text_file) if text_file else text or ""
    with open_registry(context, out) as registry:
        sign_comment(registry, topic(registry, on), name, words, organisation)
    _done(context, registry, out)


@app.command()
def cosign(
    context: typer.Context,
    entry: Annotated[str, typer.Argument(help="A study, `standard`, `restatement`, or the entry of a comment.")],
    name: Annotated[str, typer.Option(help="The name to show, for good. It is only a claim.")] = "",
    organisation: Organisation = "",
    out: Out = None,
) -> None:
    """Approve a study's plan as one of its authors, or co-sign the standard or a comment."""
    from ams.cli.context import open_registry
    from ams.registry.recording.comments import sign_cosignature

    with open_registry(context, out) as registry:
        sign_cosignature(registry, entry, name, organisation)
    _done(context, registry, out)


@app.command()
def withdraw(
    context: typer.Context,
    entry: Annotated[str, typer.Argument(help="Your comment, your co-signature, or what you co-signed.")],
    out: Out = None,
) -> None:
    """Take back your own comment or co-signature. It stays in the ledger, marked as withdrawn."""
    from ams.cli.context import open_registry
    from ams.registry.recording.comments import sign_withdrawal

    with open_registry(context, out) as registry:
        sign_withdrawal(registry, entry)
    _done(context, registry, out)


@app.command()
def remove(
    context: typer.Context,
    entry: Annotated[str, typer.Argument(help="The comment's entry.")],
    reason: Reason,
) -> None:
    """Remove a comment's abusive or unlawful words and name. The ledger still verifies."""
    from ams.cli.context import open_registry
    from ams.records.kinds import Remove
    from ams.registry.recording.comments import find

    with open_registry(context) as registry:
        registry.record(Remove(find(registry, entry).id, reason))
    warn("The words are gone from the ledger. Git's history, earlier clones and the statement file still hold them.")
    _done(context, registry, None)


@app.command()
def match(
    context: typer.Context,
    signer: Annotated[str, typer.Argument(help="An entry that the identity signed, or the public identity itself.")],
    url: Annotated[str, typer.Argument(help="An https list of OpenSSH keys, such as https://github.com/USER.keys.")],
) -> None:
    """Record that a signer's identity is among those published at an address, if it is."""
    from ams.cli.context import open_registry
    from ams.registry.recording.comments import record_match

    with open_registry(context) as registry:
        record_match(registry, signer, url)
    _done(context, registry, None)
