"""A Python with given packages: resolved by uv to pins, and built from those pins into a cache.

Pins are a requirements file that pip reads too. They hold versions and hashes, and never an address.

    # python 3.12
    --no-binary=sgmllib3k
    bandit==1.8.6 --hash=sha256:3348e934... --hash=sha256:dbfe9c25...
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from ams.errors import BadInputError, UnavailableError

THIS_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
MAX_PINS_BYTES = 4 << 20
HEADER = "# python "
_NAME, _MARKER = r"[A-Za-z0-9][A-Za-z0-9._-]*", r"(?: *;[\w .'\"()<>=!~*-]+?)?"
_VERSION = re.compile(r"3\.\d{1,2}(\.\d{1,3})?")
_REQUIREMENT = re.compile(rf"{_NAME}(\[[\w, .-]+\])? *([<>=!~][\w <>=!~.*+,-]+)?{_MARKER}")
_PIN = re.compile(rf"({_NAME})==([\w.!+]+){_MARKER}(?: --hash=sha256:[0-9a-f]{{64}})+")
_FROM_SOURCE = re.compile(rf"--no-binary=({_NAME})")
_ARCHIVES = (".whl", ".zip", ".tar.gz", ".tgz")
_BUILT = ".ams-built"


@dataclass(frozen=True)
class Pins:
    """Pins may come from a stranger's ledger, so `read_pins` lets nothing but these three kinds of line through."""

    text: str

    @property
    def python(self) -> str:
        return self.text.partition("\n")[0].removeprefix(HEADER)

    @property
    def versions(self) -> dict[str, str]:
        return {pin[1]: pin[2] for pin in map(_PIN.fullmatch, self.text.splitlines()) if pin}


def read_pins(data: bytes, where: object) -> Pins:
    first, *lines = data[:MAX_PINS_BYTES].decode("utf-8-sig", errors="replace").splitlines() or [""]
    remedy = "Use the file as ams wrote it."
    if len(data) > MAX_PINS_BYTES:
        raise BadInputError(where, "it is larger than 4 MiB, the limit", remedy)
    if not (first.startswith(HEADER) and _VERSION.fullmatch(first.removeprefix(HEADER))):
        raise BadInputError(where, f"its first line is not like '{HEADER}3.12'", remedy)
    for number, line in enumerate(lines, 2):
        if line.strip() and not (_PIN.fullmatch(line) or _FROM_SOURCE.fullmatch(line)):
            raise BadInputError(f"{where}, line {number}", "it is not a package with its version and hashes", remedy)
    return Pins("".join(f"{line}\n" for line in (first, *lines) if line.strip()))


def requirements_in(text: str) -> tuple[str, ...]:
    """The packages of a requirements file, without its comments and hashes."""
    lines = re.sub(r"\\\r?\n|(^|\s)(#.*|--hash=\S+)", " ", text, flags=re.MULTILINE).splitlines()
    return tuple(filter(None, map(str.strip, lines)))


def pin(
    python: str | None, packages: Sequence[str], *, alone: Sequence[str] = (), from_source: Sequence[str] = ()
) -> Pins:
    """Resolve `packages` with their dependencies, and `alone` without theirs, for every platform. `alone` wins.

    Only wheels are taken, since building runs a package's code outside any sandbox. `from_source` names exceptions.
    """
    python = python or THIS_PYTHON
    if not _VERSION.fullmatch(python):
        raise BadInputError(python, "it is not a version of Python", 'Write one such as "3.12".')
    for wanted in (*packages, *alone, *from_source):
        if not _REQUIREMENT.fullmatch(wanted) or wanted.endswith(_ARCHIVES):
            cause = "it is not a package's name and version, and an address or a path could not be published"
            raise BadInputError(wanted, cause, 'Write it like "bandit==1.8.6".')
    lines = [f"--no-binary={name}" for name in from_source]
    options = ["--python", sys.executable, "--python-version", python, "--only-binary=:all:", *lines]
    options += ["--universal", "--generate-hashes", "--no-header", "--no-annotate"]
    remedy = "Check the names, the versions and the network. List a package that has no wheel under `from_source`."

    def resolve(group: Sequence[str], *more: str) -> list[str]:
        if not group:
            return []
        resolved = _uv(["pip", "compile", "-", *options, *more], "\n".join(group), ", ".join(group), remedy)
        return [line for line in re.sub(r" \\\n +", " ", resolved).splitlines() if line[:1].isalnum()]

    fixed = resolve(alone, "--no-deps")
    names = {line.partition("==")[0] for line in fixed}
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as constraints:
        print(*fixed, sep="\n", file=constraints, flush=True)
        others = resolve(packages, "--constraints", constraints.name)
    lines += [*(line for line in others if line.partition("==")[0] not in names), *fixed]
    if bare := [line for line in lines if not (_PIN.fullmatch(line) or _FROM_SOURCE.fullmatch(line))]:
        raise UnavailableError(bare[0], "the package index gives no hash for it", "Use an index that does.")
    return read_pins("\n".join([HEADER + python, *dict.fromkeys(lines)]).encode(), ", ".join((*packages, *alone)))


