"""Skips for tools that a bare machine lacks."""

import pytest

from ams.execution import sandbox


def need(present, what):
    if not present:
        pytest.skip(f"needs {what}")


def need_sandbox():
    need(sandbox.problem() is None, "a working sandbox")


def use_back_end(monkeypatch, name):
    monkeypatch.setenv("AMS_SANDBOX", name)
    need(sandbox.problem() is None, f"a working {name}")


BACK_ENDS = ["bubblewrap", pytest.param("podman", marks=pytest.mark.slow)]
