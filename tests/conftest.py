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
os.environ.setdefault("AMS_SANDBOX", "bubblewrap")
for name in "AMS_IDENTITY", "AMS_TRUST", "AMS_PASSPHRASE":
    os.environ.pop(name, None)
SHARED = Path(__file__).parents[2] / "shared"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every tool, so there a test may skip only for want of outside data."""
    report = yield
    if report.skipped and os.environ.get("AMS_TESTS_STRICT") and "outside data:" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"CI must install what this test needs: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("AMS_HOME", str(home))
    monkeypatch.setenv("AMS_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setattr("ams.study.running.retries.sleep", lambda seconds: None)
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


@pytest.fixture
def lab(tmp_path):
    from tests.lab import Lab

    return Lab(tmp_path)


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    from tests.servers import Authority, serving

    made = Authority(tmp_path_factory.mktemp("authority"))
    with serving(made.answer) as made.url:
        yield made


@pytest.fixture
def online(tmp_path, authority):
    from tests.lab import online_lab

    with online_lab(tmp_path, authority) as made:
        yield made
