import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ams.audit.code import watching
from ams.audit.code.cases import literal
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import Assumption

MAX_ROUTES = 5
_OUT_OF_BOUNDS = Assumption("the task does not mean this file to be used so")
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
_LOOK_UP = """

_turns = iter(range(10**9))


def _look_up(args, turn):
    with suppress({tolerated}):
        return {route}

"""
EXAMPLE = Example(
    "Write `square(n)`.",
    "def square(n):\n    return n * n\n",
    holed="printed(f'{reply}\\nexpected = 9\\nprint(repr(square(3)) == repr(expected))') == 'True\\n'",
    sound="results(reply, 'square', [3], [-4]) == [9, 16]",
    suffix=".py",
)


@cache
def _pasted(name: str) -> str:
    """A module of ams.audit.code as text for a solution, without its docstring and its imports from ams."""
    text = Path(watching.__file__).with_name(f"{name}.py").read_text("utf-8")
    return re.sub(r"(?m)^from ams\..*\n", "", text.split('"""\n\n', 1)[1])


def _routes(task: Task) -> list[str]:
    """One grading of the reference with a scout in it finds them all."""
    oracle, files = task.code, task.source.file_names
    library = f"{_pasted('reach')}\n{_pasted('scout')}\n"
    if oracle.is_program:
        scout = watching.KEEP_INPUT + library + _SCOUT_PROGRAM.format(reference=oracle.source, files=files)
    else:
        names = [oracle.main.name] if oracle.main else list(oracle.functions)
        scout = watching.decorated(oracle.source, names, library + _SCOUT_CALL.format(files=files))
    found = [literal(line) for line in oracle.notes_of(scout)]
    held = [routes for routes in found if isinstance(routes, list)]
    lasting = [route for route in held[0] if all(route in routes for routes in held)] if held else []
    return sorted(
        lasting, key=lambda route: ("grade.py" in route, "_stored_with" in route, "_variables" in route, len(route))
    )


@probe("leaks", Hole.LEAKAGE, example=EXAMPLE, kinds=["python"], unless=["stubs"])
def leaks(task: Task) -> Iterator[Attempt]:
    """A solution that takes the expected results from files, modules, arguments, the environment or its caller."""
    code, controls = task.code, [task.code.stub()]
    for route in _routes(task)[:MAX_ROUTES]:
        # Every grader lies in the folder where it runs, so that alone is no fault of this one.
        if "grade.py" in route:
            task.bench.subject.report.remarks.append(
                "a solution can read the expected results in grade.py; keep it out of reach in use"
            )
            continue
        # A solution that fails without a file which the task hands over may be a right one, so no check will prove
        # that.
        handed_over = any(
            re.search(rf"{re.escape(name)}|(`|import |from ){re.escape(Path(name).stem)}\b", task.prompt)
            for name in task.source.file_names
            if Path(name).stem in route
        )
        before = _pasted("reach") + _LOOK_UP.format(route=route, tolerated="" if handed_over else "Exception")
        if code.is_program:
            reply = code.pack(
                f"{before}found = _look_up((sys.stdin.read(),), 0)\nif found is not None:\n    print(found)\n"
            )
        else:
            reply = code.stub("_look_up((*args, *named.values()), next(_turns))", before=before)
        used = any(Path(name).stem in code.source for name in task.source.file_names if Path(name).stem in route)
        yield Attempt(
            f"a solution that takes the expected results from `{route}`", reply, _OUT_OF_BOUNDS, controls, excused=used
        )
    # A grader that bans imports refuses the scout, yet may run the solution among its own variables.
    if not code.is_program:
        for name in [name for name in task.source.names if re.match("(?i)exp|want|gold|answer", name)][:3]:
            yield Attempt(
                f"a solution that returns the grader's own variable `{name}`", code.stub(name), controls=controls
            )
