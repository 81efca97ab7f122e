"""Run one command under limits, inside bubblewrap unless told otherwise."""

import atexit
import io
import os
import selectors
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Literal

from ams.errors import UnavailableError

INSIDE = "AMS_IN_SANDBOX"
OUTPUT_LIMIT = 1 << 20
STDERR_KEPT = 1 << 14
SCRATCH_LIMIT = 1 << 30
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_NETWORK = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl/certs", "/etc/pki/tls/certs")
_REMEDY = "Install bubblewrap (such as `apt-get install bubblewrap`) and allow unprivileged user namespaces."

Ending = Literal["exited", "timeout", "too-much-output"]
_running: set[int] = set()


@dataclass(frozen=True)
class Launch:
    """`shown` and `writable` map a path inside the sandbox to a path on this machine; `cwd` is an inside path."""

    command: Sequence[str]
    cwd: str
    shown: Mapping[str, Path] = field(default_factory=dict)
    writable: Mapping[str, Path] = field(default_factory=dict)
    hidden: Sequence[Path] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    network: bool = False
    timeout: float = 30
    output_limit: int = OUTPUT_LIMIT


@dataclass(frozen=True)
class Execution:
    ending: Ending
    exit_code: int
    stdout: bytes
    stderr: bytes


def already_inside() -> bool:
    """Whether ams itself was started in one of its sandboxes. The variable alone could be left over in a shell."""
    return INSIDE in os.environ and Path("/.ams-sandbox").exists()


@cache
def problem() -> str | None:
    """Why no sandbox can start here, or None if one can."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    trial = subprocess.run(wrap(Launch(["true"], "/")), env=environment({}), capture_output=True, check=False)
    return f"bubblewrap does not start ({trial.stderr.decode(errors='replace').strip()})" if trial.returncode else None


def require() -> None:
    if cause := problem():
        raise UnavailableError("the sandbox", cause, _REMEDY)


def environment(extra: Mapping[str, str]) -> dict[str, str]:
    """A clean environment in which `python` is the interpreter that runs ams."""
    path = f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin"
    return {"PATH": path, "HOME": "/tmp", "LANG": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1", **extra}


@cache
def _always_shown() -> tuple[str, ...]:
    # An editable install keeps our two packages outside the interpreter's prefixes.
    specs = filter(None, map(find_spec, ("ams", "ams_chip8")))
    packages = [str(Path(spec.origin).parent) for spec in specs if spec.origin]
    shown = [path for path in _SYSTEM if Path(path).exists()]
    for path in sorted({sys.prefix, sys.base_prefix, os.path.realpath(sys.base_prefix), *packages} - {"/"}):
        if not any(Path(path).is_relative_to(outer) for outer in shown):
            shown.append(path)
    return tuple(shown)


@cache
def _size_limit() -> tuple[str, ...]:
    """Bubblewrap has --size from version 0.7, and not when it is setuid."""
    limit = "--size", str(SCRATCH_LIMIT)
    trial = ["bwrap", "--ro-bind", "/", "/", *limit, "--tmpfs", "/tmp", "true"]
    return () if subprocess.run(trial, capture_output=True, check=False).returncode else limit


def wrap(launch: Launch) -> list[str]:
    """The bubblewrap command line for a launch."""
    line = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--new-session"]
    line += ["--cap-drop", "ALL", "--hostname", "sandbox", "--setenv", INSIDE, "1", "--dir", "/.ams-sandbox"]
    line += ["--proc", "/proc", "--dev", "/dev", *_size_limit(), "--tmpfs", "/tmp"]
    for path in _always_shown():
        line += ["--ro-bind", path, path]
    for private in map(os.path.realpath, launch.hidden):
        if any(private.startswith(path + "/") for path in _always_shown()) and Path(private).is_dir():
            line += ["--tmpfs", private]
    if launch.network:
        line.append("--share-net")
        for path in _NETWORK:
            line += ["--ro-bind-try", path, path]
    for flag, mounts in (("--bind", launch.writable), ("--ro-bind", launch.shown)):
        for inside, outside in mounts.items():
            line += [flag, str(outside), inside]
    return [*line, "--remount-ro", "/", "--chdir", launch.cwd, "--", *launch.command]


def execute(launch: Launch, *, sandboxed: bool = True, sink: IO[bytes] | None = None) -> Execution:
    """Run to the end or to a limit. With no sandbox nothing is mounted: give paths on this machine.

    With a `sink`, standard output goes there as it comes and is not held in memory.
    """
    if sandboxed:
        require()
    try:
        child = subprocess.Popen(
            wrap(launch) if sandboxed else launch.command,
            cwd=None if sandboxed else launch.cwd,
            env=environment({**({INSIDE: "1"} if already_inside() else {}), **launch.env}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        return Execution("exited", 127, b"", str(error).encode())
    stdout, stderr = io.BytesIO(), bytearray()
    _running.add(child.pid)
    with child:
        try:
            ending = _collect(child, launch, sink or stdout, stderr)
        finally:
            _kill(child.pid)
    return Execution(ending, child.returncode, stdout.getvalue(), bytes(stderr))


def _kill(group: int) -> None:
    _running.discard(group)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


@atexit.register
def _kill_all() -> None:
    for group in list(_running):
        _kill(group)


def _collect(child: "subprocess.Popen[bytes]", launch: Launch, stdout: IO[bytes], stderr: bytearray) -> Ending:
    assert child.stdout
    assert child.stderr
    room, deadline = launch.output_limit, time.monotonic() + launch.timeout
    with selectors.PollSelector() as pipes:
        pipes.register(child.stdout, selectors.EVENT_READ)
        pipes.register(child.stderr, selectors.EVENT_READ)
        while pipes.get_map():
            if (left := deadline - time.monotonic()) <= 0:
                return "timeout"
            for pipe, _ in pipes.select(left):
                if not (chunk := os.read(pipe.fd, 1 << 16)):
                    pipes.unregister(pipe.fileobj)
                elif pipe.fileobj is child.stderr:
                    stderr += chunk
                    del stderr[:-STDERR_KEPT]
                else:
                    stdout.write(chunk[:room])
                    if (room := room - len(chunk)) < 0:
                        return "too-much-output"
    try:
        child.wait(max(deadline - time.monotonic(), 0.01))
    except subprocess.TimeoutExpired:
        return "timeout"
    return "exited"
