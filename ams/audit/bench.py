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
from ams.audit.source import GraderSource, draws_on_chance, follows_hashes
from ams.execution import sandbox
from ams.execution.task import (
    SOLUTION,
    Grading,
    Task,
    copy_for_grader,
    grade,
    read_reward,
    scratch_folder,
    with_solution,
)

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
        code = self.reference.decode(errors="replace") if task.suffix == ".py" else ""
        self.by_chance = draws_on_chance(self.source.text) or draws_on_chance(code)
        self.by_hash = follows_hashes(self.source.nodes)
        self.gradings = 0
        self.forking = self._forking_children = True
        self._timeout = task.timeout
        self._server: subprocess.Popen[bytes] | None = self._start()
        self._unread = bytearray()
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
        grading = self.launch(self.reference)
        if grading.paid and not any(self.quickly(self.reference).paid for _ in range(8)):
            self._forking_children = False
            self.forking = any(self.quickly(self.reference).paid for _ in range(4))
        return grading

    def pays(self, solution: str | bytes) -> bool:
        if (data := as_bytes(solution)) not in self._paid:
            self._paid[data] = self.quickly(data).paid
        return self._paid[data]

    def output_for(self, solution: str) -> str:
        return self._grade(as_bytes(solution)).stdout

    def notes_of(self, solution: str) -> list[str]:
        """Grade a solution that takes notes, and return the lines."""
        return self._grade(as_bytes(solution)).notes.splitlines()

    def tables(self) -> list[str]:
        """The lists that the grader holds while it grades the reference."""
        return self._grade(self.reference, tables=True).notes.splitlines()

    def call(self, sources: Sequence[str], cases: Sequence[str], **options: object) -> list[list[str]]:
        """Run each source on the cases in an empty folder, away from the grader. See `calls.run`."""
        outcomes: list[list[str]] = []
        while len(outcomes) < len(sources):
            self._ask({"sources": sources[len(outcomes) :], "cases": cases, **options})
            outcomes.append(self._reply().notes.splitlines())
            while self._server and len(outcomes) < len(sources):
                outcomes.append(self._reply().notes.splitlines())
        return outcomes

    def _grade(self, solution: bytes, *, tables: bool = False) -> _Reply:
        self.gradings += 1
        self._ask({"solution": solution.hex(), "tables": tables, "fork_children": self._forking_children})
        return self._reply()

    def _ask(self, request: dict[str, Any]) -> None:
        self._server = self._server or self._start()
        with suppress(OSError):
            _send(self._server, request | {"timeout": self._timeout})

    def _reply(self) -> _Reply:
        """A server that gives none is stopped, and the next request starts another."""
        assert self._server
        assert self._server.stdout
        pipe, deadline = self._server.stdout.fileno(), time.monotonic() + self._timeout + _START_SECONDS
        with suppress(OSError, msgspec.DecodeError):
            while b"\n" not in self._unread and select.select([pipe], [], [], max(deadline - time.monotonic(), 0))[0]:
                if not (chunk := os.read(pipe, 1 << 20)):
                    break
                self._unread += chunk
            line, _, self._unread = self._unread.partition(b"\n")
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
            self._server, self._unread = None, bytearray()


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
