"""The worker's loop. A request is a line of JSON that names a method of `Server`, and so is its reply."""

from __future__ import annotations

import builtins
import gc
import json
import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

from ams.audit.worker import processes
from ams.audit.worker.scoring import Scorer


class Server:
    def __init__(self, root: str) -> None:
        self.root = root
        self.grader: Any = None
        self.scorer: Scorer | None = None

    def open_script(self, **setup: Any) -> None:
        from ams.audit.worker.scripts import Script

        self.grader = Script(**setup)
        gc.freeze()

    def run_script(self, replies: list[str], **options: Any) -> list[Any]:
        return [self.grader.grade(reply, **options) for reply in replies]

    def enter(self, folder: str) -> None:
        """Work in a folder of links to the user's files, where a reward can read those and write its own."""
        Path(self.root, "work").mkdir()
        for path in Path(folder).iterdir():
            Path(self.root, "work", path.name).symlink_to(path)
        os.chdir(f"{self.root}/work")
        sys.path.insert(0, folder)

    def open_reward(self, framework: str | None, **setup: Any) -> Any:
        from ams.audit.worker.rewards import Function

        self._end_scorer()
        if framework:
            from ams.audit.worker.frameworks import FRAMEWORKS

            self.grader = FRAMEWORKS[framework](**setup)
        else:
            self.grader = Function(**setup)
        gc.freeze()
        return self.grader.describe()

    def reasoning_gym_names(self) -> list[str]:
        from ams.audit.worker.frameworks import reasoning_gym_names

        return reasoning_gym_names()

    def score(self, calls: list[Any], timeout: float, fresh: bool, each_apart: bool, as_messages: bool) -> list[Any]:
        """`fresh` takes a fork that has graded nothing yet, and `each_apart` takes one for every call."""
        if getattr(self.grader, "as_messages", False) != as_messages:
            self.grader.as_messages = as_messages
            self._end_scorer()
        results: list[Any] = []
        while len(results) < len(calls):
            if fresh or each_apart:
                scorer = Scorer(self.grader, self.root)
                results += scorer.score(calls[len(results) :][: 1 if each_apart else None], timeout)
                scorer.close()
            else:
                self.scorer = self.scorer if self.scorer and self.scorer.alive else Scorer(self.grader, self.root)
                results += self.scorer.score(calls[len(results) :], timeout)
        return results

    def script(self, at: int, reply: str) -> str:
        return str(self.grader.script(at, reply))

    def call(self, sources: list[str], cases: list[str], timeout: float, **request: Any) -> list[Any]:
        """Run each source on the cases in an empty folder. See `calls.run`."""
        from ams.audit.worker import calls

        (empty := Path(self.root, "empty")).mkdir(exist_ok=True)
        os.chdir(empty)
        compiled = list(map(calls.compiled, cases))
        works = (partial(calls.run, source, request, compiled, processes.take_note) for source in sources)
        return [processes.run_apart(work, self.root, timeout)["notes"] for work in works]

    def _end_scorer(self) -> None:
        if self.scorer:
            self.scorer.close()


def serve(root: str) -> None:
    processes.own_pipes[:] = os.dup(0), os.dup(1)
    requests, replies = os.fdopen(processes.own_pipes[0]), os.fdopen(processes.own_pipes[1], "w")
    for number in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), number)
    setattr(builtins, processes.TAKE_NOTE, processes.take_note)
    Path(root).mkdir(exist_ok=True)
    os.environ["TMPDIR"] = root
    server = Server(root)
    for line in requests:
        method, arguments = json.loads(line)
        try:
            reply = {"result": getattr(server, method)(**arguments)}
        except BaseException as error:
            reply = {"error": processes.describe(error)}
        print(json.dumps(reply), file=replies, flush=True)
