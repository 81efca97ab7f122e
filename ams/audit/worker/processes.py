"""Forks of the worker, each of which stands in for a new interpreter at a hundredth of the cost."""

from __future__ import annotations

import atexit
import os
import select
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any, NoReturn

NOTES = "@AMS-NOTES@"
# A built-in function that adds a line to the notes, even for a solution that may open no file.
TAKE_NOTE = "_ams_take_note"
# A solution in a process of its own that may open no file writes its notes to standard error, after this mark.
NOTE_MARK = "@AMS-NOTE "
NOTES_FD = 211
KEPT = 1 << 22
own_pipes: list[int] = []


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:500]


def take_note(line: str) -> None:
    os.write(NOTES_FD, f"{line}\n".encode(errors="replace"))


def pass_on_notes(frame: FrameType, event: str, value: Any) -> None:
    """A profile function that takes the notes out of what a grader has read from its child process."""
    if event == "return" and frame.f_code.co_name == "communicate" and isinstance(value, tuple):
        for said in filter(None, value):
            lines = (said.decode(errors="replace") if isinstance(said, bytes) else str(said)).splitlines()
            for line in (line for line in lines if line.startswith(NOTE_MARK)):
                take_note(line[len(NOTE_MARK) :])


def write_to(path: str, number: int) -> None:
    opened = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_TRUNC)
    os.dup2(opened, number, inheritable=number < 3)
    os.close(opened)


def flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__):
        if stream:
            with suppress(Exception):
                stream.flush()


def tail(number: int, size: int = KEPT) -> str:
    """The end of an open file."""
    return os.pread(number, size, max(os.fstat(number).st_size - size, 0)).decode(errors="replace")


def _end_with(work: Callable[[], object]) -> NoReturn:
    """Do the work and end as the interpreter would."""
    code = 1
    try:
        atexit._clear()
        try:
            work()
            code = 0
        except SystemExit as stop:
            code = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        except BaseException as error:
            print(describe(error), file=sys.stderr)
        if threading := sys.modules.get("threading"):
            threading._shutdown()
        atexit._run_exitfuncs()
        flush()
    finally:
        os._exit(code & 0xFF)


def fork(work: Callable[[], object]) -> int:
    flush()
    if child := os.fork():
        return child
    os.setsid()
    for pipe in own_pipes:
        os.close(pipe)
    _end_with(work)


def stop(child: int) -> int:
    """End a fork and all that it started, and return its exit code."""
    for kill in (os.killpg, os.kill):
        with suppress(ProcessLookupError, PermissionError):
            kill(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def run_apart(work: Callable[[], object], root: str, timeout: float) -> dict[str, object]:
    """Do the work in a fork, and return how it ended and what it wrote."""
    outputs = {"stdout": 1, "stderr": 2, "notes": NOTES_FD}
    files = {name: os.open(f"{root}/{name}", os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_TRUNC) for name in outputs}
    alive, held = os.pipe()

    def prepared() -> None:
        os.set_inheritable(held, True)
        for name, number in outputs.items():
            os.dup2(files[name], number, inheritable=number < 3)
        work()

    child = fork(prepared)
    os.close(held)
    ended = bool(select.select([alive], [], [], timeout)[0])
    result: dict[str, object] = {"ended": ended, "code": stop(child)}
    result.update((name, tail(file)) for name, file in files.items())
    for file in (alive, *files.values()):
        os.close(file)
    return result
