"""Seeded sequences of recording, kills and git accidents. AMS_TEST_SEQUENCES=FIRST-LAST chooses the seeds.

One publisher has two clones on a desk, which share a private home, and a laptop with a home of its own. They keep the
two habits that the manual asks for, since nothing can know of entries that are only on another machine: they push
before changing machines, and after restoring a backup they go on in the clone that they recorded in last.
"""

import io
import os
import random
import shutil
import subprocess
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import pytest

from ams.errors import AmsError
from ams.registry.recording.histories import head_of
from ams.registry.recording.registry import Publisher
from ams.registry.storing import vcs
from ams.registry.storing.reading import read_ledger
from ams.registry.storing.source import Folder
from ams.site.build import build_site
from ams.site.scaffold import scaffold
from ams.study import reveal, rules
from ams.study.freezing import keys
from tests.lab import Lab, write
from tests.ledger.accidents import doctor, fresh_clone, git, killed_after

FIRST, LAST = map(int, os.environ.get("AMS_TEST_SEQUENCES", "1-3").split("-"))
STEPS = 8
HOMES = {"registry": "desk-home", "second": "desk-home", "laptop": "laptop-home"}
GIT_ACCIDENTS = [
    ["reset -q HEAD~1"],
    ["reset -q --hard HEAD~1", "clean -fdq"],
    ["reset -q --soft HEAD~1"],
    ["checkout -q --detach"],
    ["checkout -q HEAD~1"],
    ["checkout -q -B side"],
    ["checkout -q -B side HEAD~1"],
    ["checkout -q main"],
    ["checkout -q HEAD~1 -- ledger"],
    ["merge -q --no-edit side"],
    ["merge -q --no-ff --no-commit side"],
    ["rebase -q side"],
    ["revert --no-edit HEAD"],
    ["stash -q -u"],
    ["pull -q --no-rebase --no-edit"],
    ["pull -q --rebase"],
    ["add -A", "commit -q -m mine"],
]


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("start")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AMS_HOME", str(folder / "desk-home"))
        patch.setenv("GIT_TEMPLATE_DIR", str(tmp_path_factory.mktemp("no-hooks")))
        root = Lab(folder).root
        for name, content in scaffold("example.org/lab").items():
            write(root / name, content)
        git(root, "add", "-A")
        git(root, "commit", "-q", "--amend", "--no-edit")
        for _ in range(STEPS):  # No sequence of resets goes back to before there was a registry.
            git(root, "commit", "-q", "--allow-empty", "-m", "Earlier work")
        git(folder, "clone", "-q", "--bare", "registry", "remote.git")
        git(root, "remote", "add", "origin", "../remote.git")
        git(root, "push", "-q", "-u", "origin", "main")
        for name in "second", "laptop":
            git(folder, "clone", "-q", "remote.git", name)
            git(folder / name, "remote", "set-url", "origin", "../remote.git")
    shutil.copytree(folder / "desk-home", folder / "backup-of-desk-home")
    for name in "laptop-home", "backup-of-laptop-home":
        shutil.copytree(folder / "desk-home/identities", folder / name / "identities")
    return folder


def copy(source, target):
    shutil.rmtree(target, ignore_errors=True)
    subprocess.run(["cp", "-a", source, target], check=True)


def unpacked(data):
    yield data
    if data.startswith(b"PK\3\4"):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield from (each for name in archive.namelist() for each in unpacked(archive.read(name)))


