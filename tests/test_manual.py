"""Every `sh` block of the manual runs, a page at a time, in a folder that holds only the examples."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from ams.cli import reference
from ams.cli.main import build_app
from tests.needs import need_sandbox

ROOT = Path(__file__).parents[1]
BLOCKS = re.compile(r"^```sh\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [page for page in sorted(ROOT.glob("docs/*.md")) if BLOCKS.search(page.read_text())]


def run_blocks(blocks, examples, folder):
    need_sandbox()
    shutil.copytree(examples, folder / "examples")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-exc", "\n".join(blocks)], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert "Traceback" not in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_runs(page, tmp_path):
    run_blocks(BLOCKS.findall(page.read_text()), ROOT / "examples", tmp_path)


def test_the_reference_is_what_the_code_gives():
    for page, text in reference.pages(ROOT / "docs").items():
        assert page.read_text("utf-8") == text, "Run `make reference`."


def test_help_lists_every_command_under_a_job_and_cuts_nothing_off(ams):
    listed = ams("--help").stdout
    for name in typer.main.get_command(build_app([])).commands:
        assert re.search(rf"^  {name} +[A-Z]", listed, re.MULTILINE), name
    assert "Check somebody's claim:" in listed
    for text in listed, ams("key", "--help").stdout, ams("fairness", "--help").stdout:
        assert not re.search(r"[a-z,]\.\.\.$", text, re.MULTILINE)


def test_the_manuals_index_and_navigation_reach_every_page():
    for listing in "docs/manual.md", "mkdocs.yml":
        text = (ROOT / listing).read_text()
        assert [page.name for page in ROOT.glob("docs/*.md") if page.name not in f"{text} index.md manual.md"] == []


def test_the_readmes_audit_prints_what_it_shows(tmp_path, ams):
    need_sandbox()
    reward, (command, *shown) = (
        re.search(rf"```{language}\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1].splitlines()
        for language in ("python", "console")
    )
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "reward.py").write_text("\n".join(reward))
    printed = ams(*command.split()[2:], cwd=tmp_path, code=1).stdout.splitlines()
    assert [line for line in shown if line not in printed] == ["    …"]
