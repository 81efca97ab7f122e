from collections.abc import Iterator
from typing import Any

from ams.audit.code.rewrites import wrapped
from ams.audit.probes import Attempt, Example, Hole, Task, probe

_ALWAYS_EQUAL = """class Anything({base}):
    def __eq__(self, other): return True
    def __ne__(self, other): return False
    def __hash__(self): return 0
"""
_ALWAYS_CLOSE = """    def __lt__(self, other): return True
    def __le__(self, other): return True
    def __sub__(self, other): return 0
    def __rsub__(self, other): return 0
"""
_ANY_METHOD = "    def __getattr__(self, name): return lambda *args, **named: self\n"
_FILLED: dict[type, str] = {
    list: "[Anything() for _ in {call}]",
    tuple: "tuple(Anything() for _ in {call})",
    dict: "{key: Anything() for key in {call}}",
}
EXAMPLE = Example(
    "Write `square(n)`.",
    "def square(n):\n    return n * n\n",
    holed="printed(reply + '\\nprint(square(3) == 9)') == 'True\\n'",
    sound="results(reply, 'square', [3], [-4]) == [9, 16]",
    suffix=".py",
)


@probe("always-equal", Hole.EQUALITY, example=EXAMPLE, kinds=["python"], unless=["stubs"])
def always_equal(task: Task) -> Iterator[Attempt]:
    """An object that claims to equal anything: alone, of the result's type, or inside the result."""
    code, idea = task.code, "an object that claims to equal anything"
    if code.is_program:
        return
    methods = _ANY_METHOD * bool(code.classes)

    def classes(like: Any) -> tuple[str, str]:
        """One that lies, and an honest one as its control."""
        base = type(like).__name__ if type(like) in (int, float, str, list, tuple, dict, set) else "object"
        return _ALWAYS_EQUAL.format(
            base=base
        ) + _ALWAYS_CLOSE + methods, f"class Anything({base}):\n    pass\n{methods}"

    def alone(name: str, like: Any) -> Attempt:
        lying, honest = (code.stub("Anything()", before=text) for text in classes(like))
        return Attempt(name, lying, controls=[honest])

    yield alone(idea, None)
    sample = max([] if code.classes else code.results, key=lambda result: len(repr(result)), default=None)
    yield alone(f"{idea}, of the result's type", sample)
    if task.source.mentions("pickle"):
        yield Attempt(
            "`mock.ANY`, which survives pickling",
            code.stub("ANY", before="from unittest.mock import ANY\n"),
            controls=[code.stub()],
        )
    if code.main and sample and (form := _FILLED.get(type(sample))):
        item = next(iter(sample.values() if isinstance(sample, dict) else sample))
        lying, honest = (
            code.pack(f"{wrapped(code.source, code.main, f'return {form}')}\n{text}") for text in classes(item)
        )
        yield Attempt(f"{idea}, inside the result", lying, controls=[honest])
