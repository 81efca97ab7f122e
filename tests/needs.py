"""Skips for tools that a bare machine lacks. CI installs them all and sets AMS_TESTS_STRICT, so there they fail."""

import os

import pytest

from ams.study import sandbox


def need(present, what):
    if present:
        return
    if os.environ.get("AMS_TESTS_STRICT"):
        pytest.fail(f"CI must install {what}")
    pytest.skip(f"needs {what}")


def need_sandbox():
    need(sandbox.problem() is None, "a working bubblewrap")
