"""Call a reward in a fork of the worker, so that a hang or an exit costs one call and not the import."""

from __future__ import annotations

import json
import os
import select
import sys
from typing import Any

from ams.audit.worker import processes
from ams.audit.worker.processes import NOTES, NOTES_FD

_OUTPUT_KEPT = 1 << 12


def _drained(number: int, size: int) -> str:
    if not os.lseek(number, 0, os.SEEK_END):
        return ""
    text = processes.tail(number, size)
    os.ftruncate(number, 0)
    return text


class Scorer:
    """One fork, which serves until it hangs or ends. A result is [reward, fault, output, notes]."""

    def __init__(self, reward: Any, root: str) -> None:
        self.reward, self.root = reward, root
        asked, asking = os.pipe()
        self.answers, answering = os.pipe()
        self.child = processes.fork(lambda: self._serve(asked, asking, answering))
        os.close(asked)
        os.close(answering)
        self.requests, self.alive = os.fdopen(asking, "w"), True

    def _serve(self, asked: int, asking: int, answering: int) -> None:
        os.close(asking)
        notes, encode, write = f"{self.root}/notes", json.JSONEncoder().encode, os.write
        processes.write_to(f"{self.root}/output", 1)
        processes.write_to(notes, NOTES_FD)
        os.dup2(1, 2)
        for line in os.fdopen(asked):
            for at, reply, answer_of in json.loads(line):
                if NOTES in reply:
                    sys.setprofile(processes.pass_on_notes)
                try:
                    reward, fault = self.reward.score(at, reply.replace(NOTES, notes), answer_of), ""
                except BaseException as error:
                    reward, fault = None, processes.describe(error)
                processes.flush()
                result = reward, fault, _drained(1, _OUTPUT_KEPT), _drained(NOTES_FD, processes.KEPT)
                write(answering, f"{encode(result)}\n".encode())

    def score(self, calls: list[Any], timeout: float) -> list[Any]:
        """The results up to and including the first call that hangs or ends the fork."""
        print(json.dumps(calls), file=self.requests, flush=True)
        chunks, count, fault = [], 0, ""
        while count < len(calls) and not fault:
            if not select.select([self.answers], [], [], timeout)[0]:
                fault = "timeout"
            elif chunk := os.read(self.answers, 1 << 20):
                chunks.append(chunk)
                count += chunk.count(b"\n")
            else:
                fault = "the process ended"
        results = json.loads(b"[%s]" % b",".join(b"".join(chunks).split(b"\n")[:count]))
        if fault:
            self.close()
        return [*results, [None, fault, "", ""]] if fault else list(results)

    def close(self) -> None:
        if self.alive:
            self.alive = False
            processes.stop(self.child)
            os.close(self.answers)
            self.requests.close()
