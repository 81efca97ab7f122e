"""Runs inside the sandbox: forks once for each grading, which saves starting a sandbox and an interpreter.

Requests and replies are lines of JSON. The first request is the set-up. Nothing that this server reports is a
finding until a plain launch has shown it again.
"""

import builtins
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
from functools import partial
from importlib import import_module
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from ams.audit import forks
from ams.audit.code import calls

NOTES = "@AMS-NOTES@"
# A built-in function that adds a line to the notes, even for a solution that may open no file.
TAKE_NOTE = "_ams_take_note"
_KEPT = 1 << 22
_TABLES = 2000
_ROWS = 150


def _in_child(work: Callable[[], object], folder: Path, root: Path, timeout: float) -> dict[str, Any]:
    outputs = {"stdout": 1, "stderr": 2, "notes": forks.NOTES_FD}
    alive, held = os.pipe()

    def prepared() -> None:
        os.setsid()
        os.chdir(folder)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for name, number in outputs.items():
            os.dup2(os.open(root / name, os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_TRUNC), number, number < 3)
        work()

    if not (child := os.fork()):
        forks.end_with(prepared)
    os.close(held)
    ended = bool(select.select([alive], [], [], timeout)[0])
    os.close(alive)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return {"ended": ended, "code": code} | {name: _tail(root / name) for name in outputs}


def _tail(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _KEPT, 0))
        return file.read().decode(errors="replace")


def _take_note(line: str) -> None:
    os.write(forks.NOTES_FD, f"{line}\n".encode(errors="replace"))


@contextmanager
def _noting_tables(script: CodeType) -> Iterator[None]:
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
        _take_note("\n".join(seen))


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
        if script is None:
            os.execvp(command[0], command)
        if request["fork_children"]:
            forks.fork_python_children()
        with _noting_tables(script) if request["tables"] else nullcontext():
            forks.run_python(command[1:], script)

    return _in_child(work, root / "task", root, request["timeout"])


def _call(request: dict[str, Any], root: Path) -> Iterator[dict[str, Any]]:
    (root / "empty").mkdir()
    cases = [calls.compiled(case) for case in request["cases"]]
    for source in request["sources"]:
        yield _in_child(
            partial(calls.run, source, request, cases, _take_note), root / "empty", root, request["timeout"]
        )


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    setup = json.loads(requests.readline())
    for name in setup["preload"]:
        with suppress(Exception):
            import_module(name)
    setattr(builtins, TAKE_NOTE, _take_note)
    script = _compile_grader(setup)
    sys.stdout.flush()
    gc.freeze()
    for line in requests:
        request = json.loads(line)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            root = Path(name)
            for reply in [_grade(setup, script, request, root)] if "solution" in request else _call(request, root):
                print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    serve()
