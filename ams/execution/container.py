"""The sandbox's second back end: Podman or Docker, whose kernel limits hold memory and processes.

With an image, that is the system which a command sees. With none, an empty image gets the same folders of this machine
as bubblewrap would show, so nothing has to be downloaded.
"""

import csv
import io
import json
import os
import re
import secrets
import shutil
import subprocess
import tarfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from ams.errors import UnavailableError
from ams.execution import view
from ams.execution.confined import Confined, Stream, is_over_disk
from ams.execution.launch import INSIDE, MARKER, Breach, Launch

ENGINES = ("podman", "docker")
_EMPTY = "localhost/ams-empty:1"
_ENGINE_FAILED = 125
_PLENTY = 32_768
_OWNER = f"ams.owner={secrets.token_hex(8)}"
_ISOLATION = ("--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--security-opt=label=disable")
# A shell as the first process reaps orphans, which would otherwise use up a long-lived worker's processes.
_INIT = ("/bin/sh", "-c", '"$@"; exit', "sandbox")
# The engine's client reads these too, so their values go on its command line. No other value does: it may be a secret.
_SHARED_NAMES = ("PATH", "HOME", "LANG", "PYTHONPATH", "TMPDIR")
# A container outlives its client. This waits for the end of ams, however that comes, and removes what is left.
_JANITOR = 'read -r _; for id in $("$0" ps -aq --filter "label=$1"); do "$0" kill "$id"; "$0" rm -f "$id"; done'


