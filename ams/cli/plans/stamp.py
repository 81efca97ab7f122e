"""`ams stamp`: have the ledger stamped, or check any RFC 3161 token."""

from pathlib import Path
from typing import Annotated

import typer

from ams.cli.context import command, open_publisher
from ams.cli.options import Json
from ams.cli.output import next_step, say, say_json
from ams.cli.sections import Summarised
from ams.errors import BadInputError, UnavailableError

app, stamp = typer.Typer(), typer.Typer()
app.add_typer(stamp, name="stamp", cls=Summarised)


@stamp.callback(invoke_without_command=True)
def stamp_ledger(context: typer.Context) -> None:
    """Ask the authorities and witnesses to vouch for the ledger as it stands."""
    if context.invoked_subcommand:
        return
    from ams.registry.recording import stamping

    with open_publisher(context) as registry:
        if registry.state.opening.body.offline and not registry.settings.witnesses:
            raise BadInputError(registry.root, "it was made --offline", "Start a registry without that option.")
        if not stamping.stamp(registry):
            raise UnavailableError(registry.root, "nobody answered", "Nothing is lost; try `ams stamp` again later.")
    next_step(f"`{command(context, 'run STUDY')}`, or `git push`.")


@stamp.command()
def check(
    token: Annotated[Path, typer.Argument(metavar="TOKEN", help="A response or a bare token, in DER.")],
    digest: Annotated[str, typer.Option(metavar="HEX", help="The hash that it should be over.")],
    root: Annotated[Path, typer.Option(metavar="PEM", help="The root that you trust.")],
    cert: Annotated[Path | None, typer.Option(metavar="PEM", help="Its signer, if the token lacks that.")] = None,
    as_json: Json = False,
) -> None:
    """Check a token offline. Exits 1 if it does not hold."""
    from cryptography.x509 import Certificate

    from ams.cli.checking.verify import failing_as_json
    from ams.formats.disk import read_file
    from ams.registry.storing.ledger import blaming
    from ams.tlog.encoding import FormatError
    from ams.tlog.timestamp import MAX_TOKEN_BYTES, check_token, load_certificates

    def certificates(path: Path) -> list[Certificate]:
        try:
            return load_certificates(read_file(path, MAX_TOKEN_BYTES))
        except FormatError as error:
            raise BadInputError(path, str(error), "Name a file with BEGIN CERTIFICATE in it.") from None

    try:
        expected = bytes.fromhex(digest)
    except ValueError:
        raise BadInputError("--digest", "it is not hexadecimal", "Give what `sha256sum` prints.") from None
    roots, others, data = certificates(root), certificates(cert) if cert else [], read_file(token, MAX_TOKEN_BYTES)
    with failing_as_json(as_json), blaming(token, "Check --digest, --root and --cert."):
        stated, bound = check_token(data, expected, roots, certificates=others)
    if as_json:
        say_json({"ok": True, "time": stated.isoformat(), "no_later_than": bound.isoformat()})
    else:
        say(f"The token holds under that root. Its time is {stated.isoformat()}.")
        say(f"Allowing for its accuracy, the digest existed no later than {bound.isoformat()}.")
    next_step("`ams predates` weighs a ledger's stamps against its results.")
