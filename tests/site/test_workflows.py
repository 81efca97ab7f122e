"""The workflows are linted, and their own shell steps are run here. GitHub's actions are not."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from ams.registry.recording.comments import sign_comment
from ams.site.scaffold import scaffold
from tests.lab import write
from tests.needs import need
from tests.servers import serving, serving_folder
from tests.site.publishing import command, toml

FILES = scaffold("example.org/lab")


def step(workflow, name, folder, **environment):
    need(shutil.which("bash"), "bash")
    jobs = yaml.safe_load(FILES[f".github/workflows/{workflow}.yml"])["jobs"].values()
    (script,) = [each["run"] for job in jobs for each in job["steps"] if each.get("name", "").startswith(name)]
    fresh = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "AMS_HOME": str(folder.parent / "runner")}
    shutil.rmtree(fresh["AMS_HOME"], ignore_errors=True)
    line, environment = ["bash", "-eo", "pipefail", "-c", script], os.environ | fresh | environment
    return subprocess.run(line, cwd=folder, env=environment, capture_output=True, text=True)


def test_actionlint_passes_and_no_secret_is_used(tmp_path):
    workflows = [write(tmp_path / name, data) for name, data in FILES.items() if "/workflows/" in name]
    assert len(workflows) == 3 and not any("secrets." in path.read_text() for path in workflows)
    need(shutil.which("actionlint"), "actionlint")
    done = subprocess.run(["actionlint", *workflows], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_push_still_publishes_once_github_has_disabled_what_is_scheduled():
    triggers = {name: yaml.safe_load(data)[True] for name, data in FILES.items() if "/workflows/" in name}
    assert [list(each) for each in triggers.values() if "schedule" in each] == [["schedule"]]
    assert {"push", "workflow_call"} <= triggers[".github/workflows/pages.yml"].keys()


@pytest.mark.parametrize(
    ("tool", "pinned"),
    [
        ("git+https://example.org/o/ams@" + "a" * 40, True),
        ("https://example.org/ams-1-py3-none-any.whl#sha256=" + "a" * 64, True),
        ("./vendor/ams-1-py3-none-any.whl", True),
        *((tool, False) for tool in ("", "ams", "ams==1.0", "ams.whl", "--index-url=a ams", "./a\nams")),
        *((tool, False) for tool in ("git+https://example.org/o/ams@main", "https://example.org/ams.whl")),
    ],
)
def test_only_a_pinned_tool_is_installed(tmp_path, tool, pinned):
    toml(tmp_path / "ams.toml", {"tool": tool})
    line = [sys.executable, write(tmp_path / "install.py", FILES[".github/install_ams.py"]), "--check"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == (0 if pinned else 1)
    assert ("It must pin one version" in done.stderr) != pinned


def test_a_pull_request_must_extend_the_base_and_hold_good_statements(lab, tmp_path):
    work, statement = tmp_path / "work", tmp_path / "work/proposed/statements/-a b.json"
    shutil.copytree(lab.root, work / "base")
    lab.do(sign_comment, "standard", "N", "First")
    shutil.copytree(lab.root, work / "proposed")
    assert step("check", "Verify", work).returncode == 0
    assert step("check", "Check the incoming", work).returncode == 0

    statement.parent.mkdir()
    command("-C", lab.root, "comment", "--on", "standard", "--name", "N", "--text", "Second", "--out", statement)
    assert "Acceptable" in step("check", "Check the incoming", work).stdout
    statement.write_text(statement.read_text().replace("Second", "Forged"))
    assert step("check", "Check the incoming", work).returncode == 2

    for old, new in ("base", "spare"), ("proposed", "base"), ("spare", "proposed"):
        (work / old).rename(work / new)
    assert "does not extend" in step("check", "Verify", work).stderr


def test_a_ledger_is_deployed_only_if_it_extends_the_published_one(lab, tmp_path):
    need(shutil.which("curl"), "curl")

    def verify(folder, url):
        return step("pages", "Verify", folder, SITE=url.rstrip("/"), RUNNER_TEMP=str(tmp_path), no_proxy="127.0.0.1")

    older = shutil.copytree(lab.root, tmp_path / "older")
    lab.do(sign_comment, "standard", "N", "First")
    with serving_folder(older) as url:
        assert verify(lab.root, url).returncode == 0
    with serving_folder(lab.root) as url:
        assert "does not extend" in verify(older, url).stderr
    for status, code in (404, 0), (403, 1):
        with serving(lambda path, body, status=status: (status, b"")) as url:
            assert verify(lab.root, url).returncode == code
