"""Appends survive kills, a full disk and each other."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from ams.errors import BadInputError, UnavailableError
from ams.records import kinds as k
from ams.registry.recording.create import create_registry
from ams.registry.recording.registry import Publisher
from ams.registry.storing import journal
from tests.lab import Lab, write
from tests.ledger.accidents import document, git
from tests.needs import need_sandbox

KILLS = int(os.environ.get("AMS_TEST_KILLS", "20"))
# Registers documents until it is stopped, or has done so many, and prints each id once it is acknowledged.
WRITER = """
import os, sys
from pathlib import Path
from ams.registry.recording.registry import Publisher
from ams.study.rules import register
import git

def work(root, count):
    for _ in range(count):
        name = os.urandom(8).hex()
        path = Path(root).with_name(name)
        path.write_text(name)
        with Publisher(root) as registry:
            os.write(1, register(registry, path).id.encode() + b"\\n")

if sys.argv[2] != "fork":
    work(sys.argv[1], int(sys.argv[2]))
for _ in sys.stdin if sys.argv[2] == "fork" else ():
    if not (child := os.fork()):
        os.setsid()
        os.write(1, b"%d\\n" % os.getpid())
        work(sys.argv[1], 10**6)
    os.write(1, b"ended %d\\n" % os.waitpid(child, 0)[1])
"""


def test_one_commit_for_a_command_with_no_git_user_and_nothing_else_in_it(tmp_path, monkeypatch):
    for name in "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM":
        monkeypatch.setenv(name, os.devnull)
    lab = Lab(tmp_path)
    git(lab.root, "add", write(lab.root / "private-notes.txt", "staged by the user"))
    lab.whole_study()
    assert git(lab.root, "log", "--format=%s").splitlines()[2] == "Record start, output (entries 3 to 4)"
    assert git(lab.root, "rev-list", "--count", "HEAD") == "6\n"
    assert git(lab.root, "status", "--short") == "A  private-notes.txt\n"


def test_kills_lose_no_acknowledged_entry(lab):
    chance, acknowledged = random.Random(1), set()
    line = [sys.executable, "-c", WRITER, lab.root, "fork"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as parent:
        for kill in range(KILLS):
            print(file=parent.stdin, flush=True)
            child = int(parent.stdout.readline())
            # Half of the kills come after an append, so that the next one is met at every stage.
            if kill % 2:
                acknowledged.add(parent.stdout.readline().strip())
            time.sleep(chance.uniform(0, 0.08))
            (os.killpg if chance.random() < 0.7 else os.kill)(child, signal.SIGKILL)
            while not (said := parent.stdout.readline()).startswith("ended"):
                acknowledged.add(said.strip())
            assert said == f"ended {signal.SIGKILL}\n"
            if kill % 10 == 0:
                assert acknowledged <= set(lab.verify().ledger.state.entries)
    document(lab, "last")
    assert len(acknowledged) >= KILLS // 2
    assert acknowledged <= set(lab.verify().ledger.state.entries)
    assert not git(lab.root, "status", "--short", "ledger")
    git(lab.root, "fsck")


@pytest.mark.parametrize("moves", range(7))
def test_a_death_between_any_two_moves(lab, monkeypatch, moves):
    real, done = journal.Path.replace, []

    def replace(path, target):
        if path.parent.name == "pending" and len(done) == moves:
            raise KeyboardInterrupt
        done.extend([path] * (path.parent.name == "pending"))
        return real(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(journal.Path, "replace", replace)
        try:
            document(lab, "first")
        except KeyboardInterrupt:
            assert moves < 6
    lab.verify()
    document(lab, "second")
    assert list(lab.verify().ledger.state.studies) == ["first", "second"]
    assert not git(lab.root, "status", "--short")


def test_eight_writers(lab):
    line = [sys.executable, "-c", WRITER, lab.root, "4"]
    writers = [subprocess.Popen(line, stdout=subprocess.PIPE, text=True) for _ in range(8)]
    acknowledged = {word for writer in writers for word in writer.communicate()[0].split()}
    assert [writer.returncode for writer in writers] == [0] * 8
    assert len(acknowledged) == 32
    assert acknowledged < set(lab.verify().ledger.state.entries)
    assert not git(lab.root, "status", "--short")


FILL = """
import os, sys
from pathlib import Path
from ams.errors import AmsError
from ams.registry.recording.create import create_registry
from ams.registry.recording.registry import Publisher
from ams.registry.verifying.verify import verify
from ams.study.rules import register

