"""Both ends of the line between a grader and a solution that lives in another sandbox. Standard library only.

This file's text travels inside the stub that the grader gets. A message is one line of JSON: ["ask", operation,
arguments], ["give", value], ["raise", type, text] or ["exit", code]. Plain data crosses by value; anything else stays
where it is, and the other end gets a handle that equals nothing but itself.
"""

import builtins
import json
import operator
import socket
import sys
import types
from collections.abc import Callable
from importlib import import_module
from typing import Any

MAX_MESSAGE_BYTES = 64 << 20

# Each type that crosses by value: (module, name) -> how to take it apart, and how to build it again.
_PLAIN: dict[tuple[str, str], tuple[Callable[[Any], Any], Callable[[Any, Any], Any]]] = {
    ("builtins", "bytes"): (bytes.hex, lambda kind, text: kind.fromhex(text)),
    ("builtins", "bytearray"): (bytearray.hex, lambda kind, text: kind.fromhex(text)),
    ("builtins", "int"): (hex, lambda kind, text: kind(text, 16)),
    ("builtins", "range"): (lambda span: [span.start, span.stop, span.step], lambda kind, ends: kind(*ends)),
    ("collections", "Counter"): (dict, operator.call),
    ("builtins", "dict"): (lambda table: list(table.items()), operator.call),
    ("builtins", "complex"): (str, operator.call),
    ("collections", "deque"): (list, operator.call),
    ("decimal", "Decimal"): (str, operator.call),
    ("fractions", "Fraction"): (str, operator.call),
    ("datetime", "timedelta"): (lambda t: [t.days, t.seconds, t.microseconds], lambda kind, parts: kind(*parts)),
    **{("datetime", name): (str, lambda kind, text: kind.fromisoformat(text)) for name in ("datetime", "date", "time")},
    ("numpy", "ndarray"): (lambda array: array.tolist(), lambda _, rows: import_module("numpy").array(rows)),
    ("numpy", "generic"): (lambda number: number.item(), lambda _, number: number),
    **{("builtins", name): (list, operator.call) for name in ("tuple", "set", "frozenset")},
}
FORWARDED: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in ("getitem", "setitem", "delitem")},
    **{action.__name__: action for action in (getattr, setattr, iter, next, len, bool, str, repr)},
}


class Handle:
    """An object at the other end. Comparison and arithmetic are not forwarded, so it cannot claim to be an answer."""

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        line, _ = vars(self)["origin"]
        given = [*arguments, *named.values()]
        value, after = line.ask("call", self, arguments, named)
        for mine, theirs in zip(given, after, strict=True):
            if type(mine) in (list, bytearray) and type(theirs) is type(mine) and mine != theirs:
                mine[:] = theirs
            elif type(mine) in (dict, set) and type(theirs) is type(mine) and mine != theirs:
                mine.clear()
                mine.update(theirs)
        return value


def _forward(operation: str) -> Callable[..., Any]:
    def method(self: Handle, *arguments: Any) -> Any:
        if operation == "getattr" and arguments[0].startswith("_"):
            raise AttributeError(arguments[0])
        return vars(self)["origin"][0].ask(operation, self, *arguments)

    return method


for _operation in FORWARDED:
    setattr(Handle, f"__{_operation}__", _forward(_operation))