@dataclass(frozen=True)
class Engine:
    name: str
    program: str
    rootless: bool

    def ask(self, *words: str, given: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
        return subprocess.run([self.program, *words], input=given, capture_output=True, check=False)


@dataclass(frozen=True)
class Image:
    id: str
    path: str


def _last_line(stderr: bytes) -> str:
    return stderr.decode(errors="replace").strip().rpartition("\n")[2]


@cache
def find_engine(name: str) -> Engine | str:
    """The engine, or why it cannot be used."""
    if not (program := shutil.which(name)):
        return f"{name} is not installed"
    form = "{{.Host.Security.Rootless}}" if name == "podman" else "{{.SecurityOptions}}"
    info = Engine(name, program, False).ask("info", "--format", form)
    if info.returncode:
        return f"{name} does not answer ({_last_line(info.stderr)})"
    return Engine(name, program, b"true" in info.stdout or b"rootless" in info.stdout)


@cache
def find_image(engine: Engine, name: str | None) -> Image:
    """Fetch a named image, or make the empty one, unless it is here already."""
    inspect = "image", "inspect", name or _EMPTY
    if (found := engine.ask(*inspect)).returncode:
        if not name:
            failed = engine.ask("import", "-", _EMPTY, given=_empty_tar()).stderr
        elif "@" not in name or os.environ.get("AMS_LOOPBACK_ONLY"):
            failed = b"it is not on this machine"
        else:
            failed = engine.ask("pull", name).stderr
        if (found := engine.ask(*inspect)).returncode:
            cause = f"{engine.name} cannot get this image ({_last_line(failed)})"
            raise UnavailableError(name or _EMPTY, cause, f"Use `{engine.name} pull` or `{engine.name} load`.")
    (described,) = json.loads(found.stdout)
    settings = dict(each.partition("=")[::2] for each in (described.get("Config") or {}).get("Env") or ())
    return Image(described["Id"], settings.get("PATH", view.SYSTEM_PATH))


def _empty_tar() -> bytes:
    buffer, folder = io.BytesIO(), tarfile.TarInfo("tmp")
    folder.type, folder.mode = tarfile.DIRTYPE, 0o1777
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(folder)
    return buffer.getvalue()


def _environment(launch: Launch, image: Image) -> dict[str, str]:
    own = {"PATH": image.path} if launch.image else {}
    return view.environment({INSIDE: "1", **own, **view.library(launch), **launch.env}, launch.python)


def _mount(engine: Engine, mount: view.Mount) -> str:
    kind = ["type=tmpfs"] if mount.access == "blank" else ["type=bind", f"source={os.path.realpath(mount.outside)}"]
    fields = [*kind, f"target={mount.inside}", *([] if mount.access == "write" else ["ro=true"])]
    if mount.access == "blank" and engine.name == "podman":  # It would fill the folder with what it is to hide.
        fields.append("notmpcopyup")
    # Both engines read the fields as CSV, and a path may hold a comma.
    csv.writer(text := io.StringIO(), lineterminator="").writerow(fields)
    return f"--mount={text.getvalue()}"


def _ulimits() -> list[str]:
    """Podman would otherwise ask for more than a nested machine may grant."""
    import resource

    hard = {
        "nofile": resource.getrlimit(resource.RLIMIT_NOFILE)[1],
        "nproc": resource.getrlimit(resource.RLIMIT_NPROC)[1],
    }
    most = {name: min(limit, _PLENTY) for name, limit in hard.items() if limit != resource.RLIM_INFINITY}
    return [f"--ulimit={name}={limit}:{limit}" for name, limit in most.items()]


def line(engine: Engine, launch: Launch, options: Sequence[str] = ()) -> list[str]:
    image, limits = find_image(engine, launch.image), launch.limits
    words = [engine.program, "run", *options, "--rm", "--pull=never", "--log-driver=none", f"--label={_OWNER}"]
    words += [*_ISOLATION, "--hostname=sandbox", f"--network={'host' if launch.network else 'none'}"]
    words += [f"--memory={limits.memory_mb}m", f"--memory-swap={limits.memory_mb}m", f"--pids-limit={limits.processes}"]
    words += [f"--tmpfs=/tmp:rw,exec,mode=1777,size={limits.disk_mb}m", f"--shm-size={limits.disk_mb}m"]
    if engine.name == "podman":
        words += ["--read-only-tmpfs=false", "--http-proxy=false", "--image-volume=ignore", *_ulimits()]
    words += [_mount(engine, mount) for mount in (*view.mounts(launch), view.Mount(MARKER, "blank"))]
    # In a rootless container, root is the user who started it.
    words.append("--user=0:0" if engine.rootless else f"--user={os.getuid()}:{os.getgid()}")
    for name, value in _environment(launch, image).items():
        words.append(f"--env={name}={value}" if name in _SHARED_NAMES else f"--env={name}")
    program, *rest = launch.command if launch.image else (*_INIT, *launch.command)
    entry = json.dumps([program]) if engine.name == "podman" else program
    return [*words, f"--workdir={launch.cwd}", f"--entrypoint={entry}", image.id, *rest]


def client_environment(engine: Engine, launch: Launch) -> dict[str, str]:
    given = _environment(launch, find_image(engine, launch.image))
    return {**os.environ, **{name: value for name, value in given.items() if name not in _SHARED_NAMES}}


@cache
def _janitor(engine: Engine) -> "subprocess.Popen[bytes]":
    quiet = subprocess.DEVNULL
    words = ["sh", "-c", _JANITOR, engine.program, _OWNER]
    return subprocess.Popen(words, cwd="/", stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)


class Container(Confined):
    def __init__(self, engine: Engine, launch: Launch, streams: Sequence[Stream]) -> None:
        _janitor(engine)
        self._engine, self._name = engine, f"ams-{secrets.token_hex(8)}"
        options = [f"--name={self._name}", *([] if streams[0] == subprocess.DEVNULL else ["--interactive"])]
        super().__init__(launch, line(engine, launch, options), client_environment(engine, launch), streams)

    def measure(self) -> Breach | None:
        return (
            "too-much-disk" if is_over_disk(self.launch.writable.values(), self.launch.limits.disk_mb << 20) else None
        )

    def start_failure(self, stderr: bytes) -> str | None:
        said = stderr.decode(errors="replace").strip()
        own = said.startswith(("Error", "docker:")) and self.process.returncode in (_ENGINE_FAILED, 126)
        return said if own and not re.search("exec: |executable file|exec format", said) else None

    def _end(self) -> None:
        if self.process.poll() is None:
            super()._end()
            at_once = ["--time=0"] if self._engine.name == "podman" else []
            self._engine.ask("rm", "--force", *at_once, self._name)
