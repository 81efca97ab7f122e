"""Take a scorer from an installed package without importing the rest, which can need gigabytes of other packages.

A top-level statement of a module runs, unchanged, when a name that it binds is first used. Decorators that tie a
function to its framework are left out.
"""

import __future__

import ast
import builtins
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any

KEPT = ("staticmethod", "classmethod", "property", "dataclass")
LOADING = RLock()


def locate(name: str) -> Path:
    package, *parts = name.split(".")
    if not (spec := find_spec(package)) or not spec.submodule_search_locations:
        raise ModuleNotFoundError(f"{package} is not installed")
    return Path(spec.submodule_search_locations[0], *parts)


def bound(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        yield node.name
        return
    if isinstance(node, ast.alias):
        yield node.asname or node.name.split(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif isinstance(node, ast.Attribute) and node.attr in ("append", "extend", "update"):
        yield ast.unparse(node.value)
    for child in ast.iter_child_nodes(node):
        yield from bound(child)


class Names(dict[str, Any]):
    """A module's builtins, which Python asks for each name that the module does not have yet."""

    def __init__(self, name: str) -> None:
        super().__init__(__import__=self.imported, __build_class__=builtins.__build_class__)
        self.name, place = name, locate(name)
        self.file = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
        self.package = name if place.is_dir() else name.rpartition(".")[0]
        self.module = sys.modules[f"_{name}"] = ModuleType(f"_{name}")
        vars(self.module).update(__builtins__=self, __file__=str(self.file), __getattr__=self.attribute)
        self.waiting: dict[str, list[ast.stmt]] = {}
        for node in ast.parse(self.file.read_bytes() if self.file.exists() else "").body:
            for each in set(bound(node)):
                self.waiting.setdefault(each, []).append(node)

    def __missing__(self, name: str) -> Any:
        with LOADING:
            nodes = self.waiting.pop(name, [])
            try:
                for node in nodes:
                    self.run(node, name)
            except BaseException:  # A caller's time limit must not lose the name for later calls.
                self.waiting[name] = nodes
                raise
        return vars(self.module if name in vars(self.module) else builtins)[name]

    def run(self, node: ast.stmt, name: str) -> None:
        if isinstance(node, ast.ImportFrom):
            aliases = [alias for alias in node.names if name in bound(alias)]
            node = ast.copy_location(ast.ImportFrom(node.module, aliases, node.level), node)
        for part in ast.walk(node):
            if decorators := getattr(part, "decorator_list", None):
                decorators[:] = [each for each in decorators if ast.unparse(each).startswith(KEPT)]
        code = compile(ast.Module([node], []), self.file, "exec", __future__.annotations.compiler_flag)
        exec(code, vars(self.module))

    def attribute(self, name: str) -> Any:
        inside = self.file.with_name(name)
        if self.name == self.package and (inside.is_dir() or inside.with_suffix(".py").exists()):
            return load(f"{self.name}.{name}")
        with LOADING:
            if name in self.waiting or name in vars(self.module):
                return self[name]
        for star in self.waiting.get("*", []):
            assert isinstance(star, ast.ImportFrom)
            with suppress(AttributeError):
                return getattr(self.imported(star.module or "", fromlist="*", level=star.level), name)
        raise AttributeError(f"{self.name} has no {name}")

    def imported(self, name: str, scope: Any = None, local: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        name = resolve_name("." * level + name, self.package)
        if (package := name.split(".")[0]) != self.name.split(".")[0]:
            return __import__(name, fromlist=fromlist or ())
        return load(name if fromlist else package)


@cache
def load(name: str) -> Any:
    return Names(name).module
