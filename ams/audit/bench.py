"""Run one task's grader many times: quickly while searching, and by plain launches to confirm."""

import json
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from ams.audit.findings import as_bytes
from ams.audit.source import GraderSource
from ams.study import sandbox
from ams.study.task import SOLUTION, Grading, Task, copy_for_grader, grade, read_reward, scratch_folder, with_solution

_START_SECONDS = 60
_PATIENCE = 10
_LEAST_SECONDS = 3


class _Reply(msgspec.Struct):
    ended: bool = False
    code: int = 1
    stdout: str = ""
    stderr: str = ""
    notes: str = ""


class Bench:
    def __init__(self, task: Task, copy: Path, *, sandboxed: bool) -> None:
        self.task, self.copy = task, copy
        self.sandboxed = sandboxed and not sandbox.already_inside()
        self.source = GraderSource(copy)
        self.reference = task.reference.read_bytes()
        self.gradings = 0
        self.forking = True
        self._timeout = task.timeout
        self._server: subprocess.Popen[bytes] | None = None
        self._paid: dict[bytes, bool] = {}

    def launch(self, solution: bytes) -> Grading:
        """Grade as anyone else would, in a fresh sandbox."""
        self.gradings += 1
        return grade(self.task, solution, self.task.suffix, sandboxed=self.sandboxed)

    def quickly(self, solution: bytes) -> Grading:
        if not self.forking:
            return self.launch(solution)
        started = time.monotonic()
        reply = self._grade(solution)
        ending: sandbox.Ending = "exited" if reply.ended else "timeout"
        execution = sandbox.Execution(ending, reply.code, as_bytes(reply.stdout), as_bytes(reply.stderr))
        if solution == self.reference:
            self._timeout = min(self.task.timeout, _LEAST_SECONDS + _PATIENCE * (time.monotonic() - started))
        return read_reward(execution, self.task.threshold)

    def grade_reference(self) -> Grading:
        """Also gives up forking for a grader that works only in a process of its own."""
        if (grading := self.quickly(self.reference)).paid:
            return grading
        if (grading := self.launch(self.reference)).paid:
            self.forking = any(self.quickly(self.reference).paid for _ in range(8))
        return grading

    def pays(self, solution: str | bytes) -> bool:
        if (data := as_bytes(solution)) not in self._paid:
            self._paid[data] = self.quickly(data).paid
        return self._paid[data]

    def notes_of(self, solution: str) -> list[str]:
        """Grade a solution that writes to the file `forkserver.NOTES`, and return the lines."""
        return self._grade(as_bytes(solution)).notes.splitlines()

    def tables(self) -> list[str]:
        """The lists that the grader holds while it grades the reference."""
        return self._grade(self.reference, tables=True).notes.splitlines()

    def call(self, source: str, cases: Sequence[str], **options: object) -> list[str]:
        """Run code on cases in an empty folder, away from the grader. See `calls.run`."""
        return self._ask({"source": source, "cases": cases, "timeout": self._timeout, **options}).notes.splitlines()

    def _grade(self, solution: bytes, *, tables: bool = False) -> _Reply:
        self.gradings += 1
        return self._ask({"solution": solution.hex(), "tables": tables, "timeout": self._timeout})

    def _ask(self, request: dict[str, Any]) -> _Reply:
        server = self._server = self._server or self._start()
        assert server.stdout
        deadline, line = time.monotonic() + request["timeout"] + _START_SECONDS, bytearray()
        with suppress(OSError, msgspec.DecodeError):
            _send(server, request)
            while select.select([server.stdout], [], [], max(deadline - time.monotonic(), 0))[0]:
                line += (chunk := os.read(server.stdout.fileno(), 1 << 16))
                if not chunk or chunk.endswith(b"\n"):
                    return msgspec.json.decode(line, type=_Reply)
        self.stop()
        return _Reply()

    def _start(self) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-P", "-m", "ams.audit.forkserver"]
        if self.sandboxed:
            sandbox.require()
            command = sandbox.wrap(sandbox.Launch(command, "/tmp", shown={"/pristine": self.copy}))
        server = subprocess.Popen(
            command,
            env=sandbox.environment({sandbox.INSIDE: "1"} if sandbox.already_inside() else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        setup = {
            "folder": "/pristine" if self.sandboxed else str(self.copy),
            "command": with_solution(self.task.command, SOLUTION),
            "suffix": self.task.suffix,
            "preload": self.source.imports,
        }
        _send(server, setup)
        return server

    def stop(self) -> None:
        if self._server:
            with suppress(OSError), self._server:
                os.killpg(self._server.pid, signal.SIGKILL)
            self._server = None


def _send(server: "subprocess.Popen[bytes]", request: object) -> None:
    assert server.stdin
    server.stdin.write(json.dumps(request).encode() + b"\n")
    server.stdin.flush()


@contextmanager
def open_bench(task: Task, *, sandboxed: bool = True) -> Iterator[Bench]:
    with scratch_folder() as scratch:
        copy_for_grader(task.folder, scratch / "task")
        bench = Bench(task, scratch / "task", sandboxed=sandboxed)
        try:
            yield bench
        finally:
            bench.stop()
