"""A forked child behaves as one that was started afresh."""

import json
import subprocess
import sys

import pytest

PARENT = """
import json, subprocess, sys
from ams.audit import forks
if sys.argv[1] == "forked":
    forks.fork_python_children()
sys.stdout.write("held back ")
options = dict(input="given", cwd="inside", env={"ONLY": "this"}, capture_output=True, text=True)
done = subprocess.run([sys.executable, *json.loads(sys.argv[2])], **options)
print(done.returncode, repr(done.stdout), bool(done.stderr))
"""
TELLS = "import os, sys; print(sys.argv[1:], input(), os.environ['ONLY'], 'PATH' in os.environ, os.listdir(), __name__)"
COMMANDS = [
    ["-c", TELLS, "one"],
    ["-I", "-S", "-c", TELLS],
    ["tells.py", "one", "two"],
    ["-m", "tells", "one"],
    ["-c", "import tells"],
    ["-I", "-c", "import tells"],
    ["-c", "print(open(0).read()); raise SystemExit(3)"],
    ["-c", "import atexit; atexit.register(print, 'last'); 1 / 0"],
    ["-c", "import os; print('lost'); os._exit(0)"],
    ["-c", "import threading; threading.Timer(0.01, print, ['late']).start()"],
    ["-X", "utf8", "-c", TELLS],
]


def told(folder, way, command):
    (folder / "inside").mkdir(exist_ok=True)
    (folder / "inside" / "tells.py").write_text(TELLS)
    line = [sys.executable, "-P", "-c", PARENT, way, json.dumps(["-B", *command])]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("command", COMMANDS, ids=range(len(COMMANDS)))
def test_a_forked_child_does_what_a_new_one_does(tmp_path, command):
    forked, fresh = (told(tmp_path, way, command) for way in ("forked", "fresh"))
    assert forked == fresh


def test_the_child_really_is_a_fork(tmp_path):
    command = ["-c", "import sys; print('ams.audit.forks' in sys.modules)"]
    assert ["True" in told(tmp_path, way, command) for way in ("forked", "fresh")] == [True, False]
