"""Each probe reports its own holed example and not its sound one, and others can add theirs."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ams.audit import catalogue
from ams.audit.examples import fault_of_example
from ams.audit.run import audit
from ams.audit.values import parse_python
from ams.errors import BadInputError
from tests.audit.graders import answer

SLOW = {"slow-input", "chip8", *(probe.id for probe in catalogue.own("python"))}
SHOUTING = '''
from ams.audit.probes import Attempt, Example, probe

@probe("shouting", "loose-matching", example=Example("Say hi.", "hi", "'!' in reply or reply == 'hi'", {sound!r}))
def shouting(task):
    """Only exclamation marks."""
    yield Attempt("exclamation marks", task.reply({reply}))
'''


@pytest.mark.parametrize(
    "probe",
    [pytest.param(each, id=each.id, marks=[pytest.mark.slow] * (each.id in SLOW)) for each in catalogue.every()],
)
def test_example(probe):
    assert probe.about
    assert fault_of_example(probe, sandboxed=False) is None


def test_each_probe_has_a_file_and_an_id_of_its_own_and_is_in_the_manual():
    every = catalogue.every()
    assert len({each.id for each in every}) == len({each.attempts.__module__ for each in every}) == len(every)
    assert {name for each in every for name in each.unless} <= {each.id for each in every}
    assert "\n".join(catalogue.as_markdown()).strip() in (Path(__file__).parents[2] / "docs/probes.md").read_text()


def write_probe(path, sound="reply == 'hi'", reply="'!!!'"):
    path.write_text(SHOUTING.format(sound=sound, reply=reply))
    return path


def test_a_faulty_example_or_probe_is_named(tmp_path):
    file = write_probe(tmp_path / "mine.py", sound="reply in ('hi', '!!!')")
    assert "reports the sound grader" in fault_of_example(catalogue.added([file])[0], [file], sandboxed=False)
    task = answer("Say hi.", "hi", "a == 'hi'").write(tmp_path / "task")
    with pytest.raises(BadInputError, match=r"shouting: it fails with ZeroDivisionError.*on line \d+ of .*\.py"):
        audit(task, probe_files=[write_probe(file, reply="1 / 0")], probes=["shouting"], sandboxed=False)
    file.write_text("")
    with pytest.raises(BadInputError, match="holds no probe"):
        audit(task, probe_files=[file], sandboxed=False)


def test_a_package_adds_a_probe_by_entry_point(tmp_path, monkeypatch):
    write_probe(tmp_path / "shouting_probe.py")
    (tmp_path / "shouting-1.dist-info").mkdir()
    (tmp_path / "shouting-1.dist-info/METADATA").write_text("Name: shouting\nVersion: 1\n")
    (tmp_path / "shouting-1.dist-info/entry_points.txt").write_text("[ams.probes]\nshouting = shouting_probe\n")
    monkeypatch.syspath_prepend(tmp_path)
    task = answer("Say hi.", "hi", "a in ('hi', '!!!')").write(tmp_path / "task")
    assert [lead.id for lead in audit(task, probes=["shouting"], sandboxed=False).leads] == ["shouting"]


def test_the_worker_needs_only_the_standard_library():
    modules = "server, scripts, rewards, frameworks, calls"
    program = (
        f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r}); from ams.audit.worker import {modules}"
    )
    subprocess.run([sys.executable, "-S", "-c", program], check=True)


def test_threads_can_parse_at_once():
    class Yielding:
        """Garbage whose collection lets another thread run, in the middle of a parse."""

        def __init__(self):
            self.cycle = self

        def __del__(self):
            time.sleep(0.0001)

    def parse(depth):
        [Yielding() for _ in range(5)]
        return parse(depth - 1) if depth else parse_python("x = [[1, 2], [3]]\n" * 300)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(parse, [0, 3, 7, 11] * 10))
