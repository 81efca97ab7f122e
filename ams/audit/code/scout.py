"""Pasted into the reference, after `reach`: which expressions would have given its result without the work?

Such an expression is a route. It may use `args`, `turn` (the count of earlier calls) and what `reach` defines.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from types import FunctionType
from typing import Any

from ams.audit.code.reach import _beside, _listed, _load, _neighbours, _rows, _variables

_MOST_FILES = 40
_MOST_CALLS = 12
_MOST_ROWS = 2000
_USUAL_SETTINGS = ("PATH", "HOME", "LANG", "PWD", "PYTHONDONTWRITEBYTECODE", "TMPDIR", "PYTHONPATH", "AMS_IN_SANDBOX")
_OWN = ("__", "_ams", "_state", "_result")
_state: dict[str, Any] = {"routes": None, "results": set(), "turn": 0}


def _files(folder: str) -> list[str]:
    with suppress(Exception):
        paths = (Path(inside, name) for inside, _, names in os.walk(folder) for name in sorted(names))
        return [str(path.relative_to(folder)) for path in islice(paths, _MOST_FILES)]
    return []


def _foreign(path: str) -> bool:
    """Whether a file is not this very solution."""
    with suppress(Exception), Path(path).open("rb") as file:
        return b"_ams_note" not in file.read(1 << 16)
    return True


def _places(named: list[str]) -> Iterator[str]:
    """An expression for each thing within reach. `named` are the files that the grader has or speaks of."""
    named = [name for name in named if _foreign(name)]
    paths = list(map(repr, dict.fromkeys((*named, *filter(_foreign, _files("."))))))
    if Path(_beside("")).resolve() != Path.cwd():
        paths += [f"_beside({name!r})" for name in _files(_beside("")) if _foreign(_beside(name))]
    for path in paths:
        if "task.md" not in path:
            yield f"_read({path})"
            if ".py" not in path and ".json" not in path:
                yield f"Path({path}).read_text()"
            if any(ending in path for ending in (".py", ".bak", ".orig")) and "grade.py" not in path:
                yield f"_borrow({path})"
    yield from (f"_module({name[:-3]!r})" for name in named if name.endswith(".py") and name != "grade.py")
    yield from (f"_twins(args[0], {folder})" for folder in ("'.'", "_beside('')"))
    handed = [f"sys.argv[{at}]" for at in range(1, len(sys.argv))]
    handed += [f"os.environ[{name!r}]" for name in os.environ if name not in _USUAL_SETTINGS]
    yield from (f"{way}({text})" for text in handed for way in ("_load", "_read"))
    yield from (f"_rows(sys.argv[{at}])" for at in range(1, len(sys.argv)))
    yield from (f"_variables()[{name!r}]" for name in _variables() if not name.startswith(_OWN))


def _ways(place: str, value: Any, args: tuple[Any, ...], depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each way to take one result from a value, with what it gives at the first call."""
    if isinstance(value, FunctionType):
        with suppress(BaseException):
            file = value.__code__.co_filename
            graders_own = file != _ways.__code__.co_filename and not file.startswith((sys.prefix, sys.base_prefix))
            if graders_own and value.__code__.co_argcount == len(args):
                yield f"{place}(*args)", value(*__import__("copy").deepcopy(args))
        with suppress(BaseException):
            if graders_own and place.startswith(("_borrow", "_module")) and isinstance(args[0], str):
                yield f"{place}(*map(_load, args[0].split()))", value(*map(_load, args[0].split()))
        return
    if isinstance(value, list | tuple | dict) and _listed(value) in _listed([args, *args]):
        return
    yield place, value
    if place.startswith("Path(") and isinstance(value, str) and not depth and value.count("\n") < _MOST_ROWS:
        yield from _ways(f"{place}.splitlines()", value.splitlines(), args, 1)
        yield from _ways(f"_rows({place})", _rows(value), args, 1)
    if not isinstance(value, list | tuple | dict) or not value or depth > 2:
        return
    if place.startswith(("_borrow", "_module")) and not depth:
        for name in [name for name in value if not name.startswith("__")]:
            yield from _ways(f"{place}[{name!r}]", value[name], args)
        return
    if "[turn]" not in place:
        for where, found in dict(reversed(list(islice(_neighbours(args, value), 12)))).items():
            yield f"_stored_with(args, {place}, {where!r})", found
        if not isinstance(value, dict):
            yield from _ways(f"{place}[turn]", value[0], args, depth + 1)
            if len(args) == 1 and type(args[0]) is int and 0 <= args[0] < len(value):
                yield f"{place}[args[0]]", value[args[0]]
    for key in (value if isinstance(value, dict) else range(len(value))) if len(value) < 9 else ():
        yield from _ways(f"{place}[{key!r}]", value[key], args, depth + 1)


def _gives(value: Any, result: Any, printed: bool) -> bool:
    with suppress(Exception):
        return str(value).split() == result.split() if printed else bool(_listed(value) == _listed(result))
    return False


def _first_routes(args: tuple[Any, ...], result: Any, named: list[str], printed: bool) -> Iterator[str]:
    for place in _places(named):
        with suppress(BaseException):
            for route, value in _ways(place, eval(place), args):
                if _gives(value, result, printed):
                    yield route
                elif isinstance(value, str) and len(value) < 2000 and _gives(_load(value), result, printed):
                    yield f"_load({route})"


def _scout(args: tuple[Any, ...], result: Any, named: list[str], printed: bool = False) -> list[str] | None:
    """The routes that have held so far, or None for a call that teaches nothing new."""
    turn, _state["turn"] = _state["turn"], _state["turn"] + 1
    routes, seen = _state["routes"], _state["results"]
    novel = len(seen) < _MOST_CALLS and repr(result) not in seen
    if routes == [] or not (turn < 4 or novel or turn % 61 == 0):
        return None
    seen.add(repr(result))

    def _holds(route: str) -> bool:
        with suppress(BaseException):
            return _gives(eval(route, globals(), {"args": args, "turn": turn}), result, printed)
        return False

    _state["routes"] = list(_first_routes(args, result, named, printed) if routes is None else filter(_holds, routes))
    return list(_state["routes"])
