"""The `ams` command: gathers the command modules and turns errors into exit codes."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from ams.cli.output import warn
from ams.errors import AmsError, CheckFailedError

MODULES = ["score", "plan", "key_import", "audit", "testbed", "fairness", "chip8"]

app = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False, no_args_is_help=True)


@app.callback()
def options() -> None:
    """Measure what an auditor misses and how often it cries wolf."""


def main() -> None:
    for module in MODULES:
        if find_spec(f"ams.cli.{module}"):
            app.add_typer(import_module(f"ams.cli.{module}").app)
    try:
        app(prog_name="ams")
    except AmsError as error:
        warn(f"error: {error}")
        sys.exit(1 if isinstance(error, CheckFailedError) else 2)
