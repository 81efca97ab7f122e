"""The manual's reference for commands and settings, from the code. `make reference` writes it."""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import typer
from msgspec import inspect as types

from ams.cli.main import build_app
from ams.cli.sections import SECTIONS
from ams.execution import task
from ams.records.predictions import Predictions
from ams.records.protocol import Protocol
from ams.registry.storing.settings import Settings

MARKER = "<!-- `make reference` writes the rest of this page from the code. -->\n"
_FILES = {"A protocol": Protocol, "Predictions": Predictions, "ams.toml": Settings, "task.toml": task.Settings}
_WORDS: dict[type, str] = {types.BoolType: "true or false", types.StrType: "text", types.DateType: "a date"}


def commands() -> Iterator[str]:
    root: Any = typer.main.get_command(build_app([]))
    yield "\n## Before any command\n"
    yield from _parameters(root)
    for title, modules in SECTIONS.items():
        yield f"\n## {title}"
        for name in (name for names in modules.values() for name in names):
            yield from _command(name, root.commands[name])


def _command(name: str, command: Any) -> Iterator[str]:
    inner = getattr(command, "commands", {})
    if not inner or command.invoke_without_command:
        yield f"\n### `ams {name}`\n\n{inspect.cleandoc(command.help)}\n"
        yield from _parameters(command)
    for word, each in inner.items():
        yield from _command(f"{name} {word}", each)


def _parameters(command: Any) -> Iterator[str]:
    context = typer.Context(command)
    for usage, meaning in filter(None, (each.get_help_record(context) for each in command.params)):
        if "completion" not in usage:  # Their help depends on the shell at hand.
            said = " ".join(meaning.split()).replace("[", "(").replace("]", ")")
            yield f"- `{usage}` {said}".strip()


def settings() -> Iterator[str]:
    for title, shape in _FILES.items():
        yield f"\n## {title}\n\n| Setting | Takes | Default |\n|---|---|---|"
        yield from _fields(types.type_info(shape), "")


def _fields(table: Any, prefix: str) -> Iterator[str]:
    for field in table.fields:
        name, kinds = prefix + field.encode_name, getattr(field.type, "types", [field.type])
        inner = getattr(kinds[0], "item_type", kinds[0])
        if isinstance(inner, types.StructType):
            yield from _fields(inner, f"{name}{'[]' * (inner is not kinds[0])}.")
        else:
            default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
            shown = "required" if field.required else f"`{json.dumps(default)}`" if default or default == 0 else "none"
            yield f"| `{name}` | {_takes(field.type)} | {shown} |"


def _takes(kind: Any) -> str:
    match kind:
        case types.UnionType():
            return "; or ".join(_takes(each) for each in kind.types if not isinstance(each, types.NoneType))
        case types.LiteralType():
            return ", ".join(f"`{json.dumps(value)}`" for value in kind.values)
        case types.IntType() | types.FloatType():
            bounds = {"above": kind.gt, "at least": kind.ge, "at most": kind.le}
            limits = [f"{word} {bound:,g}" for word, bound in bounds.items() if bound is not None and bound < 1e6]
            return ", ".join(["a whole number" if isinstance(kind, types.IntType) else "a number", *limits])
        case types.CollectionType():
            return f"a list, each {_takes(kind.item_type)}"
        case types.DictType():
            return f"a table, each value {_takes(kind.value_type)}"
        case types.StructType():
            return "a table of " + ", ".join(f"`{field.encode_name}`" for field in kind.fields)
    return _WORDS.get(type(kind), "a number")


def pages(docs: Path) -> dict[Path, str]:
    """Each page, with its own opening kept."""
    made = {docs / "commands.md": commands(), docs / "settings.md": settings()}
    return {
        page: page.read_text("utf-8").partition(MARKER)[0] + MARKER + "\n".join(lines) + "\n"
        for page, lines in made.items()
    }


if __name__ == "__main__":
    for path, text in pages(Path("docs")).items():
        path.write_text(text, "utf-8")