def call(function: Any, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
    value = function(*arguments, **named)
    return value, [
        given if type(given) in (list, bytearray, dict, set) else 0 for given in (*arguments, *named.values())
    ]


class Line:
    def __init__(self, connection: socket.socket, offered: dict[str, Callable[..., Any]]) -> None:
        self.file, self.offered = connection.makefile("rwb"), offered
        self.mine: dict[int, Any] = {}
        self.theirs: dict[int, Any] = {}
        self.exit_code = 1

    def pack(self, value: Any) -> Any:
        if value is None or type(value) is bool or isinstance(value, str | float):
            return value
        if type(value) is int and value.bit_length() < 64:
            return value
        if isinstance(value, list):
            return [self.pack(member) for member in value]
        if isinstance(value, Handle):
            return {"yours": vars(value)["origin"][1]}
        for (module, name), (take_apart, _) in _PLAIN.items():
            if isinstance(value, getattr(sys.modules.get(module), name, ())):
                return {"plain": [module, name, self.pack(take_apart(value))]}
        self.mine[id(value)] = value
        if isinstance(value, type) and issubclass(value, BaseException):
            base = next(kind.__name__ for kind in value.__mro__ if kind.__module__ == "builtins")
            return {"error": [id(value), value.__name__, base]}
        return {"function" if isinstance(value, types.FunctionType) else "object": [id(value)]}

    def unpack(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.unpack(member) for member in value]
        if not isinstance(value, dict):
            return value
        ((tag, body),) = value.items()
        if tag == "yours":
            return self.mine[body]
        if tag == "plain":
            module, name, parts = body
            return _PLAIN[module, name][1](getattr(import_module(module), name), self.unpack(parts))
        if body[0] not in self.theirs:
            self.theirs[body[0]] = _error_type(*body[1:]) if tag == "error" else self._handle(body[0], tag)
        return self.theirs[body[0]]

    def _handle(self, number: int, tag: str) -> Any:
        handle = Handle()
        vars(handle)["origin"] = self, number
        return handle if tag == "object" else lambda *arguments, **named: handle(*arguments, **named)

    def send(self, *message: Any) -> None:
        self.file.write(json.dumps(self.pack(list(message))).encode() + b"\n")
        self.file.flush()

    def ask(self, operation: str, *arguments: Any) -> Any:
        self.send("ask", operation, list(arguments))
        kind, *body = self.serve()
        if kind == "give":
            return body[0]
        if kind == "raise" and isinstance(body[0], type) and issubclass(body[0], Exception):
            # Let loose, StopIteration would end a grader's loop over its tests.
            stray = issubclass(body[0], StopIteration) and operation != "next"
            raise (RuntimeError if stray else body[0])(str(body[1]))
        self.exit_code = int(body[0]) if kind == "exit" else 1
        raise ConnectionError("the solution ended its process")

    def serve(self) -> list[Any]:
        """Answer the other end's questions, up to its first message that is not one."""
        while text := self.file.readline(MAX_MESSAGE_BYTES):
            message: list[Any] = self.unpack(json.loads(text))
            if message[0] != "ask":
                return message
            try:
                self.send("give", self.offered[message[1]](*message[2]))
            except Exception as error:
                self.send("raise", type(error), str(error))
        return ["closed"]


def _error_type(name: str, base: str) -> type[Exception]:
    """The nearest built-in error. Never SystemExit or a test runner's "skip", which would end the grading."""
    kind = getattr(builtins, base, None)
    known = kind if isinstance(kind, type) and issubclass(kind, Exception) else RuntimeError
    if issubclass(known, UnicodeError):
        known = UnicodeError
    return known if name == base else type(name, (known,), {})


def stand_in(caller: types.FrameType, address: str, names: list[str], imports: str, prints: bool, reads: bool) -> None:
    """The grader's end: load the solution afresh, and define `names` where the stub is being run."""
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(address)
    module = caller.f_globals.get("__name__", "solution")
    # A stub with tests pasted around it must neither print nor exit for the solution.
    alone = module == "__main__" and all((number or 0) <= 1 for _, _, number in caller.f_code.co_lines())
    program = alone and caller.f_back is None

    def write(text: str) -> None:
        if program or (prints and (alone or hasattr(sys.stdout, "getvalue"))):
            sys.stdout.write(text)

    line = Line(connection, {"call": call, "iter": iter, "next": next, "write": write})
    given = sys.stdin.read() if alone and reads else ""
    try:
        defined, exit_code = line.ask("load", module, sys.argv[1:] if alone else [], given, [] if program else names)
    except ConnectionError:
        if not program:
            raise
        defined, exit_code = {}, line.exit_code
    if program:
        sys.exit(int(exit_code))
    if exit_code:
        raise RuntimeError("the solution exited with an error")
    exec(imports, caller.f_globals, caller.f_locals)
    caller.f_locals.update({name: defined[name] for name in names if name in defined})
