"""`ams identity`: the signing identities in the private home, and their roles in a registry."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ams.cli.context import chosen, command, keyring, open_publisher
from ams.cli.options import Json, Reason
from ams.cli.output import next_step, say, say_json, say_table, warn
from ams.cli.sections import Summarised

app, identity = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(identity, name="identity", cls=Summarised, help="Make, show, grant, revoke or rotate signing identities.")
Name = Annotated[str, typer.Argument(metavar="NAME")]
Public = Annotated[str, typer.Argument(metavar="IDENTITY", help="The line that `ams identity show` prints.")]


@identity.command()
def new(
    name: Annotated[str, typer.Argument(metavar="[NAME]", help="It is public.")] = "default",
    ssh_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Use this OpenSSH Ed25519 key.")] = None,
) -> None:
    """Make an identity, or take one from an OpenSSH key."""
    say(keyring().add(name, ssh_key).public)
    next_step(f"sign as it with `ams --identity {name} COMMAND`.")


@identity.command()
def show(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    witness: Annotated[bool, typer.Option("--witness", help="As it cosigns checkpoints.")] = False,
    as_json: Json = False,
) -> None:
    """Print an identity's public line."""
    from ams.registry.verifying.witnessing import as_witness

    found = keyring().get(name or chosen(context).identity)
    public = (as_witness(found) if witness else found).public
    if as_json:
        say_json({"fingerprint": found.public.fingerprint, "identity": str(public)})
    else:
        say(public)
        warn(f"Its fingerprint is {found.public.fingerprint}.")
    next_step("a publisher gives it a role with `ams identity grant`.")


@identity.command("list")
def list_held(as_json: Json = False) -> None:
    """List the identities in the private home."""
    from ams.registry.storing.identities import held

    rows = [(name, public.fingerprint, str(public)) for name, public in held().items()]
    if as_json:
        say_json([dict(zip(("name", "fingerprint", "identity"), row, strict=True)) for row in rows])
    else:
        say_table(["Name", "fingerprint", "identity"], rows)
    next_step("`ams identity new NAME` makes another.")


@identity.command()
def log(context: typer.Context) -> None:
    """Print the line under which the registry signs checkpoints, for a witness's operator."""
    from ams.registry.recording.registry import read_whole
    from ams.tlog.identity import parse_vkey

    state = read_whole(chosen(context).location).state
    say(parse_vkey(state.publisher).renamed(state.origin))
    next_step("list the witness under [[witnesses]] in ams.toml.")


@identity.command()
def grant(
    context: typer.Context,
    public: Public,
    role: Annotated[Literal["key-holder", "runner", "scorer", "recovery"], typer.Option(help="What it may sign.")],
) -> None:
    """Give another identity a role. The recovery identity can replace a lost or stolen publisher's."""
    from ams.records.kinds import Grant
    from ams.registry.storing.settings import public_identity

    with open_publisher(context) as registry:
        registry.record(Grant(str(public_identity(public, "IDENTITY")), role))
    next_step("`git push`, so that its holder can sign statements against this ledger.")


@identity.command()
def revoke(context: typer.Context, public: Public, reason: Reason) -> None:
    """Refuse an identity from this position in the ledger on. What it signed before stands."""
    from ams.records.kinds import Revoke
    from ams.registry.storing.settings import public_identity

    with open_publisher(context) as registry:
        registry.record(Revoke(str(public_identity(public, "IDENTITY")), reason))
    next_step(f"`{command(context, 'stamp')}`, then `git push`.")


@identity.command()
def rotate(context: typer.Context, name: Name, reason: Reason) -> None:
    """Make NAME the publisher, and revoke the old one. Use `ams --identity RECOVERY` if the old one is lost."""
    from ams.registry.recording.rotation import rotate

    with open_publisher(context) as registry:
        rotate(registry, name, reason)
    next_step(f"`{command(context, 'stamp')}`, and give witnesses the new `ams identity log`.")
