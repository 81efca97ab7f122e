"""The `ams` command: loads the one command that is asked for, and turns errors into exit codes."""

import gc
import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from ams import __version__
from ams.cli.context import Chosen
from ams.cli.output import say, warn
from ams.cli.publishing import offer_dry_run
from ams.cli.sections import COMMANDS, InSections
from ams.errors import AmsError, CheckFailedError

_TAKES_A_VALUE = ("-C", "--identity")


def _show_version(asked: bool) -> None:
    if asked:
        say(f"ams {__version__}")
        raise typer.Exit


def options(
    context: typer.Context,
    location: Annotated[str, typer.Option("-C", metavar="REGISTRY", help="The registry's folder, or its URL.")] = ".",
    identity: Annotated[
        str | None,
        typer.Option(metavar="NAME", envvar="AMS_IDENTITY", help="Sign as this identity, or with this OpenSSH key."),
    ] = None,
    assume_current: Annotated[
        bool, typer.Option("--assume-current", help="Record offline, without asking the remotes for newer entries.")
    ] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Measure what an auditor misses and how often it cries wolf, in a form that a stranger can check offline.

    Start with `ams demo DIR`. Exit 0: done, or holds. 1: a check failed. 2: bad input or usage.
    """
    context.obj = Chosen(location, identity, assume_current)


def build_app(arguments: list[str]) -> typer.Typer:
    """With a known command among the arguments, only its module is loaded."""
    app = typer.Typer(cls=InSections, rich_markup_mode=None, pretty_exceptions_enable=False, no_args_is_help=True)
    app.callback()(options)
    words = [word for before, word in zip(["", *arguments], arguments, strict=False) if before not in _TAKES_A_VALUE]
    asked = next((word for word in words if word == "--help" or not word.startswith("-")), None)
    for module in [name for name, commands in COMMANDS.items() if asked in commands] or COMMANDS:
        app.add_typer(import_module(f"ams.cli.{module}").app)
    offer_dry_run(app)
    return app


def main() -> None:
    gc.set_threshold(100_000)  # Commands are short, and most of what they allocate lives to the end.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app(sys.argv[1:])(prog_name="ams")
    except AmsError as error:
        warn(f"error: {error}")
        sys.exit(1 if isinstance(error, CheckFailedError) else 2)
    except OSError as error:
        warn(f"error: {error.filename or 'the disk'}: {error.strerror or error}. Mend that, and try again.")
        sys.exit(2)
    except UnicodeError as error:
        warn(f"error: an argument or a file's name is not valid text ({error}). Retype or rename it.")
        sys.exit(2)
    finally:
        gc.freeze()
