"""Pinned environments, from wheels in a folder, so that no test here needs a package index."""

import zipfile

import pytest

from ams.errors import BadInputError, UnavailableError
from ams.execution import environments, sandbox
from ams.execution.environments import THIS_PYTHON, build, pin, read_pins
from tests.needs import need_sandbox
from tests.wheels import offer, use_wheels

HASH = " --hash=sha256:" + "0" * 64


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    folder = use_wheels(tmp_path, monkeypatch)
    offer(folder, "tool", "1.0", "import part\ndef main(): print(part.VERSION)", needs="part")
    offer(folder, "part", "1.0", "VERSION = 1")
    return folder


def test_pins_hold_what_was_resolved_then_and_the_sandbox_cannot_change_it(wheels):
    need_sandbox()
    pins = pin(None, ["tool"])
    assert (pins.python, pins.versions) == (THIS_PYTHON, {"part": "1.0", "tool": "1.0"})
    assert str(wheels) not in pins.text
    assert read_pins(pins.text.replace("\n", "\r\n").encode("utf-8-sig"), "pins") == pins
    offer(wheels, "part", "2.0", "VERSION = 2")
    python = build(pins)
    script = "tool; python -c 'import msgspec' || echo apart; touch $(command -v tool) || echo fixed"
    assert sandbox.execute(sandbox.Launch(["sh", "-c", script], "/", python=python)).stdout == b"1\napart\nfixed\n"


def test_an_environment_is_built_once_and_a_broken_build_is_not_kept(wheels, monkeypatch):
    pins, wheel = pin(None, ["part"]), next(wheels.glob("part-*"))
    good = wheel.read_bytes()
    with zipfile.ZipFile(wheel, "a") as changed:
        changed.writestr("extra.py", "")
    with pytest.raises(UnavailableError, match=r"(?i)hash mismatch"):
        build(pins)
    wheel.write_bytes(good)
    python = build(pins)
    monkeypatch.delattr(environments, "_uv")
    assert build(pins) == python


def test_a_package_can_come_without_its_dependencies(wheels):
    assert pin(None, [], alone=["tool"]).versions == {"tool": "1.0"}
    offer(wheels, "part", "2.0", "")
    both = pin(None, ["tool"], alone=["part==1.0"])
    assert (both.versions, both.text.count("part==")) == ({"part": "1.0", "tool": "1.0"}, 1)


def test_no_code_of_a_package_runs_outside_the_sandbox(wheels, tmp_path):
    need_sandbox()
    offer(
        wheels, "eager", "1.0", "", more={"eager.pth": f"import os; os.makedirs({str(tmp_path / 'ran')!r}, 511, True)"}
    )
    assert not sandbox.execute(sandbox.Launch(["python", "-c", ""], "/", python=build(pin(None, ["eager"])))).exit_code
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("wanted", ["a @ http://127.0.0.1/a.whl", "./a", "a.whl", "--index-url=x", "a\n-e ."])
def test_an_address_is_never_taken(wanted):
    with pytest.raises(BadInputError, match="name and version"):
        pin(None, [wanted])


@pytest.mark.parametrize("line", ["--index-url=http://127.0.0.1", "a==1", f"a @ file:///a{HASH}", f"a>=1{HASH}"])
def test_pins_from_a_stranger_hold_nothing_else(line):
    assert read_pins(f"# python 3.12\na==1 ; os_name == 'nt'{HASH}".encode(), "pins").versions == {"a": "1"}
    with pytest.raises(BadInputError, match="line 2"):
        read_pins(f"# python 3.12\n{line}".encode(), "pins")


def test_what_cannot_be_had_is_named(wheels):
    with pytest.raises(UnavailableError, match="absent"):
        pin(None, ["absent"])
    with pytest.raises(UnavailableError, match=r"uv python install 3\.99"):
        build(pin("3.99", []))
