"""Tests of a class. One case is an object's whole life: `_session('Stack', (), [('push', 1), ('pop',)])`."""

import random
import re
from collections.abc import Sequence
from typing import Any

from ams.audit.code.calls import SESSION
from ams.audit.code.cases import Case, literal
from ams.audit.wording import Wording

SESSIONS = 200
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
_IN_TURN = r"time|creas|monoton|clock|second|\bnow\b|later|earlier"
_PROMISE = r"assum|guarantee|\bnever\b|always|\bonly\b|(will|must|may) not|won't|caller|\bvalid\b|unique"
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


def varied(seeds: Sequence[Case], wording: Wording) -> list[Case]:
    """Known steps, and stated methods that take nothing, in new sequences.

    Where their order may be part of the task, steps are only left out.
    """
    chance, made = random.Random(0), {}
    tried = {step[0] for seed in seeds for step in seed.args[2]}
    untried = [(name,) for name in re.findall(r"`(?:\w*\.)?([a-z]\w*)\(\)", wording.statement) if name not in tried]
    for _ in range(0 if wording.says(_PROMISE) or not seeds else SESSIONS):
        kind, args, steps = chance.choice(seeds).args
        if wording.says(_IN_TURN):
            steps = [step for step in steps if chance.random() < 0.7]
        else:
            other = chance.choice([seed.args[2] for seed in seeds if seed.args[0] == kind])
            steps = chance.choices(steps * 2 + other + untried * 2, k=chance.randint(2, 14))
        made[repr((kind, args, steps))] = Case(SESSION, (kind, args, steps))
    return sorted(made.values(), key=lambda case: len(case.args[2]))
