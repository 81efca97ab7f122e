"""Run one command under limits: in bubblewrap where that works, and otherwise in a container.

AMS_SANDBOX   bubblewrap, podman or docker, to use no other
AMS_IMAGE     an image with a Python, for a machine whose own programs no container can run, such as a Mac
"""

import errno
import io
import os
import selectors
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import IO

from ams.errors import BadInputError, UnavailableError
from ams.execution import bubblewrap, container
from ams.execution.confined import Confined, Stream, is_over_disk
from ams.execution.launch import INSIDE, MARKER, OUTPUT_LIMIT, Ending, Execution, Launch
from ams.execution.view import LIBRARY, environment
from ams.records.protocol import Limits

__all__ = [
    "INSIDE", "LIBRARY", "OUTPUT_LIMIT", "Confined", "Ending", "Execution", "Launch", "Limits", "already_inside",
    "back_end", "default_image", "environment", "execute", "image_path", "problem", "remedy", "require", "start",
    "wrap",
]  # fmt: skip

STDERR_KEPT = 1 << 14
BUBBLEWRAP = "bubblewrap"
_EXHAUSTED = (errno.EAGAIN, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOSPC)
# A wait that takes much longer than it was asked to means that ams was suspended.
_TICK, _LONGEST_TICK = 0.2, 0.5


def already_inside() -> bool:
    """Whether ams itself was started in one of its sandboxes. The variable alone could be left over in a shell."""
    return INSIDE in os.environ and Path(MARKER).exists()


def default_image() -> str | None:
    return os.environ.get("AMS_IMAGE") or None


def _candidates(image: str | None) -> tuple[str, ...]:
    known = (BUBBLEWRAP, *container.ENGINES)
    if (chosen := os.environ.get("AMS_SANDBOX")) and chosen not in known:
        raise BadInputError("AMS_SANDBOX", f"{chosen!r} is no sandbox", f"Set it to one of {', '.join(known)}.")
    if chosen in container.ENGINES:
        return (chosen,)
    return container.ENGINES if image else (chosen,) if chosen else known


@cache
def _problem_of(name: str, image: str | None) -> str | None:
    if name == BUBBLEWRAP:
        return bubblewrap.problem()
    if isinstance(engine := container.find_engine(name), str):
        return engine
    if not image and sys.platform != "linux":
        return f"{name} cannot run this machine's programs, and AMS_IMAGE names no image with a Python"
    try:
        container.find_image(engine, image)
    except UnavailableError as error:
        return f"{error.where}: {error.cause}"
    if image:  # It may hold nothing that could be tried.
        return None
    said = engine.ask(*container.line(engine, Launch(["true"], "/"))[1:])
    return f"{name} does not start ({said.stderr.decode(errors='replace').strip()})" if said.returncode else None


def back_end(image: str | None = None) -> str | None:
    """The first of bubblewrap, podman and docker that can run here, if any can."""
    image = image or default_image()
    return next((name for name in _candidates(image) if not _problem_of(name, image)), None)


def problem(image: str | None = None) -> str | None:
    """Why no sandbox can start here, or None if one can."""
    image = image or default_image()
    return None if back_end(image) else "; ".join(_problem_of(name, image) or "" for name in _candidates(image))


def remedy(image: str | None = None) -> str:
    if image or default_image():
        return "Install Podman or Docker, start it, and pull or load the image."
    if sys.platform != "linux":
        return "Install Podman or Docker, start it, and set AMS_IMAGE to an image with Python 3.11 or later."
    return f"{bubblewrap.remedy()}, or install Podman or Docker."


def require(image: str | None = None) -> None:
    if cause := problem(image) if image else problem():
        raise UnavailableError("the sandbox", cause, remedy(image))


def _placed(launch: Launch) -> tuple[Launch, container.Engine | None]:
    """The launch with its image settled, and its engine unless bubblewrap is to run it."""
    launch = replace(launch, image=image) if (image := launch.image or default_image()) else launch
    if launch.python and image:
        cause = "a Python of this machine cannot run in a container image"
        raise BadInputError(launch.python, cause, "Put the packages in the image, or unset AMS_IMAGE.")
    require(image)
    engine = None if (name := back_end(image)) == BUBBLEWRAP else container.find_engine(name)
    assert not isinstance(engine, str)
    return launch, engine


