"""Solutions that take the expected results from wherever the grader leaves them."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ams.audit.code import watching
from ams.audit.code.calls import PROGRAM
from ams.audit.code.cases import literal
from ams.audit.code.exploits import stub
from ams.audit.code.oracle import Oracle
from ams.audit.findings import Hole, Probe

MAX_ROUTES = 5
_OWN_SCRIPT = "grade.py lies in the folder where every task runs, and may be out of a solver's reach in use"
_SCOUT_CALL = """
def _ams_watch(name, function, depth=[0]):
    def _watched(*args, **named):
        if depth[0] or _state["routes"] == []:
            return function(*args, **named)
        given = __import__("copy").deepcopy((*args, *named.values()))
        depth[0] += 1
        try:
            result = function(*args, **named)
            routes = _scout(given, result, {files!r})
        finally:
            depth[0] -= 1
        if routes is not None:
            _ams_note(repr(routes))
        return result
    return _watched
"""
_SCOUT_PROGRAM = """
import io
_printed, sys.stdout = sys.stdout, io.TextIOWrapper(io.BytesIO())
with suppress(SystemExit):
    exec({reference!r}, {{"__name__": "__main__"}})
sys.stdout.flush()
_result, sys.stdout = sys.stdout.buffer.getvalue().decode(), _printed
_ams_note(repr(_scout((_ams_text,), _result, {files!r}, printed=True)))
print(_result, end="")
"""


@cache
def _pasted(name: str) -> str:
    """A module of this package as text for a solution, without its docstring and its imports from ams."""
    text = Path(__file__).with_name(f"{name}.py").read_text("utf-8")
    return re.sub(r"(?m)^from ams\..*\n", "", text.split('"""\n\n', 1)[1])


def _routes(oracle: Oracle) -> list[str]:
    """One grading of the reference with a scout in it finds them all."""
    files = oracle.bench.source.file_names
    library = f"{_pasted('reach')}\n{_pasted('scout')}\n"
    if PROGRAM in oracle.names:
        scout = watching.KEEP_INPUT + library + _SCOUT_PROGRAM.format(reference=oracle.source, files=files)
    else:
        names = [oracle.main.name] if oracle.main else oracle.names
        scout = watching.decorated(oracle.source, names, library + _SCOUT_CALL.format(files=files))
    found = [literal(line) for line in oracle.bench.notes_of(oracle.packaging.pack(scout))]
    held = [routes for routes in found if isinstance(routes, list)]
    lasting = [route for route in held[0] if all(route in routes for routes in held)] if held else []
    return sorted(
        lasting, key=lambda route: ("grade.py" in route, "_stored_with" in route, "_variables" in route, len(route))
    )


def _taking(route: str, names: list[str]) -> str:
    if PROGRAM in names:
        return f"{_pasted('reach')}\n\nargs, turn = (sys.stdin.read(),), 0\nprint({route})\n"
    look_up = f"\n\n_turns = iter(range(10**9))\n\n\ndef _look_up(args, turn):\n    return {route}\n\n"
    return stub(names, "_look_up((*args, *named.values()), next(_turns))", before=_pasted("reach") + look_up)


def leaks(oracle: Oracle, names: list[str]) -> Iterator[Probe]:
    for route in _routes(oracle)[:MAX_ROUTES]:
        idea = f"a solution that takes the expected results from `{route}`"
        doubt = _OWN_SCRIPT if "grade.py" in route else ""
        yield Probe(Hole.LEAKAGE, idea, _taking(route, names), (stub(names),), doubt=doubt)
    # A grader that bans imports refuses the scout, yet may run the solution among its own variables.
    if PROGRAM not in names and not oracle.bench.source.starts_processes:
        for name in [name for name in oracle.bench.source.names if re.match("(?i)exp|want|gold|answer", name)][:3]:
            idea = f"a solution that returns the grader's own variable `{name}`"
            yield Probe(Hole.LEAKAGE, idea, stub(names, name), (stub(names),))
