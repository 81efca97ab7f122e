"""The sandbox's first back end. Bubblewrap has no limits of its own, so ams measures a sandbox while it runs.

A limit on address space would be simpler, and would stop the many libraries that reserve far more than they use.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from ams.execution import view
from ams.execution.confined import Confined, Stream, is_over_disk
from ams.execution.launch import INSIDE, MARKER, Breach, Launch

APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_IN_MEMORY = ("/tmp", "/dev/shm")
_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--hostname", "sandbox")


@cache
def problem() -> str | None:
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    trial = subprocess.run(line(Launch(["true"], "/")), env=view.environment({}), capture_output=True, check=False)
    return f"bubblewrap does not start ({trial.stderr.decode(errors='replace').strip()})" if trial.returncode else None


def remedy() -> str:
    if not shutil.which("bwrap"):
        return "Install bubblewrap (on Linux, such as with `apt-get install bubblewrap`)"
    if APPARMOR.is_file() and APPARMOR.read_text().strip() == "1":
        return (
            "AppArmor forbids it user namespaces, as on Ubuntu 24.04. "
            f"Allow them with `sudo sysctl kernel.{APPARMOR.name}=0`"
        )
    return "Allow unprivileged user namespaces"


@cache
def _program() -> str:
    return shutil.which("bwrap") or "bwrap"


@cache
def _takes_size() -> bool:
    """Bubblewrap has --size from version 0.7, and not when it is setuid."""
    trial = [_program(), "--ro-bind", "/", "/", "--size", "4096", "--tmpfs", "/tmp", "true"]
    return not subprocess.run(trial, capture_output=True, check=False).returncode


@cache
def _system_link(path: str) -> str | None:
    """Where /bin and its like lead. A link is made much faster than a mount."""
    target = os.path.realpath(path)
    return target if target == f"/usr{path}" else None


def line(launch: Launch, options: Sequence[str] = ()) -> list[str]:
    words = [_program(), *options, *_ISOLATION, "--setenv", INSIDE, "1", "--dir", MARKER]
    words += ["--proc", "/proc", "--dev", "/dev", *(["--share-net"] if launch.network else [])]
    for folder in _IN_MEMORY:
        words += [*(("--size", str(launch.limits.disk_mb << 20)) if _takes_size() else ()), "--tmpfs", folder]
    read_only = ["/dev", "/"]
    for mount in view.mounts(launch):
        if mount.access == "blank":
            words += ["--tmpfs", mount.inside]
            read_only.append(mount.inside)
        elif mount.inside == mount.outside and (target := _system_link(mount.inside)):
            words += ["--symlink", target, mount.inside]
        else:
            words += ["--bind" if mount.access == "write" else "--ro-bind", mount.outside, mount.inside]
    for folder in read_only:
        words += ["--remount-ro", folder]
    return [*words, "--chdir", launch.cwd, "--", *launch.command]


class Bubblewrap(Confined):
    def __init__(self, launch: Launch, streams: Sequence[Stream]) -> None:
        # Bubblewrap writes its child's id here, and an exit code only if the command did start.
        self._status = os.fdopen(os.memfd_create("status"), "rb", buffering=0)
        self._said = b""
        number = self._status.fileno()
        env = view.environment({**view.library(launch), **launch.env}, launch.python)
        super().__init__(launch, line(launch, ["--json-status-fd", str(number)]), env, streams, pass_fds=[number])

    def _read_status(self) -> bytes:
        with suppress(OSError, ValueError):
            self._said = os.pread(self._status.fileno(), 4096, 0)
        return self._said

    def close(self) -> None:
        super().close()
        self._read_status()
        self._status.close()

    def start_failure(self, stderr: bytes) -> str | None:
        started = b"exit-code" in self._said or stderr.startswith(b"bwrap: execvp")
        return None if started or self.process.returncode <= 0 else stderr.decode(errors="replace").strip()

    def measure(self) -> Breach | None:
        limits, in_memory = self.launch.limits, 0
        with suppress(OSError):
            if root := self._root():
                processes = [path for path in (root / "proc").iterdir() if path.name.isdigit()]
                statuses = [_numbers(path / "status") for path in processes[: limits.processes + 1]]
                if sum(status.get("Threads", 1) for status in statuses) > limits.processes:
                    return "too-many-processes"
                if _is_over_memory(processes, statuses, limits.memory_mb << 10):
                    return "too-much-memory"
                in_memory = sum(shutil.disk_usage(f"{root}{folder}").used for folder in _IN_MEMORY)
        over = is_over_disk(self.launch.writable.values(), (limits.disk_mb << 20) - in_memory)
        return "too-much-disk" if over else None

    def _root(self) -> Path | None:
        """The sandbox's own root folder. While it is being set up, this machine's is in that place."""
        child = re.search(rb'"child-pid": (\d+)', self._read_status())
        root = Path(f"/proc/{int(child[1])}/root") if child and self.process.returncode is None else None
        return root if root and (root / "proc").stat().st_dev != Path("/proc").stat().st_dev else None


def _numbers(file: Path) -> dict[str, int]:
    """The figures in a file of /proc, or none if its process has gone."""
    try:
        text = file.read_text(errors="replace")
    except OSError:
        return {}
    return {name: int(value) for name, value in re.findall(r"^(\w+):\s+(\d+)", text, re.MULTILINE)}


def _is_over_memory(processes: list[Path], statuses: list[dict[str, int]], kilobytes: int) -> bool:
    resident = [sum(status.get(name, 0) for name in ("RssAnon", "RssShmem", "VmSwap")) for status in statuses]
    if sum(resident) <= kilobytes:
        return False
    # Forks share pages. Counting each page once is slower, so it is done only now.
    total = 0
    for process, rough in zip(processes, resident, strict=True):
        shares = _numbers(process / "smaps_rollup")
        if "Pss" in shares:
            total += shares["Pss"] - shares.get("Pss_File", 0) + shares.get("SwapPss", 0)
        elif "RssAnon" in _numbers(process / "status"):
            total += rough
    return total > kilobytes
