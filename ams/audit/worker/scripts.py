"""Run a task folder's grader, each time in a fresh copy of the folder."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from pathlib import Path
from types import CodeType, FrameType, ModuleType

from ams.audit.worker.processes import NOTES, pass_on_notes, run_apart, take_note

_SHARED = (Path("/tmp"), Path("/dev/shm"))
_TABLES, _ROWS = 2000, 150


@contextmanager
def _noting_tables(script: CodeType) -> Iterator[None]:
    """Write down the lists that the grader's functions hold, and the text that it feeds to other processes."""
    seen: dict[str, None] = {}

    def note(frame: FrameType, event: str, _: object) -> None:
        own = frame.f_code is script or (frame.f_code.co_filename == script.co_filename and len(seen) < _TABLES)
        if event == "return" and own:
            tables = (value for value in frame.f_locals.values() if type(value) in (list, tuple) and len(value) > 1)
            seen.update((repr(table[:_ROWS]), None) for table in tables)
        elif event == "call" and frame.f_code.co_name == "communicate" and (fed := frame.f_locals.get("input")):
            seen[f"stdin({fed.decode(errors='replace') if isinstance(fed, bytes) else fed!r})"] = None

    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(None)
        take_note("\n".join(seen))


@contextmanager
def _leaving_no_files(confined: bool) -> Iterator[None]:
    """A grading must not see what the last one left. Outside a sandbox those folders are not ours to clear."""
    before = {folder: set(folder.iterdir()) for folder in _SHARED if confined and folder.is_dir()}
    yield
    for path in (path for folder, known in before.items() for path in set(folder.iterdir()) - known):
        if not path.name.startswith("ams-"):
            shutil.rmtree(path, ignore_errors=True)
            with suppress(OSError):
                path.unlink()


class Script:
    def __init__(self, folder: str, command: list[str], suffix: str, preload: list[str], confined: bool) -> None:
        self.folder, self.command, self.suffix, self.confined = folder, command, suffix, confined
        self.code: CodeType | None = None
        program, script = command[0], "".join(command[1:2])
        with suppress(OSError, SyntaxError, ValueError):
            if program in ("python", "python3") and script.endswith(".py"):
                self.code = compile(Path(folder, script).read_bytes(), script, "exec")
        for name in preload if self.code else ():
            with suppress(Exception):
                import_module(name)

    def grade(self, reply: str, timeout: float, forked: bool, tables: bool) -> dict[str, object]:
        """A Python script runs in a fork of this interpreter if `forked`; all else is started as usual."""
        with _leaving_no_files(self.confined), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
            shutil.copytree(self.folder, f"{root}/task", copy_function=shutil.copy)
            for name in ("answer", "tmp"):
                Path(root, name).mkdir()
            path = Path(root, "answer", f"solution{self.suffix}")
            path.write_bytes(reply.replace(NOTES, f"{root}/notes").encode(errors="surrogateescape"))
            command = [word.replace("{solution}", str(path)) for word in self.command]

            def work() -> None:
                os.chdir(f"{root}/task")
                os.environ["TMPDIR"] = tempfile.tempdir = f"{root}/tmp"
                if not (self.code and forked):
                    os.execvp(command[0], command)
                if NOTES in reply:
                    sys.setprofile(pass_on_notes)
                with _noting_tables(self.code) if tables else nullcontext():
                    self._run_as_main(self.code, command[1:])

            return run_apart(work, root, timeout)

    @staticmethod
    def _run_as_main(code: CodeType, arguments: list[str]) -> None:
        script = Path(arguments[0]).absolute()
        sys.argv = arguments
        sys.path.insert(0, str(script.parent))
        main = sys.modules["__main__"] = ModuleType("__main__")
        main.__file__ = str(script)
        exec(code, main.__dict__)
