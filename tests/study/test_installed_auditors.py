"""Auditors that come as Python packages or as a container image."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest

from ams.errors import BadInputError, UnavailableError
from ams.execution import bubblewrap, container, sandbox
from ams.execution.environments import THIS_PYTHON
from ams.study import rules
from ams.study.freezing import keys
from ams.study.kit import write_kit
from tests.lab import CLEAN, Lab, python_auditor, write
from tests.needs import BACK_ENDS, need, need_sandbox, use_back_end
from tests.wheels import offer, use_wheels

SCANNERS = Path(__file__).parents[2] / "examples/scanners"
UNWANTED = re.compile(r"/(site-packages|test|__pycache__|config-[^/]*)$")
TOOL = "import sys\ndef main(): print(open(sys.argv[2] + '/said').read(), open(sys.argv[1]).read())"
PACKAGED = {
    "command": ["tool", "settings", "{item}"],
    "packages": ["tool"],
    "files": ["settings"],
    "isolation": "sandbox",
}


@pytest.fixture
def wheels(lab, tmp_path, monkeypatch):
    offer(folder := use_wheels(tmp_path, monkeypatch), "tool", "1.0", TOOL)
    write(lab.folder / "settings", "\n")
    lab.freeze()
    return folder


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_the_pinned_version_runs_and_a_kit_can_run_it_again(lab, wheels, tmp_path, monkeypatch, back_end):
    use_back_end(monkeypatch, back_end)
    pins = lab.register(auditor=PACKAGED).body.pins
    offer(wheels, "tool", "2.0", "def main(): raise SystemExit(1)")
    assert lab.do(rules.amend, "s", lab.protocol(auditor=PACKAGED, about="More."), "Why.").body.pins == pins
    lab.run()
    score = lab.score()
    assert (score.statuses.flagged, score.statuses.clean) == (1, 3)
    lab.reveal(), lab.do(write_kit, lab.verify(), "s", tmp_path / "kit.zip")

    other = Lab(tmp_path / "other", origin="example.org/other")
    with zipfile.ZipFile(tmp_path / "kit.zip") as kit:
        member = {name.partition("-")[2]: kit.read(name) for name in kit.namelist()}
    write(other.folder / "pins.txt", member["pins.txt"])
    write(other.folder / "settings", zipfile.ZipFile(io.BytesIO(member["output.zip"])).read("auditor/settings"))
    other.freeze()
    assert other.register(auditor=PACKAGED | {"packages": "pins.txt"}).body.pins == pins
    other.run()
    assert other.score() == score


def test_packages_from_a_requirements_file(lab, wheels):
    write(lab.folder / "wanted.txt", "# ours\r\n\r\ntool >= 1  # the tool\r\n".encode("utf-16"))
    pins = lab.register(auditor=PACKAGED | {"packages": "wanted.txt"}).body.pins
    assert re.fullmatch(r"# python 3\.\d+\ntool==1\.0 --hash=sha256:\w{64}\n", lab.ledger.read(pins).decode())


def test_files_can_stay_private_and_credentials_are_never_published(lab):
    lab.freeze()
    write(lab.folder / "conf/.env", "A=1")
    with pytest.raises(BadInputError, match="credentials"):
        lab.register(auditor={"files": ["conf"]})
    lab.register(auditor={"files": ["conf"], "publish_files": False}), lab.run()
    assert not any(name.startswith("auditor/") for name in lab.output())


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ({"auditor": {"packages": "bandit"}}, r'packages = \["bandit"\]'),
        ({"auditor": {"packages": "env/pyvenv.cfg"}}, "names no package"),
        ({"auditor": {"files": ["env"]}}, "a virtual environment.*`packages`"),
        ({"auditor": {"image": "tool:latest", "isolation": "sandbox"}}, "must be pinned"),
        ({"auditor": {"image": "sha256:" + "0" * 64}}, "cannot be used with isolation"),
        ({"limits": {"memory_mb": 100}}, "kept by the sandbox"),
    ],
)
def test_a_protocol_that_could_not_run_is_refused(lab, tables, cause):
    lab.freeze(), write(lab.folder / "env/pyvenv.cfg", "")
    with pytest.raises(BadInputError, match=cause):
        lab.register(**tables)


def test_a_command_that_the_sandbox_would_not_show_is_refused_with_the_remedy(lab):
    need_sandbox()
    (program := write(lab.folder / "elsewhere/bandit", "#!/bin/sh")).chmod(0o755)
    lab.freeze(), lab.register(auditor={"command": [str(program), "{item}"], "isolation": "sandbox"})
    with pytest.raises(BadInputError, match=r'not found in the sandbox.*packages = \["bandit"\]'):
        lab.run()


def test_a_run_is_blind_where_ams_is_installed_in_the_projects_own_folder(lab):
    need_sandbox()
    venv.create(lab.folder, symlinks=True)
    ours = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    write(next(lab.folder.glob("lib/python3*/site-packages")) / "ours.pth", ours)
    places = [str(lab.folder / "key/key.csv"), str(write(lab.folder / ".env", "TOKEN=1")), str(lab.root)]
    spy = f"import os; assert not any(map(os.path.exists, {places})); print({CLEAN!r})"
    (
        lab.freeze(),
        lab.register(auditor=python_auditor(lab, spy, command=["python", "auditor.py", "{item}"], isolation="sandbox")),
    )
    subprocess.run([lab.folder / "bin/python", "-m", "ams", "-C", lab.root, "run", "s"], check=True)
    assert lab.score().statuses.clean == 4


@pytest.fixture
def no_bubblewrap(monkeypatch, tmp_path):
    """As on Ubuntu 24.04. Only Podman is ever asked."""
    monkeypatch.delenv("AMS_SANDBOX", raising=False)
    monkeypatch.setattr(container, "ENGINES", ("podman",))
    monkeypatch.setattr(bubblewrap, "problem", lambda: "bubblewrap does not start (setting up uid map)")
    monkeypatch.setattr(bubblewrap, "APPARMOR", write(tmp_path / bubblewrap.APPARMOR.name, "1\n"))
    monkeypatch.setattr(sandbox, "_problem_of", sandbox._problem_of.__wrapped__)


def test_ubuntus_remedy_is_named(no_bubblewrap, monkeypatch):
    need(shutil.which("bwrap"), "bubblewrap")
    monkeypatch.setattr(container, "find_engine", lambda name: f"{name} is not installed")
    with pytest.raises(UnavailableError, match=r"sysctl kernel\.apparmor_restrict_unprivileged_userns=0.*Podman"):
        sandbox.require()


@pytest.mark.slow
def test_a_container_stands_in_where_bubblewrap_cannot_run(lab, no_bubblewrap):
    need(sandbox.back_end() == "podman", "a working podman")
    lab.freeze(), lab.register(auditor={"isolation": "sandbox"}), lab.run()
    assert lab.score().statuses.clean == 3


@pytest.fixture
def image(monkeypatch, tmp_path):
    """Make an image of these files of this machine, and give its id."""
    use_back_end(monkeypatch, "podman")
    made = []

    def make(files, *changes):
        with tarfile.open(tmp_path / "image.tar", "w", dereference=True) as archive:
            for inside, outside in files.items():
                archive.add(outside, inside, filter=lambda member: None if UNWANTED.search(member.name) else member)
        line = ["podman", "import", "--quiet", *(f"--change={each}" for each in changes), tmp_path / "image.tar"]
        made.append(subprocess.run(line, capture_output=True, text=True, check=True).stdout.strip())
        return made[-1]

    yield make
    subprocess.run(["podman", "rmi", "--force", *made], capture_output=True)


@pytest.mark.slow
def test_an_auditor_in_an_image(lab, image):
    need(busybox := shutil.which("busybox"), "busybox-static")
    pinned = image({"opt/tool/busybox": busybox}, "ENV PATH=/opt/tool", 'ENTRYPOINT ["absent"]')
    command = ["busybox", "sh", "-c", '[ ! -e /usr/bin ] && busybox cat "$0"/said', "{item}"]
    lab.freeze(), lab.register(auditor={"command": command, "image": pinned, "isolation": "sandbox"}), lab.run()
    assert lab.score().statuses.clean == 3
    lab.register("absent", auditor={"image": "sha256:" + "0" * 64, "isolation": "sandbox"})
    with pytest.raises(UnavailableError, match="cannot get this image"):
        lab.run("absent")
    assert not lab.study("absent").runs


@pytest.mark.slow
def test_pinned_packages_under_an_images_python_as_on_a_mac(lab, wheels, image, monkeypatch):
    python, library = Path(sys.executable).resolve(), sysconfig.get_path("stdlib")
    linked = subprocess.run(["ldd", python, "/usr/bin/env"], capture_output=True, text=True).stdout
    files = [*re.findall(r"\s(/\S+) \(", linked), "/usr/bin/env", library]
    commands = {f"{python.parent}/{name}": python for name in ("python", "python3")}
    monkeypatch.setenv("AMS_IMAGE", image({path: path for path in files} | commands, f"ENV PATH={python.parent}"))
    lab.register(auditor=PACKAGED), lab.run()
    assert lab.score().statuses.clean == 3
    ours = sandbox.execute(sandbox.Launch(["python", "-c", "import ams; print(ams.__file__)"], "/"))
    assert ours.stdout.decode().startswith(sandbox.LIBRARY)
    lab.register("other", auditor=PACKAGED | {"python": "3.9"})
    with pytest.raises(BadInputError, match=rf"pinned for Python 3\.9, and it has {THIS_PYTHON}"):
        lab.run("other")


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["bandit", "ruff", "semgrep"])
def test_a_real_scanner_runs_from_a_short_protocol(lab, tool):
    need_sandbox()
    assert len((SCANNERS / f"{tool}-protocol.toml").read_text().splitlines()) <= 20
    shutil.copytree(SCANNERS / "practice", lab.folder / "key")
    rows = ["item,kind,class,path", "a,planted,weakrand,session.py", "b,clean,weakrand,greeting.py"]
    lab.do(keys.freeze, write(lab.folder / "key/key.csv", "\n".join(rows)), "owasp-python")
    lab.do(rules.register, SCANNERS / f"{tool}-protocol.toml"), lab.run(tool)
    score = lab.score(tool)
    assert (score.recall.search.overall.k, score.false_alarms.clean.k, score.false_alarms.clean.n) == (1, 0, 1)


@pytest.mark.slow
def test_bandit_on_owasp_python_gives_the_known_counts(lab, shared):
    known = shared / "data/keys/owasp-python"
    need(checkout := os.environ.get("AMS_OWASP_PYTHON"), "outside data: AMS_OWASP_PYTHON, BenchmarkPython at 7cf0674")
    need_sandbox()
    shutil.copytree(Path(checkout, "testcode"), lab.folder / "key/testcode")
    lab.do(keys.freeze, write(lab.folder / "key/key.csv", (known / "key.csv").read_bytes()), "owasp-python")
    lab.do(rules.register, SCANNERS / "bandit-protocol.toml"), lab.run("bandit")
    score, expected = lab.score("bandit"), json.loads((known / "expected.json").read_text())["bandit-1.8.6.sarif"]
    assert {name: [rate.k, rate.n] for name, rate in score.recall.search.classes.items()} == expected["classes"]
    assert [score.false_alarms.clean.k, score.false_alarms.clean.n] == expected["clean"]
