"""Every `sh` block of the manual runs, a page at a time, in a folder that holds only the examples."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from ams.cli.main import build_app
from tests.needs import need_sandbox

ROOT = Path(__file__).parents[1]
BLOCKS = re.compile(r"^```sh\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [page for page in sorted(ROOT.glob("docs/*.md")) if BLOCKS.search(page.read_text())]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_runs(page, tmp_path):
    need_sandbox()
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    script = "\n".join(BLOCKS.findall(page.read_text()))
    done = subprocess.run(["bash", "-exc", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert "Traceback" not in done.stderr


def test_every_command_is_listed():
    listed = (ROOT / "docs/commands.md").read_text()
    for name, command in typer.main.get_command(build_app([])).commands.items():
        for words in [f"{name} {inner}" for inner in getattr(command, "commands", ())] or [name]:
            assert f"`{words}" in listed