def image_path(image: str) -> str:
    """The PATH that an image sets."""
    engine = _placed(Launch((), "/", image=image))[1]
    assert engine
    return container.find_image(engine, image).path


def wrap(launch: Launch) -> list[str]:
    """The bare command line of a launch, to measure against. Only `start` keeps its limits and ends all of it."""
    launch, engine = _placed(launch)
    return container.line(engine, launch) if engine else bubblewrap.line(launch)


def start(
    launch: Launch,
    *,
    sandboxed: bool = True,
    stdin: Stream = subprocess.DEVNULL,
    stdout: Stream = subprocess.PIPE,
    stderr: Stream = subprocess.PIPE,
) -> Confined:
    """Start a command, which the caller talks to, times and closes. With no sandbox, give paths on this machine."""
    streams = stdin, stdout, stderr
    if not sandboxed:
        env = environment({**({INSIDE: "1"} if already_inside() else {}), **launch.env}, launch.python)
        return Confined(launch, launch.command, env, streams, cwd=launch.cwd)
    launch, engine = _placed(launch)
    return container.Container(engine, launch, streams) if engine else bubblewrap.Bubblewrap(launch, streams)


def execute(launch: Launch, *, sandboxed: bool = True, sink: IO[bytes] | None = None) -> Execution:
    """Run to the end or to a limit. A sandbox that fails to start is an error, since that is not the command's doing.

    With a `sink`, standard output goes there as it comes and is not held in memory.
    """
    try:
        running = start(launch, sandboxed=sandboxed)
    except OSError as error:
        if sandboxed or error.errno in _EXHAUSTED:
            raise
        return Execution("exited", 127, b"", str(error).encode())
    stdout, stderr, clock = io.BytesIO(), bytearray(), _Clock()
    with running:
        ending = _collect(running, clock, sink or stdout, stderr)
    if ending == "exited" and not running.breach and (failure := running.start_failure(bytes(stderr))):
        raise UnavailableError("the sandbox", f"it did not start ({failure})", "Mend that, and try again.")
    # A quick command may have ended before it was first looked at.
    if sandboxed and not running.breach and is_over_disk(launch.writable.values(), launch.limits.disk_mb << 20):
        ending = "too-much-disk"
    code = running.process.returncode
    return Execution(running.breach or ending, code, stdout.getvalue(), bytes(stderr), clock.seconds)


class _Clock:
    """Counts only the time for which ams was awake: a command is not late because nobody was reading its output."""

    def __init__(self) -> None:
        self.seconds, self._last = 0.0, time.monotonic()

    def waits(self, timeout: float) -> Iterator[float]:
        """How long to wait next, until the time is up."""
        while self.tick() < timeout:
            yield min(timeout - self.seconds, _TICK)

    def tick(self) -> float:
        self.seconds += min((now := time.monotonic()) - self._last, _LONGEST_TICK)
        self._last = now
        return self.seconds


def _collect(running: Confined, clock: _Clock, stdout: IO[bytes], stderr: bytearray) -> Ending:
    child, room = running.process, running.launch.output_limit
    assert child.stdout
    assert child.stderr
    with selectors.PollSelector() as pipes:
        pipes.register(child.stdout, selectors.EVENT_READ)
        pipes.register(child.stderr, selectors.EVENT_READ)
        for wait in clock.waits(running.launch.timeout):
            for pipe, _ in pipes.select(wait):
                if not (chunk := os.read(pipe.fd, 1 << 16)):
                    pipes.unregister(pipe.fileobj)
                elif pipe.fileobj is child.stderr:
                    stderr += chunk
                    del stderr[:-STDERR_KEPT]
                else:
                    stdout.write(chunk[:room])
                    if (room := room - len(chunk)) < 0:
                        return "too-much-output"
            if not pipes.get_map():
                break
        else:
            return "timeout"
    # Its pipes close a moment before it ends. Popen.wait would sleep for a millisecond at least.
    for _ in range(20):
        if child.poll() is None:
            time.sleep(0.0001)
    for wait in clock.waits(max(running.launch.timeout, clock.tick() + _TICK)):
        with suppress(subprocess.TimeoutExpired):
            child.wait(wait)
            clock.tick()
            return "exited"
    return "timeout"