class World:
    def __init__(self, folder, seed, patch):
        self.folder, self.chance, self.patch = folder, random.Random(seed), patch
        self.acknowledged, self.heads, self.story = set(), set(), []
        self.secrets = {}  # A study's or key's name -> its marker, until someone asks for its reveal.
        self.latest, self.home_is_stale, self.offered = "registry", False, None
        self.go_to("registry")

    def go_to(self, clone):
        self.clone, self.root, self.home = clone, self.folder / clone, self.folder / HOMES[clone]
        self.patch.setenv("AMS_HOME", str(self.home))

    def step(self):
        steps = {self.record: 8, self.use_git: 7, self.change_clone: 2, self.push: 1, self.mend: 2}
        steps |= {self.back_up: 1, self.restore: 1.5, self.build: 0.2}
        (step,) = self.chance.choices(list(steps), list(steps.values()))
        self.story.append(step.__name__)
        step()

    def record(self):
        name, pick = f"n{len(self.story)}", self.chance.choice
        action = pick([self.register, self.seal, self.freeze, *[self.reveal, self.slip] * bool(self.secrets)])
        command = action(name, pick([self.folder, self.root, self.root, self.root / "docs"]) / name)
        changes = pick([10**6, self.chance.randrange(70)])
        self.story.append((action.__name__, changes))
        before = head_of(Folder(self.root))
        with suppress(AmsError), killed_after(changes):
            with Publisher(self.root) as registry:
                command(registry)
            self.acknowledged |= {entry.id for entry in registry.recorded}
            self.latest, self.home_is_stale = self.clone, False
            self.story.append("acknowledged")
        if self.story[-1] == "acknowledged":
            assert self.committed() >= self.acknowledged, "a recording command left a commit that lacks entries"
        elif head_of(Folder(self.root)) != before or list(self.root.glob(".git/ams/pending")):
            self.latest = self.clone

    def register(self, name, path):
        plan = write(self.folder / f"{name}.txt", name)
        return lambda registry: rules.register(registry, plan)

    def seal(self, name, path):
        marker = f"marker-{self.chance.getrandbits(128):032x}"
        write(path, marker)
        return self._sealing(
            name, marker, path, lambda registry: rules.register(registry, path, name=name, sealed=True)
        )

    def freeze(self, name, path):
        marker = f"marker-{self.chance.getrandbits(128):032x}"
        write(path / "a/code.txt", marker), write(path / "b/code.txt", "clean")
        write(path / "key.csv", f"item,kind,class,path,note\na,planted,loose,a,{marker}\nb,clean,,b,\n")
        return self._sealing(name, marker, path, lambda registry: keys.freeze(registry, path, name, execute=False))

    def _sealing(self, name, marker, path, command):
        self.offered = (name, marker, path)
        return command

    def reveal(self, name, path):
        name = self.chance.choice(sorted(self.secrets))
        del self.secrets[name]

        def command(registry):
            find = reveal.key_disclosures if name in registry.state.keys else reveal.document_disclosures
            reveal.reveal(registry, find(registry, name))

        return command

    def slip(self, name, path):
        """Register a secret's own file in the open. The gate knows what this private home or this clone keeps."""
        _, source, keepers = self.secrets[self.chance.choice(sorted(self.secrets))]
        source = source / "key.csv" if source.is_dir() else source
        return lambda registry: rules.register(
            registry, source if keepers & {self.home, self.root} else path, name=name
        )

    def note_secret(self):
        """A secret is one from the moment that ams acknowledges it. The user deletes one that was not taken."""
        if self.offered:
            (name, marker, path), self.offered = self.offered, None
            if self.story[-1] == "acknowledged":
                self.secrets[name] = (marker.encode(), path, {self.home, self.root})
            else:
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    def use_git(self):
        self.story.append(commands := self.chance.choice(GIT_ACCIDENTS))
        for command in commands:
            git(self.root, *command.split(), check=False)

    def push(self):
        git(self.root, "push", "-q", "origin", "HEAD:main", check=False)

    def mend(self):
        self.story.append(doctor(self.root))
        self.latest, self.home_is_stale = self.clone, False

    def change_clone(self):
        self.story.append(clone := self.chance.choice(sorted(HOMES.keys() - {self.clone})))
        if HOMES[clone] != HOMES[self.clone] or self.home_is_stale:
            doctor(self.root)
            if git(self.root, "branch", "--show-current") != "main\n":
                git(self.root, "checkout", "-q", "--force", "main")
                doctor(self.root)
            git(self.root, "pull", "-q", "--no-rebase", "--no-edit", "--autostash", check=False)
            doctor(self.root)
            git(self.root, "push", "-q")
            self.latest, self.home_is_stale = clone, False
        self.go_to(clone)

    def back_up(self):
        copy(self.home, self.folder / f"backup-of-{self.home.name}")

    def restore(self):
        copy(self.folder / f"backup-of-{self.home.name}", self.home)
        self.home_is_stale = True
        for _, _, keepers in self.secrets.values():
            keepers.discard(self.home)
        self.go_to(self.latest)

    def build(self):
        with suppress(AmsError):
            build_site(self.root)

    def committed(self, root=None):
        """The entries of the last commit, if it holds a whole ledger."""
        with closing(vcs.Repository(root or self.root)) as repository, suppress(AmsError):
            ledger = read_ledger(repository.source("HEAD"))
            for digest in ledger.stored_files():
                ledger.read(digest)
            return {entry.id for entry in ledger.entries}
        return set()

    def check_no_marker_is_public(self):
        if not self.secrets:
            return
        # Whatever `git add -A` would take, whatever git holds on any branch, and the site.
        names = git(self.root, "ls-files", "-z", "--others", "--cached", "--exclude-standard").split("\0")
        files = [*(self.root / name for name in names), *self.root.glob("site/**/*")]
        line = ["git", "-C", self.root, "cat-file", "--batch-all-objects", "--batch"]
        public = [subprocess.run(line, capture_output=True, check=True).stdout]
        public += [each for file in files if file.is_file() for each in unpacked(file.read_bytes())]
        for name, (marker, _, _) in self.secrets.items():
            assert not any(marker in data for data in public), f"{name} is public"

    def check_recovery(self, scratch):
        """On a copy of everything, `ams doctor` alone leads to a clone that has every entry and every head."""
        self.heads.add(head_of(Folder(self.root)))
        copy(self.folder, scratch)
        self.patch.setenv("AMS_HOME", str(scratch / self.home.name))
        said = doctor(scratch / self.clone)
        assert "ledger problem" not in said and "aside" not in said, said
        ledger = fresh_clone(scratch / self.clone)
        assert self.acknowledged <= {entry.id for entry in ledger.entries}, "an entry is lost"
        for head in filter(None, self.heads):
            assert head.size <= len(ledger.entries) and ledger.checkpoint_at(head.size) == head, "a fork was signed"
        self.go_to(self.clone)


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_a_sequence(seed, start, tmp_path, monkeypatch):
    copy(start, tmp_path / "world")
    world = World(tmp_path / "world", seed, monkeypatch)
    try:
        for _ in range(STEPS):
            world.step()
            world.note_secret()
            world.check_no_marker_is_public()
            world.check_recovery(Path(tmp_path, "copy"))
    except AssertionError as error:
        error.add_note("\n".join(map(str, world.story)))
        raise
    shutil.rmtree(tmp_path)
