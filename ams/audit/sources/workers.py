"""Start a worker in the sandbox, and ask things of it."""

import json
import os
import select
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import ams
from ams.audit.grading import Clock
from ams.execution import sandbox
from ams.execution.task import scratch_folder

START_SECONDS = 300
_TICK = 0.2
# Without a sandbox, another Python finds our package by its place, and none of our dependencies beside it.
_BOOT = """import sys
if sys.argv[2]:
    sys.modules["ams"] = type(sys)("ams")
    sys.modules["ams"].__path__ = [sys.argv[2]]
del sys.path[0]
from ams.audit.worker.server import serve
serve(sys.argv[1])
"""


class WorkerError(Exception):
    """The worker could not do what was asked. The message is the user's code's own."""


@dataclass(frozen=True)
class Confinement:
    """How the user's code is run: in the sandbox or not, by which Python, and until when."""

    sandboxed: bool = True
    python: Path | None = None
    clock: Clock = field(default_factory=Clock)

    @property
    def starts_sandboxes(self) -> bool:
        return self.sandboxed and not sandbox.already_inside()


class Worker:
    """It starts when first asked. If it dies, the next request starts another and repeats the `setup` requests."""

    def __init__(self, confinement: Confinement, shown: Mapping[str, Path] | None = None) -> None:
        self.confinement, self.shown = confinement, shown or {}
        self.setup: dict[str, dict[str, Any]] = {}
        self._stack = ExitStack()
        self._running: sandbox.Confined | None = None
        self._is_set_up = False

    def launch(self) -> sandbox.Confined:
        """Start the process, without waiting for it."""
        if self._running is None:
            confined, python = self.confinement.starts_sandboxes, self.confinement.python
            root = "/tmp/ams-worker" if confined else str(self._stack.enter_context(scratch_folder()))
            command = ["python", "-c", _BOOT, root, "" if confined else ams.__path__[0]]
            command[0] = command[0] if confined else str(python or sys.executable)
            launch = sandbox.Launch(command, "/tmp" if confined else root, shown=self.shown, python=python)
            running = sandbox.start(launch, sandboxed=confined, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
            self._running, self._is_set_up = self._stack.enter_context(running), False
        return self._running

    def start(self) -> sandbox.Confined:
        running = self.launch()
        if not self._is_set_up:
            self._is_set_up = True
            for method, arguments in self.setup.items():
                self.ask(method, arguments)
        return running

    def set_up(self, method: str, arguments: dict[str, Any]) -> Any:
        self.setup.pop(method, None)
        result = self.ask(method, arguments)
        self.setup[method] = arguments
        return result

    def ask(self, method: str, arguments: Mapping[str, Any], seconds: float = START_SECONDS) -> Any:
        running = self.start()
        asking, answers = running.process.stdin, running.process.stdout
        assert asking
        assert answers
        chunks = [b""]
        with suppress(OSError):
            asking.write(json.dumps([method, arguments], default=str).encode() + b"\n")
            asking.flush()
            while not chunks[-1].endswith(b"\n") and seconds > 0:
                self.confinement.clock.check()
                if not select.select([answers], [], [], _TICK)[0]:
                    seconds -= _TICK
                elif chunk := os.read(answers.fileno(), 1 << 20):
                    chunks.append(chunk)
                else:
                    break
        if not chunks[-1].endswith(b"\n"):
            self.close()
            cause = running.breach or ("the process ended" if seconds > 0 else "it gave no answer in time")
            raise WorkerError(cause.replace("-", " "))
        reply = json.loads(b"".join(chunks))
        if "error" in reply:
            raise WorkerError(reply["error"])
        return reply["result"]

    def close(self) -> None:
        self._running = None
        self._stack.close()

    def run_code(self, sources: Sequence[str], cases: Sequence[str], **options: object) -> list[list[str]]:
        """Each source's outcome on each case. This worker must be one that is shown nothing of the grader."""
        request = {"sources": sources, "cases": cases, "timeout": 20, **options}
        return [notes.splitlines() for notes in self.ask("call", request, START_SECONDS + 20 * len(sources))]