def build(pins: Pins) -> Path:
    """The interpreter of an environment with exactly these packages. Give it to a sandbox as `Launch.python`."""

    def make(folder: Path) -> None:
        remedy = f"Install Python {pins.python}, such as with `uv python install {pins.python}`."
        wanted = sys.executable if pins.python == THIS_PYTHON else pins.python
        _uv(["venv", "--no-project", "--python", wanted, str(folder)], "", f"Python {pins.python}", remedy)
        python = str(folder / "bin/python")
        _install(pins, ["--python", python])
        # A sandbox cannot keep bytecode. With -S no package's start-up file runs here, as it would under uv.
        subprocess.run([python, "-I", "-S", "-m", "compileall", "-qq", str(folder / "lib")], check=False)

    return _cached(pins.text, make) / "bin/python"


def build_for_image(pins: Pins) -> Path:
    """A folder of these packages for a Linux image's own Python: put it on PYTHONPATH, and its `bin` on PATH."""

    def make(folder: Path) -> None:
        machine = os.uname().machine.replace("arm64", "aarch64")
        target = ["--python-version", pins.python, "--python-platform", f"{machine}-unknown-linux-gnu"]
        _install(pins, ["--python", sys.executable, "--target", str(folder), *target])
        for script in folder.glob("bin/*"):
            first, _, rest = script.read_bytes().partition(b"\n")
            if first.startswith(b"#!") and b"python" in first:
                script.write_bytes(b"#!/usr/bin/env python3\n" + rest)

    return _cached(f"image\n{pins.text}", make)


def _install(pins: Pins, options: list[str]) -> None:
    if pins.versions:
        # Copies, so that nothing done to an environment reaches uv's cache.
        safe = ["--require-hashes", "--no-deps", "--only-binary=:all:", "--link-mode=copy"]
        safe += [found[0] for found in _FROM_SOURCE.finditer(pins.text)]
        _uv(["pip", "install", "-r", "-", *safe, *options], pins.text, "the pinned packages", "Check the network.")


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("AMS_CACHE") or user_cache_path("ams")).absolute() / "environments"


def _cached(description: str, make: Callable[[Path], None]) -> Path:
    folder = cache_folder() / hashlib.sha256(description.encode()).hexdigest()[:24]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        python = folder / "bin/python"
        if not (folder / _BUILT).exists() or (python.is_symlink() and not python.exists()):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            (folder / _BUILT).touch()
    return folder


def _search_path() -> str:
    """PATH with pyenv's Pythons in place of its shims, which fail for each version that is not the chosen one."""
    folders: list[Path] = []
    for folder in map(Path, os.get_exec_path()):
        versions = sorted(folder.parent.glob("versions/3*/bin")) if folder.name == "shims" else []
        folders += versions or [folder]
    return os.pathsep.join(map(str, folders))


def _uv(words: list[str], given: str, about: str, remedy: str) -> str:
    from uv import find_uv_bin

    env = os.environ | {"PATH": _search_path()}
    if os.environ.get("AMS_LOOPBACK_ONLY"):
        env["UV_PYTHON_DOWNLOADS"] = "never"
    # From the root folder, so that no project's own settings apply.
    line = [find_uv_bin(), "--quiet", "--color=never", *words]
    done = subprocess.run(line, input=given, env=env, cwd="/", capture_output=True, text=True, check=False)
    if done.returncode:
        raise UnavailableError(about, f"uv says: {' '.join(done.stderr.split())[:1500]}", remedy)
    return done.stdout
