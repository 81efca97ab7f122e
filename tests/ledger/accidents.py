"""What people do to a registry with git, and the question that matters afterwards."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from ams.registry import home
from ams.registry.verify import verify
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
