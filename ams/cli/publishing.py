"""Show what is about to become public, and give recording commands their --dry-run."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import wraps
from typing import Any

import typer

from ams.cli.context import chosen
from ams.cli.options import DryRun
from ams.cli.output import next_step, one_line, say, say_table

# Commands whose first step is all that they make public. Those that list files in a way of their own are not here.
RECORDING = {
    *("abandon", "accept", "close", "comment", "correct", "cosign", "freeze", "grade", "grant"),
    *("remove", "revoke", "standard", "submit", "withdraw"),
}


def show_files(files: Iterable[tuple[str, int]]) -> None:
    say_table(["File", "bytes"], [[name, f"{size:,}"] for name, size in files], right=[1])


def offer_dry_run(app: typer.Typer) -> None:
    for group in app.registered_groups:
        if group.typer_instance:
            offer_dry_run(group.typer_instance)
    for command in app.registered_commands:
        function = command.callback
        if function and function.__name__ in RECORDING:
            parameters = inspect.signature(function).parameters
            if "context" in parameters and "dry_run" not in parameters:
                command.callback = _with_dry_run(function)


def _with_dry_run(function: Callable[..., None]) -> Callable[..., None]:
    @wraps(function)
    def command(context: typer.Context, dry_run: bool, **arguments: Any) -> None:
        from ams.registry.storing.batch import DryRunEnded

        context.obj = replace(chosen(context), dry_run=dry_run)
        try:
            function(context, **arguments)
        except DryRunEnded as ended:
            say("This would be made public, for good:")
            for entry in ended.entries:
                say(one_line(f"An entry ({entry.body.kind}): {_fields(entry.body)}"))
            if ended.files:
                show_files(ended.files)
            next_step("leave out --dry-run.")

    signature = inspect.signature(function)
    option = inspect.Parameter("dry_run", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=DryRun)
    command.__signature__ = signature.replace(parameters=[*signature.parameters.values(), option])  # type: ignore[attr-defined]
    command.__annotations__ = function.__annotations__ | {"dry_run": DryRun}
    return command


def _fields(body: object) -> str:
    import msgspec

    return msgspec.json.encode(body).decode()
