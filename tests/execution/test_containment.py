"""One suite for both back ends. Every hog stops by itself, well above its limit and well below the machine's."""

import os
import signal
import subprocess
import sys
import time
import venv
from pathlib import Path

import pytest

from ams.errors import BadInputError, UnavailableError
from ams.execution import sandbox, view
from ams.execution.harness import grade_locked
from ams.execution.sandbox import Launch, Limits
from ams.execution.task import load_task
from tests.lab import write
from tests.needs import BACK_ENDS, use_back_end
from tests.servers import serving

SMALL = Limits(memory_mb=100, processes=32, disk_mb=8)
HOGS = {
    "memory": "held = b'x' * (300 << 20)",
    "memory in many processes": """
for _ in range(6):
    if not os.fork():
        held = b'x' * (40 << 20); time.sleep(5); os._exit(0)
assert not any(os.wait()[1] for _ in range(6))""",
    "processes": "children = [subprocess.Popen(['sleep', '5']) for _ in range(80)]",
    "threads": "for _ in range(80): threading.Thread(target=time.sleep, args=[5], daemon=True).start()",
    "disk": "for name in range(30): open(str(name), 'wb').write(bytes(1 << 20))",
    "empty files": "for name in range(3000): open(str(name), 'wb').close()",
    "/tmp": "for name in range(30): open(f'/tmp/{name}', 'wb').write(bytes(1 << 20))",
    "/dev/shm": "for name in range(30): open(f'/dev/shm/{name}', 'wb').write(bytes(1 << 20))",
}


@pytest.fixture(params=BACK_ENDS, autouse=True)
def back_end(request, monkeypatch):
    use_back_end(monkeypatch, request.param)
    return request.param


def python(source, **options):
    command = ["python", "-c", f"import os, subprocess, sys, threading, time\n{source}"]
    return sandbox.execute(Launch(command, **{"cwd": "/tmp", "timeout": 120} | options))


def is_running(mark):
    return not subprocess.run(["pgrep", "-f", f"^sleep {mark}"], capture_output=True).returncode


def soon(holds):
    return any(holds() or time.sleep(0.1) for _ in range(600))


@pytest.mark.parametrize("hog", HOGS)
def test_a_hog_is_stopped(hog, tmp_path):
    done = python(f"{HOGS[hog]}\ntime.sleep(5); print('kept')", cwd="/job", writable={"/job": tmp_path}, limits=SMALL)
    assert b"kept" not in done.stdout
    refusals = (b"No space left", b"temporarily unavailable", b"can't start new thread", b"AssertionError")
    assert done.ending.startswith("too-m") or done.exit_code == 137 or any(map(done.stderr.count, refusals)), done


def test_the_limits_can_be_raised(tmp_path):
    source = "\n".join(HOGS[hog] for hog in ("memory", "threads", "disk", "/tmp"))
    done = python(f"{source}\ntime.sleep(0.3); print('kept')", cwd="/job", writable={"/job": tmp_path})
    assert (done.ending, done.stdout) == ("exited", b"kept\n")


def test_memory_that_is_only_reserved_or_is_shared_by_forks_is_no_breach():
    source = """
import mmap
reserved, shared = mmap.mmap(-1, 8 << 30, mmap.MAP_PRIVATE, mmap.PROT_READ), b'x' * (40 << 20)
for _ in range(5):
    if not os.fork():
        time.sleep(0.5); os._exit(0)
print(sum(os.wait()[1] for _ in range(5)))"""
    assert python(source, limits=SMALL).stdout == b"0\n"


def test_only_what_is_given_is_seen_and_only_what_is_writable_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("UNDECLARED", "secret")
    secret, item = write(tmp_path / "secret", "x"), write(tmp_path / "an, item/file", "x")
    (tmp_path / "work").mkdir()
    source = f"""
print(os.path.exists({str(secret)!r}), os.environ.get('UNDECLARED'), os.environ['GIVEN'], open('/item/file').read())
print([os.access(path, os.W_OK) for path in ('/item/file', '/', '/usr/bin', sys.prefix + '/bin', '/job', '/tmp')])
print([line.split()[1] for line in open('/proc/self/status') if line.startswith('CapEff')], os.uname().nodename)
from ams.execution.launch import MARKER; print(os.path.exists(MARKER), file=open('/job/made', 'w'))"""
    done = python(source, shown={"/item": item.parent}, writable={"/job": tmp_path / "work"}, env={"GIVEN": "a\nb"})
    assert done.stdout.decode().splitlines() == [
        "False None a",
        "b x",
        "[False, False, False, False, True, True]",
        "['0000000000000000'] sandbox",
    ], done.stderr
    assert (tmp_path / "work/made").read_text() == "True\n"


def test_a_secret_is_on_no_command_line():
    assert "hunter2" not in " ".join(sandbox.wrap(Launch(["true"], "/", env={"TOKEN": "hunter2"})))


@pytest.mark.parametrize("network", [False, True])
def test_the_network_is_there_only_if_asked_for(network):
    with serving(lambda *_: (200, b"")) as url:
        source = f"import socket; print(socket.socket().connect_ex(('127.0.0.1', {url.rpartition(':')[2]})) == 0)"
        assert python(source, network=network).stdout.decode().strip() == str(network)