disk, scratch = map(Path, sys.argv[1:])
create_registry(disk / "r", "example.org/full", offline=True)
acknowledged, failures = set(), 0
for pages in range(0, 30):
    free = os.statvfs(disk).f_bavail
    (disk / "ballast").write_bytes(bytes(max(0, free - pages) * 4096))
    for name in f"tight{pages}", f"roomy{pages}":
        (scratch / name).write_text(name)
        try:
            with Publisher(disk / "r") as registry:
                acknowledged.add(register(registry, scratch / name).id)
        except (AmsError, OSError):
            assert name.startswith("tight")
            failures += 1
        assert acknowledged <= set(verify(disk / "r").ledger.state.entries)
        (disk / "ballast").unlink(missing_ok=True)
assert failures > 5
os.execvp("git", ["git", "-C", disk / "r", "diff", "--exit-code", "HEAD"])
"""


def test_a_disk_that_fills_at_every_stage(tmp_path):
    need_sandbox()
    (disk := tmp_path / "disk").mkdir()
    small = ["bwrap", "--dev-bind", "/", "/", "--size", str(8 << 20), "--tmpfs", disk]
    done = subprocess.run([*small, sys.executable, "-c", FILL, disk, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_entries_roll_over_into_a_second_file(lab):
    from ams.registry.storing.identities import Keyring

    other = str(Keyring().add("other").public)
    for count in 254, 1, 3:
        with lab.open() as registry, registry.batch() as batch:
            for _ in range(count):
                batch.add(k.Grant(other, "runner"))
    assert len(lab.verify().ledger.entries) == 259
    assert (lab.root / "ledger/entries/000001").read_bytes().count(b"ams-entry/v1") == 3


def test_nothing_is_signed_on_top_of_a_changed_ledger(lab):
    from ams.errors import CheckFailedError

    document(lab, "first")
    entries = lab.root / "ledger/entries/000000"
    entries.write_bytes(entries.read_bytes().replace(b"first", b"firzt"))
    with pytest.raises(CheckFailedError, match="entry 1"):
        document(lab, "second")


def test_a_clone_that_is_behind_signs_no_fork(lab, tmp_path, private_home):
    git(tmp_path, "clone", "-q", lab.root, "clone")
    document(lab, "first")
    lab.root = tmp_path / "clone"
    with pytest.raises(BadInputError, match="fork of the ledger last signed"):
        document(lab, "second")
    shutil.rmtree(private_home / "ledgers")
    with pytest.raises(BadInputError, match="fork of origin/"):
        document(lab, "second")
    git(lab.root, "pull", "-q", "--ff-only")
    document(lab, "second")
    shutil.rmtree(tmp_path / "registry")
    with pytest.raises(UnavailableError, match="--assume-current"):
        document(lab, "third")
    assert document(lab, "third", assume_current=True).index == 3


@pytest.mark.parametrize("origin", ["", "two words", "https://example.org", "a+b", "ams-entry/v1", "x" * 201])
def test_a_bad_origin_makes_nothing(tmp_path, origin):
    with pytest.raises(BadInputError, match="origin"):
        create_registry(tmp_path / "new", origin)
    assert not (tmp_path / "new").exists()


def test_init_keeps_what_is_there(tmp_path):
    write(tmp_path / ".gitignore", "mine\n")
    create_registry(tmp_path, "example.org/a", offline=True)
    assert (tmp_path / ".gitignore").read_text().startswith("mine\n/site/")
    with pytest.raises(BadInputError, match="already"):
        create_registry(tmp_path, "example.org/b")


def test_the_private_home_is_private_and_outside(lab, private_home, monkeypatch):
    assert private_home.stat().st_mode & 0o777 == 0o700
    assert (private_home / "identities/default").stat().st_mode & 0o777 == 0o600
    monkeypatch.setenv("AMS_HOME", str(lab.root / "home"))
    with pytest.raises(BadInputError, match="inside the registry"):
        Publisher(lab.root)


@pytest.mark.parametrize(
    ("url", "tool"), [("https://example.org/a", "git+https://example.org/a@c0"), ("file:///a", "")]
)
def test_init_pins_the_git_url_that_ams_came_from(tmp_path, monkeypatch, url, tool):
    record = json.dumps({"url": url, "vcs_info": {"commit_id": "c0"}})
    monkeypatch.setattr("importlib.metadata.distribution", lambda name: SimpleNamespace(read_text=lambda file: record))
    assert create_registry(tmp_path, "example.org/a", offline=True).settings.tool == tool
