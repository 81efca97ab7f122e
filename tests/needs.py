"""Skips for tools that a bare machine lacks."""

import pytest

from ams.execution import sandbox


def need(present, what):
    if not present:
        pytest.skip(f"needs {what}")


def need_sandbox():
    need(sandbox.problem() is None, "a working bubblewrap")