@pytest.mark.parametrize("hidden", [False, True])
def test_a_project_that_is_pythons_prefix_is_not_shown(tmp_path, hidden):
    venv.create(tmp_path, symlinks=True)
    private = [
        str(write(tmp_path / name, "x")) for name in ("key/key.csv", ".env", "lib/settings.py", "lib64/settings.py")
    ]
    write(next(tmp_path.glob("lib/python3*/site-packages")) / "theirs.py", "")
    source = f"import theirs, ams; print(sys.prefix, [path for path in {private} if os.path.exists(path)])"
    done = python(source, python=tmp_path / "bin/python", hidden=[tmp_path] * hidden)
    assert done.stdout.decode() == f"{tmp_path} []\n", done.stderr


def test_of_an_environments_bin_only_programs_can_be_read(tmp_path):
    venv.create(tmp_path, symlinks=True)
    for name in "activate", ".env", "deploy/token", "tool":
        write(tmp_path / "bin" / name, "marker").chmod(0o755 if name == "tool" else 0o644)
    launch = Launch(["grep", "-rl", "marker", "."], str(tmp_path / "bin"), python=tmp_path / "bin/python", timeout=120)
    assert sandbox.execute(launch).stdout == b"./tool\n"


def test_a_folder_that_is_both_private_and_needed_is_refused():
    with pytest.raises(BadInputError, match="must stay hidden"):
        python("", hidden=[Path("/usr/bin")])


@pytest.mark.parametrize("own_python", [True, False])
def test_the_labels_that_come_with_ams_are_not_shown(tmp_path, own_python):
    venv.create(tmp_path / "other", symlinks=True)
    source = "import ams; print(os.listdir(ams.__path__[0] + '/testbed/published/data'))"
    done = python(source, python=None if own_python else tmp_path / "other/bin/python")
    assert done.stdout == b"[]\n", done


def test_of_usr_only_programs_and_libraries_are_shown():
    assert Path("/usr/src").is_dir()
    assert python("print(os.path.exists('/usr/src'))").stdout == b"False\n"


def test_a_private_folder_within_a_shown_one_is_blank_but_for_its_python(tmp_path, monkeypatch):
    monkeypatch.setattr(view, "_SYSTEM", (*view._SYSTEM, str(tmp_path)))
    project, other = tmp_path / "project", write(tmp_path / "other", "x")
    venv.create(project / ".venv", symlinks=True)
    source = f"print(os.path.exists({str(other)!r}), os.path.exists({str(write(project / 'key.csv', 'x'))!r}))"
    assert python(source, python=project / ".venv/bin/python").stdout == b"True True\n"
    assert python(source, python=project / ".venv/bin/python", hidden=[project]).stdout == b"True False\n"


def test_time_and_output_are_limited():
    assert sandbox.execute(Launch(["sleep", "60"], "/", timeout=0.5)).ending == "timeout"
    loud = sandbox.execute(Launch(["head", "-c", "5000000", "/dev/zero"], "/", output_limit=1000, timeout=120))
    assert (loud.ending, len(loud.stdout)) == ("too-much-output", 1000)


def test_a_worker_talks_over_pipes_and_leaves_nothing_running():
    mark = f"90.{os.getpid()}1"
    launch = Launch(["sh", "-c", f"setsid sleep {mark} & read word; echo got $word; wait"], "/")
    with sandbox.start(launch, stdin=subprocess.PIPE) as worker:
        worker.process.stdin.write(b"this\n"), worker.process.stdin.flush()
        assert worker.process.stdout.readline() == b"got this\n"
        assert soon(lambda: is_running(mark))
    assert soon(lambda: not is_running(mark))


def test_nothing_outlives_a_killed_ams():
    mark = f"90.{os.getpid()}2"
    source = f"from ams.execution.sandbox import *; execute(Launch(['sleep', '{mark}'], '/', timeout=90))"
    with subprocess.Popen([sys.executable, "-c", source]) as ams:
        assert soon(lambda: is_running(mark))
        ams.send_signal(signal.SIGKILL)
    assert soon(lambda: not is_running(mark))


def test_a_sandbox_that_cannot_start_is_not_the_commands_failure(tmp_path):
    assert sandbox.execute(Launch(["no-such-program"], "/", timeout=120)).exit_code
    assert sandbox.execute(Launch(["sh", "-c", "exit 125"], "/", timeout=120)).exit_code == 125
    with pytest.raises(UnavailableError, match="did not start"):
        sandbox.execute(Launch(["true"], "/", {"/item": tmp_path / "gone"}, timeout=120))


def test_the_locked_harness(folder):
    grader = "import runpy, sys; print(int(runpy.run_path(sys.argv[1])['f']() == 2))"
    task = load_task(folder("task", {"grade.py": grader, "reference.py": "def f(): return 2"}))
    assert [grade_locked(task, b"def f(): return %d" % value).paid for value in (2, 3)] == [True, False]
