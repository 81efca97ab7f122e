"""Tests of a class. One case is an object's whole life: `_session('Stack', (), [('push', 1), ('pop',)])`."""

from collections.abc import Sequence
from typing import Any

from ams.audit.code.cases import Case, literal
from ams.audit.worker.calls import SESSION

MAX_STEPS = 40
NOTE_METHODS = """
def _ams_watch_class(kind, depth=[0]):
    def watch(name, method):
        def watched(self, *args, **named):
            if not depth[0]:
                _ams_note("%r" % ((id(self), kind.__name__, name, None if named else args),))
            depth[0] += 1
            try:
                return method(self, *args, **named)
            finally:
                depth[0] -= 1
        setattr(kind, name, watched)
    for name, method in {"__init__": kind.__init__, **vars(kind)}.items():
        if name == "__init__" or (type(method) is type(watch) and (name[0] != "_" or name == "__len__")):
            watch(name, method)
    return kind
"""
_Life = tuple[str, tuple[Any, ...], list[tuple[Any, ...]]]


def from_notes(lines: Sequence[str]) -> list[str]:
    """The notes of functions as they are, and those of methods gathered by object."""
    calls = [line for line in lines if not line.startswith("(")]
    lives: list[_Life] = []
    living: dict[int, _Life] = {}
    for note in (literal(line) for line in lines if line.startswith("(")):
        match note:
            case (owner, kind, "__init__", tuple() as args):
                living[owner] = (kind, args, [])
                lives.append(living[owner])
            case (owner, _, method, tuple() as args) if owner in living:
                living[owner][2].append((method, *args))
            case _:
                return calls
    return calls + [str(Case(SESSION, (kind, args, steps[:MAX_STEPS]))) for kind, args, steps in lives if steps]
