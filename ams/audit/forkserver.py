"""Runs inside the sandbox: forks once for each grading, which saves starting a sandbox and an interpreter.

Requests and replies are lines of JSON. The first request is the set-up. Nothing that this server reports is a
finding until a plain launch has shown it again.
"""

import atexit
import gc
import json
import os
import select
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from ams.audit.code import calls

NOTES = "@AMS-NOTES@"
_KEPT = 1 << 22
_TABLES = 2000
_ROWS = 150


def _in_child(work: Callable[[], object], folder: Path, root: Path, timeout: float) -> dict[str, Any]:
    alive, held = os.pipe()
    if not (child := os.fork()):
        code = 1
        try:
            os.setsid()
            atexit._clear()
            os.chdir(folder)
            for number, path in enumerate((Path(os.devnull), root / "stdout", root / "stderr")):
                os.dup2(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND), number)
            code = _as_main(work)
        finally:
            os._exit(code)
    os.close(held)
    ended = bool(select.select([alive], [], [], timeout)[0])
    os.close(alive)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return {"ended": ended, "code": code} | {name: _tail(root / name) for name in ("stdout", "stderr", "notes")}


def _as_main(work: Callable[[], object]) -> int:
    """Do the work and end as the interpreter would."""
    code = 0
    try:
        work()
    except SystemExit as stop:
        code = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        code = 1
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr, sys.__stdout__):
        if stream and not stream.closed:
            stream.flush()
    return code


def _tail(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _KEPT, 0))
        return file.read().decode(errors="replace")


@contextmanager
def _noting_tables(script: CodeType, notes: Path) -> Iterator[None]:
    """Write down the lists that the grader's own functions hold as they return, such as tests made at run time."""
    seen: dict[str, None] = {}

    def note(frame: FrameType, event: str, _: object) -> None:
        own = frame.f_code is script or (frame.f_code.co_filename == script.co_filename and len(seen) < _TABLES)
        if event == "return" and own:
            tables = (value for value in frame.f_locals.values() if type(value) in (list, tuple) and len(value) > 1)
            seen.update((repr(table[:_ROWS]), None) for table in tables)

    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(None)
        notes.write_text("\n".join(seen), errors="replace")


def _launch(command: list[str], script: CodeType | None) -> None:
    if script is None:
        os.execvp(command[0], command)
    path = Path(command[1]).resolve()
    sys.argv, sys.path[:0] = command[1:], [str(path.parent)]
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = str(path)
    exec(script, main.__dict__)


def _compile_grader(setup: dict[str, Any]) -> CodeType | None:
    """None for any command but a Python script, which is then started afresh each time."""
    program, script = setup["command"][0], "".join(setup["command"][1:2])
    with suppress(OSError, SyntaxError, ValueError):
        if program in ("python", "python3") and script.endswith(".py"):
            return compile(Path(setup["folder"], script).read_bytes(), script, "exec")
    return None


def _grade(setup: dict[str, Any], script: CodeType | None, request: dict[str, Any], root: Path) -> dict[str, Any]:
    shutil.copytree(setup["folder"], root / "task", copy_function=shutil.copy)
    (root / "answer").mkdir()
    path = root / "answer" / f"solution{setup['suffix']}"
    path.write_bytes(bytes.fromhex(request["solution"]).replace(NOTES.encode(), bytes(root / "notes")))
    command = [word.replace("{solution}", str(path)) for word in setup["command"]]

    def work() -> None:
        with _noting_tables(script, root / "notes") if script and request["tables"] else nullcontext():
            _launch(command, script)

    return _in_child(work, root / "task", root, request["timeout"])


def _call(request: dict[str, Any], root: Path) -> dict[str, Any]:
    (root / "empty").mkdir()
    cases = [calls.compiled(case) for case in request["cases"]]
    return _in_child(lambda: calls.run(request, cases, root / "notes"), root / "empty", root, request["timeout"])


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    setup = json.loads(requests.readline())
    for name in setup["preload"]:
        with suppress(Exception):
            import_module(name)
    script = _compile_grader(setup)
    sys.stdout.flush()
    gc.freeze()
    for line in requests:
        request = json.loads(line)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
            reply = _grade(setup, script, request, Path(root)) if "solution" in request else _call(request, Path(root))
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    serve()
