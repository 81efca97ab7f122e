"""Runs inside the sandbox: let a fork of this interpreter stand in for a new one, which takes ten times as long."""

import atexit
import os
import re
import runpy
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

NOTES_FD = 211
_FLAGS = r"-[BEIPSbqsu]+"
_OWN_PATH = tuple(sys.path)
_EXECUTABLES = {os.fsencode(Path(sys.executable).with_name(name)) for name in ("python", "python3")}


def as_main(work: Callable[[], object]) -> int:
    """Do the work and end as the interpreter would."""
    code = 0
    atexit._clear()
    try:
        work()
    except SystemExit as stop:
        code = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        code = 1
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr, sys.__stdout__):
        if stream and not stream.closed:
            stream.flush()
    return code


def run_python(words: Sequence[str], script: CodeType | None = None) -> None:
    """Do what `python WORDS` would. `script` is the file that they name, if it is compiled already."""
    flags, (first, *rest) = _split_flags(words)
    sys.path[:] = [*([] if {"I", "E"} & flags else filter(None, os.getenv("PYTHONPATH", "").split(":"))), *_OWN_PATH]
    if not {"I", "P"} & flags:
        sys.path.insert(0, {"-c": "", "-m": str(Path.cwd())}.get(first, str(Path(first).resolve().parent)))
    main = sys.modules["__main__"] = ModuleType("__main__")
    sys.argv = [first, *rest[first in ("-c", "-m") :]]
    if first == "-m":
        runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
    elif first == "-c":
        exec(compile(rest[0], "<string>", "exec"), main.__dict__)
    else:
        main.__file__ = str(Path(first).absolute())
        exec(script or compile(Path(first).read_bytes(), main.__file__, "exec"), main.__dict__)


def _split_flags(words: Sequence[str]) -> tuple[set[str], Sequence[str]]:
    count = next((at for at, word in enumerate(words) if not re.fullmatch(_FLAGS, word)), len(words))
    return set("".join(words[:count])), words[count:]


def fork_python_children() -> None:
    """From now on, `subprocess` forks where it would start this interpreter in an ordinary way."""
    start_afresh = subprocess._fork_exec  # type: ignore[attr-defined]

    def start(*given: Any) -> int:
        command, executables, _, kept, folder, environment, *pipes = given[:12]
        error_pipe, new_session, identity, before = given[13], given[15], given[17:20], given[21]
        words = [os.fsdecode(word) for word in command[1:]]
        first, *rest = _split_flags(words)[1] or ["-"]
        ordinary = bool(rest) if first in ("-c", "-m") else first.endswith(".py")
        ours = executables[0] in _EXECUTABLES and identity == (None, None, None)
        # Another thread may hold a lock that the fork would never see released, but a timer only waits.
        alone = sum(not isinstance(thread, threading.Timer) for thread in threading.enumerate()) == 1
        if not (ordinary and ours and alone) or (folder and not Path(folder).is_dir()):
            return int(start_afresh(*given))
        if child := os.fork():
            return child

        def work() -> None:
            _open_streams((pipes[0], pipes[3], pipes[5]), {*kept} - {error_pipe})
            _forget_the_parent(folder, environment)
            if new_session:
                os.setsid()
            if before:
                before()
            run_python(words)

        end_with(work)

    subprocess._fork_exec, subprocess._USE_POSIX_SPAWN = start, False  # type: ignore[attr-defined, misc]


def end_with(work: Callable[[], object]) -> NoReturn:
    code = 1
    try:
        code = as_main(work)
    finally:
        os._exit(code & 0xFF)


def _open_streams(pipes: Sequence[int], kept: set[int]) -> None:
    for number, pipe in enumerate([os.dup(pipe) if pipe >= 0 else None for pipe in pipes]):
        if pipe is not None:
            os.dup2(pipe, number)
    for low, high in pairwise(sorted({2, *kept, NOTES_FD, 1024})):
        os.closerange(low + 1, high)
    # The parent's streams stay alive, so that what they still hold is never written here.
    sys.__dict__["_parent_streams"] = sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        stream = os.fdopen(number, "w" if number else "r", encoding="utf-8", closefd=False)
        sys.__dict__.update({name: stream, f"__{name}__": stream})


def _forget_the_parent(folder: str | None, environment: Sequence[bytes] | None) -> None:
    if folder:
        os.chdir(folder)
    if environment is not None:
        os.environ.clear()
        os.environb.update(setting.partition(b"=")[::2] for setting in environment)
    libraries = (sys.prefix, sys.base_prefix, str(Path(__file__).parents[1]))
    for name, module in list(sys.modules.items()):
        with suppress(AttributeError, KeyError):
            if not module.__dict__["__file__"].startswith(libraries):
                del sys.modules[name]
    sys.path_importer_cache.pop("", None)
    sys.setprofile(None)
