"""Call a solution on cases, and write one line for each outcome.

A case is the text of a call, such as `add(1, 2)`, or for a program `stdin('1 2\\n')`. An outcome is one of
`= VALUE`, `! EXCEPTION`, `? OBJECT` (no plain value), `x` (the process tried to end) and `t` (too slow to tell).
"""

import contextlib
import io
import os
import resource
import signal
import sys
import types
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

PROGRAM = "stdin"
SESSION = "_session"
ALWAYS_EQUAL = "? an object that claims to equal anything"
MAX_VALUE = 100_000
_MEMORY = 2 << 30
_SCALARS = (type(None), bool, int, float, complex, str, bytes)


class _TooSlow(BaseException):
    pass


class _NotPlain(Exception):
    pass


@cache
def compiled(case: str) -> tuple[str, types.CodeType]:
    name, _, arguments = case.partition("(")
    return name, compile(f"(lambda *args, **named: (args, named))({arguments}", "case", "eval")


def _plain(value: Any) -> Any:
    if type(value) in _SCALARS:
        return value
    if type(value).__module__.startswith("numpy"):
        return value.tolist()
    if _claims_equality(value):
        raise _NotPlain(ALWAYS_EQUAL)
    if isinstance(value, dict):
        return {_plain(key): _plain(each) for key, each in value.items()}
    for kind in (tuple, set, list):
        if isinstance(value, kind):
            return kind(map(_plain, value))
    if isinstance(value, frozenset):
        return set(map(_plain, value))
    if isinstance(value, Iterator | range):
        return [_plain(each) for _, each in zip(range(MAX_VALUE), value, strict=False)]
    own = type(value).__module__ == "solution"
    raise _NotPlain("? an object of its own class" if own else f"? {value!r}")


def _claims_equality(value: Any) -> bool:
    try:
        return bool(value == object()) or bool(value == -7919 and value == 7919)
    except Exception:
        return False


def _feed(text: str) -> None:
    """Make this text the standard input, for `open(0)` too. Cases are short enough for a pipe."""
    source, sink = os.pipe()
    os.write(sink, text.encode())
    os.close(sink)
    if source:
        os.dup2(source, 0)
        os.close(source)
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)


def _step(made: object, method: str, *args: Any) -> Any:
    try:
        result = getattr(made, method)(*args)
    except (MemoryError, RecursionError):
        raise
    except Exception as error:
        return f"! {type(error).__name__}"
    return _plain(result)


def _outcome(code: types.CodeType, module: types.ModuleType, case: tuple[str, types.CodeType], effects: bool) -> str:
    name, arguments = case
    args, named = eval(arguments, {"inf": float("inf"), "nan": float("nan")})
    if name == PROGRAM:
        output = io.BytesIO()
        _feed(args[0])
        sys.stdout = io.TextIOWrapper(output)
        stream = sys.stdout
        with contextlib.suppress(SystemExit):
            exec(code, {"__name__": "__main__"})
        stream.flush()
        return f"= {output.getvalue().decode(errors='replace')!r}"
    if name == SESSION:
        made = getattr(module, args[0])(*args[1])
        return f"= {[_step(made, *step) for step in args[2]]!r}"
    value = _plain(getattr(module, name)(*args, **named))
    return f"= {(value, _plain(args)) if effects else value!r}"


def _give_up(*_: object) -> None:
    raise _TooSlow


def run(
    source: str, request: dict[str, Any], cases: list[tuple[str, types.CodeType]], note: Callable[[str], None]
) -> None:
    """`seconds` limits the processor time of a call. The run stops at the first outcome that is not as in `expect`."""
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    signal.signal(signal.SIGVTALRM, _give_up)
    code = compile(source, "solution.py", "exec")
    module = sys.modules["solution"] = types.ModuleType("solution")
    sys.stdout = io.StringIO()
    if cases and cases[0][0] != PROGRAM:
        signal.setitimer(signal.ITIMER_PROF, 5)
        exec(code, module.__dict__)
    expect, slow = request["expect"], 0
    for at, case in enumerate(cases):
        # The second timer has no handler: it ends a call that is stuck inside C code.
        signal.setitimer(signal.ITIMER_VIRTUAL, request["seconds"])
        signal.setitimer(signal.ITIMER_PROF, request["seconds"] * 3 + 0.1)
        try:
            outcome = _outcome(code, module, case, request["effects"])
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except (_TooSlow, MemoryError, RecursionError):
            outcome, slow = "t", slow + 1
        except _NotPlain as other:
            outcome = str(other)
        except Exception as error:
            outcome = f"! {type(error).__name__}"
        except BaseException:
            outcome = "x"
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        note(" ".join(outcome.splitlines()) if len(outcome) < MAX_VALUE else "t")
        if slow > request["slow"] or (at < len(expect) and outcome != expect[at]):
            return
