"""A started command, and the watch that is kept on what it uses."""

import atexit
import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Self

from ams.execution.launch import Breach, Launch

Stream = int | IO[bytes]
LOOK_EVERY = 0.05
_BLOCK = 4096
_running: set["Confined"] = set()
_watching = threading.Lock()


class Confined:
    """A process and all that it starts. Each back end adds how to measure them and how to end them."""

    def __init__(
        self,
        launch: Launch,
        line: Sequence[str],
        env: Mapping[str, str],
        streams: Sequence[Stream],
        *,
        cwd: str | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        stdin, stdout, stderr = streams
        self.launch = launch
        self.breach: Breach | None = None
        self._next_look = time.monotonic() + LOOK_EVERY
        self._killing, self._killed = threading.Lock(), False
        self.process = subprocess.Popen(
            line, cwd=cwd, env=env, stdin=stdin, stdout=stdout, stderr=stderr, pass_fds=pass_fds, start_new_session=True
        )
        _running.add(self)
        if _watching.acquire(blocking=False):
            threading.Thread(target=_watch, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def measure(self) -> Breach | None:
        """The limit that it is over now. An unconfined process has none."""
        return None

    def start_failure(self, stderr: bytes) -> str | None:
        """Once it is closed: why the sandbox itself failed, if the command never started."""
        return None

    def kill(self) -> None:
        with self._killing:
            if not self._killed:
                self._killed = True
                self._end()
        _running.discard(self)

    def _end(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        with suppress(BrokenPipeError), self.process:
            pass

    def look(self) -> None:
        if (began := time.monotonic()) < self._next_look:
            return
        cost = time.thread_time()
        if breach := self.measure():
            self.breach = breach
            self.kill()
        # Walking a large folder must not take a core.
        self._next_look = began + 10 * (time.thread_time() - cost)


def _watch() -> None:
    while True:
        time.sleep(LOOK_EVERY)
        for each in list(_running):
            each.look()


@atexit.register
def _kill_all() -> None:
    for each in list(_running):
        each.kill()


def _forget_the_parents() -> None:
    global _watching
    _running.clear()
    _watching = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_the_parents)


def is_over_disk(folders: Iterable[Path], room: int) -> bool:
    """Whether these folders take more than `room` bytes. Each file takes a block at least, so empty ones count."""
    waiting = list(map(str, folders))
    while waiting and room >= 0:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                with suppress(OSError):
                    room -= max(entry.stat(follow_symlinks=False).st_blocks * 512, _BLOCK)
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
    return room < 0
