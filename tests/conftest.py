"""Fixtures for every test. Each test has a private home of its own and may reach loopback only."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
os.environ["AMS_LOOPBACK_ONLY"] = "1"
SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("AMS_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("outside data: ../shared is absent")
    return SHARED


class Outcome(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)


@pytest.fixture(scope="session")
def ams():
    """Run the real command and check its exit code: ams("verify", folder, code=1)."""

    def run(*arguments, code=0, cwd=None, env=None):
        line = [sys.executable, "-m", "ams", *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, text=True, cwd=cwd, env=os.environ | (env or {}))
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return Outcome(line, done.returncode, done.stdout, done.stderr)

    return run
