"""Which of this machine's folders a sandbox shows: programs and libraries, and never the folder that holds them.

A prefix may be someone's project, as after `python -m venv .`, and /usr has /usr/src/app. So neither is shown whole.
"""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from ams.errors import BadInputError
from ams.execution.launch import Launch

# Where another Python than ams's own finds the package `ams`, without its dependencies.
LIBRARY = "/ams-library"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
_PROGRAMS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec")
_SYSTEM = (
    *(f"/{name}" for name in _PROGRAMS),
    *(f"{prefix}/{name}" for prefix in ("/usr", "/usr/local") for name in (*_PROGRAMS, "share", "include")),
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/pki/ca-trust/extracted",
    "/etc/ca-certificates/extracted",
)
_OF_AN_INSTALLATION = ("bin", "lib", "lib64", "libexec", "ssl", "share/zoneinfo")
_OF_A_VENV = ("bin", "pyvenv.cfg", "lib*/python3*", "lib/pypy3*")
# Some tools, such as Semgrep, do not start without the public roots of TLS, even offline.
_ROOTS = ("/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/ca-bundle.pem")
_NETWORK = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl/certs", "/etc/pki/tls/certs", _ROOTS[1])
# A sandbox shows ams itself, and ams comes with the labels of the key of published scorers.
_LABELS = Path(__file__).resolve().parents[1] / "testbed/published/data"


@dataclass(frozen=True)
class Mount:
    inside: str
    access: Literal["read", "write", "blank"]
    outside: str = ""


def environment(extra: Mapping[str, str], python: Path | None = None) -> dict[str, str]:
    """A clean environment in which `python` is the given interpreter, or else the one that runs ams."""
    path = f"{Path(python or sys.executable).absolute().parent}:{SYSTEM_PATH}"
    return {"PATH": path, "HOME": "/tmp", "LANG": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1", **extra}


def library(launch: Launch) -> dict[str, str]:
    """The setting with which another Python finds LIBRARY."""
    return {"PYTHONPATH": LIBRARY} if launch.python or launch.image else {}


def mounts(launch: Launch) -> list[Mount]:
    """Everything that the launch sees of this machine, each folder before those within it."""
    found = [] if launch.image else list(_machine(launch.python, tuple(launch.hidden), launch.network))
    if library(launch):
        found += [Mount(f"{LIBRARY}/{package.name}", "read", str(package)) for package in _our_packages()]
    found += [
        Mount(str(mount.inside / _LABELS.relative_to(outside)), "blank")
        for mount in found
        if mount.access == "read" and _LABELS.is_relative_to(outside := _resolved(mount.outside))
    ]
    found += [Mount(inside, "write", str(outside)) for inside, outside in launch.writable.items()]
    return found + [Mount(inside, "read", str(outside)) for inside, outside in launch.shown.items()]


def folders(python: Path | None = None) -> list[Path]:
    """The system's folders and files, and those of a Python. None lies within another."""
    wanted = {*map(Path, _SYSTEM), *_of_python(Path(python or sys.executable).absolute())}
    present = {path for path in (*wanted, *(() if python else _our_packages())) if path.exists()}
    return sorted(path for path in present if present.isdisjoint(path.parents))


def shows(program: Path, python: Path | None) -> bool:
    """Whether a program is in those folders, and not just a link out of them."""
    return any(program.resolve().is_relative_to(folder.resolve()) for folder in folders(python))


@cache
def _machine(python: Path | None, hidden: tuple[Path, ...], network: bool) -> tuple[Mount, ...]:
    shown = folders(python)
    found = {Mount(str(path), "read", str(path)) for path in shown}
    found |= {Mount(path, "read", path) for path in (_NETWORK if network else _ROOTS) if Path(path).exists()}
    python = Path(python or sys.executable).absolute()
    found.update(_covers(python))
    needed = [*_of_python(python), *_our_packages()]
    for private in (path.resolve() for path in hidden if path.is_dir()):
        for folder in (folder for folder in shown if private.is_relative_to(folder.resolve())):
            if private == folder.resolve():
                raise BadInputError(private, "it must stay hidden, and the sandbox needs it", "Work in another folder.")
            blank = folder / private.relative_to(folder.resolve())
            found.add(Mount(str(blank), "blank"))
            found |= {Mount(str(path), "read", str(path)) for path in needed if blank in path.parents}
    return tuple(sorted(found, key=lambda mount: Path(mount.inside).parts))


def _covers(python: Path) -> Iterator[Mount]:
    """Cover what is no program in a virtual environment's `bin`. People export secrets in its `activate`."""
    for path in python.parent.iterdir() if (python.parent.parent / "pyvenv.cfg").is_file() else ():
        if path.is_dir() and not path.is_symlink():
            yield Mount(str(path), "blank")
        elif path.is_file() and not path.is_symlink() and (not os.access(path, os.X_OK) or path.name == "activate"):
            yield Mount(str(path), "read", os.devnull)


@cache
def _resolved(path: str) -> Path:
    return Path(path).resolve()


@cache
def _our_packages() -> tuple[Path, ...]:
    """An editable install keeps them outside the interpreter's folders."""
    specs = filter(None, map(find_spec, ("ams", "ams_chip8")))
    return tuple(Path(spec.origin).parent for spec in specs if spec.origin)


@cache
def _of_python(python: Path) -> tuple[Path, ...]:
    venv, base = python.parent.parent, _base_prefix(python)
    places = [(prefix, name) for prefix in {base, base.resolve()} for name in _OF_AN_INSTALLATION]
    places += [(venv, name) for name in _OF_A_VENV if (venv / "pyvenv.cfg").is_file()]
    found = [path for prefix, name in places for path in prefix.glob(name)]
    return (*found, *(link for link in _links(python) if set(found).isdisjoint(link.parents)))


def _links(path: Path) -> Iterator[Path]:
    """The path, and each that it leads through."""
    yield path
    if path.is_symlink():
        yield from _links(Path(os.path.normpath(path.parent / path.readlink())))


def _base_prefix(python: Path) -> Path:
    if python == Path(sys.executable):
        return Path(sys.base_prefix)
    # With -S no package's start-up file runs, as it would here, outside any sandbox.
    line = [str(python), "-I", "-S", "-c", "import sys; print(sys.base_prefix)"]
    try:
        return Path(subprocess.run(line, capture_output=True, text=True, timeout=60, check=True).stdout.strip())
    except (OSError, subprocess.SubprocessError):
        raise BadInputError(python, "it does not start as a Python", "Name one, such as .venv/bin/python.") from None
