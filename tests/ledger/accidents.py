"""What people do to a registry with git, and the question that matters afterwards."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from ams.registry.storing import home
from ams.registry.verifying.verify import verify
from ams.study.rules import register
from tests.lab import write


def git(root, *words, check=True):
    line = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", "-C", root, *words]
    done = subprocess.run(line, capture_output=True, text=True)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done.stdout


def document(lab, name, **options):
    with lab.open(**options) as registry:
        return register(registry, write(lab.folder / name, name))


def fresh_clone(root):
    """The verified ledger of a new clone."""
    with tempfile.TemporaryDirectory() as folder:
        git(folder, "clone", "-q", Path(root).absolute(), "clone")
        return verify(Path(folder, "clone")).ledger


def forget_what_was_signed(lab):
    """What a dishonest publisher does in order to sign a fork."""
    shutil.rmtree(home.home() / "ledgers")
    git(lab.root, "update-ref", "-d", "refs/ams/recorded")


def doctor(root, **options):
    """Everything that is not simply fine, as `ams doctor` prints it."""
    from ams.study.doctor import Doctor

    found = Doctor(root, **options).examine()
    return "\n".join(f"{each.area} {each.status} {each.text}" for each in found if each.status != "fine")


class Killed(BaseException):
    pass


_CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "subprocess.Popen"}
_changes_left = []


def _count_change(event, arguments):
    if _changes_left and (event in _CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))):
        _changes_left[0] -= 1
        if _changes_left[0] < 0 and not str(arguments[0]).endswith("lock"):
            raise Killed


@cache
def _watch_changes():
    sys.addaudithook(_count_change)


@contextmanager
def killed_after(changes):
    """A kill without a process: after so many changes to the disk every further one fails, so nothing tidies up."""
    _watch_changes()
    _changes_left.append(changes)
    try:
        with suppress(Killed):
            yield
    finally:
        _changes_left.clear()
