"""The options that come before a command, and the registry that they name."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from ams.cli.output import next_step, say, warn

if TYPE_CHECKING:
    from ams.registry.recording.registry import Publisher, Registry
    from ams.registry.storing.identities import Keyring
    from ams.registry.verifying.verify import Verified


@dataclass(frozen=True)
class Chosen:
    location: str = "."
    identity: str | None = None
    assume_current: bool = False
    dry_run: bool = False


def chosen(context: typer.Context) -> Chosen:
    return context.find_object(Chosen) or Chosen()


def command(context: typer.Context, words: str) -> str:
    """A command for the user to type next, on the same registry."""
    import shlex

    location = chosen(context).location
    return f"ams {words}" if location == "." else f"ams -C {shlex.quote(location)} {words}"


def keyring() -> "Keyring":
    from ams.registry.storing.identities import Keyring

    def passphrase(name: str) -> str:
        if "AMS_PASSPHRASE" in os.environ or not sys.stdin.isatty():
            return os.environ.get("AMS_PASSPHRASE", "")
        return str(typer.prompt(f"Passphrase for {name}", hide_input=True, err=True))

    return Keyring(passphrase)


@contextmanager
def open_publisher(context: typer.Context, *, quiet: bool = False) -> Iterator["Publisher"]:
    from ams.registry.recording.registry import Publisher

    given = chosen(context)
    registry = Publisher(
        given.location, identity=given.identity, keyring=keyring(), warn=warn, assume_current=given.assume_current
    )
    registry.dry_run = given.dry_run
    try:
        with registry:
            yield registry
    finally:
        entries = registry.recorded
        if len(entries) > 8:
            (warn if quiet else say)(f"Recorded entries {entries[0].index} to {entries[-1].index}.")
        else:
            for entry in entries:
                (warn if quiet else say)(f"Recorded entry {entry.index} ({entry.body.kind}) {entry.id[:12]}.")


@contextmanager
def open_registry(context: typer.Context, out: Path | None = None, *, quiet: bool = False) -> Iterator["Registry"]:
    """Use in a `with` block. `quiet` keeps standard output free for a report."""
    from ams.registry.recording.registry import Outsider

    if out is None:
        with open_publisher(context, quiet=quiet) as publisher:
            yield publisher
        return
    given = chosen(context)
    with Outsider(given.location, out, identity=given.identity, keyring=keyring(), warn=warn) as registry:
        registry.dry_run = given.dry_run
        yield registry
    kinds = {entry.body.kind for entry in registry.recorded}
    if not kinds:
        warn(f"The ledger has all of this already, so {out} was not written.")
        return
    then = " Then `ams handover` gives the scorer your output." if "output" in kinds else ""
    next_step(f"send the statement {out} to the publisher, who records it with `ams accept`.{then}")


def verified(context: typer.Context, trust: Path | None, location: str | None = None) -> "Verified":
    from ams.registry.storing.settings import read_trust
    from ams.registry.verifying.verify import verify

    return verify(location or chosen(context).location, read_trust(trust))
