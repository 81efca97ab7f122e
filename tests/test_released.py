"""The two promises made with 0.1.0: its manual still runs, and what it stored can still be published."""

import io
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.lab import write
from tests.needs import need_sandbox
from tests.site.reading import page
from tests.test_manual import BLOCKS, ROOT, run_blocks

RELEASE = "6a44309"
pytestmark = pytest.mark.slow


def git(*words):
    return subprocess.run(["git", "-C", ROOT, *words], capture_output=True).stdout


PAGES = re.findall(r"docs/\S+\.md", git("grep", "-l", "^```sh", RELEASE, "--", "docs").decode())


@pytest.fixture
def released(tmp_path):
    if not (archive := git("archive", RELEASE, "ams", "emulator", "examples", "docs")):
        pytest.skip("outside data: this copy lacks the git history")
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(tmp_path / "released", filter="data")
    return tmp_path / "released"


@pytest.mark.parametrize("name", PAGES, ids=lambda name: Path(name).stem)
def test_a_page_of_its_manual_still_runs(released, name, tmp_path):
    run_blocks(BLOCKS.findall((released / name).read_text()), released / "examples", tmp_path / "work")


def test_its_registry_and_private_home_go_on_to_a_published_site(released, tmp_path, ams):
    need_sandbox()
    root, study = tmp_path / "registry", released / "examples/first-study"

    def old(*words):
        line = [sys.executable, "-m", "ams", *map(str, words)]
        done = subprocess.run(line, cwd=released, env=os.environ, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert old("--version").strip() == "ams 0.1.0"
    old("init", root, "--origin", "example.org/old", "--offline")
    for words in (
        ("key", "freeze", study / "key", "--name", "four"),
        ("register", study / "protocol.toml"),
        ("run", "hedge"),
        ("score", "hedge"),
        ("register", write(tmp_path / "idea.md", "A secret idea."), "--name", "idea", "--sealed"),
        ("comment", "--on", "hedge", "--name", "A reader", "--text", "Too few items.", "--out", tmp_path / "said.json"),
        ("site", "build"),
    ):
        old("-C", root, *words)
    assert "older method" in ams("-C", root, "score", "hedge", "--no-record").stdout
    for words in (
        ("accept", tmp_path / "said.json"),
        ("score", "hedge"),
        ("replay", "hedge"),
        ("key", "reveal", "four"),
        ("reveal", "idea"),
        ("kit", "hedge", "--to", tmp_path / "kit.zip"),
        ("site", "build"),
    ):
        ams("-C", root, *words)
    verified = ams("verify", root / "site", "--json").json
    assert verified["site"]["files_compared"] and not verified["not_recomputed"]
    text = page(root / "site", "studies", "hedge", "error-rates").text
    assert "Holes found, search 1 of 2" in text and "Too few items." in text and "older method" not in text
    assert "A secret idea." in page(root / "site", "studies", "idea", "preregistration").text
    ams("rescore", tmp_path / "kit.zip")
