import json
import os
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
import zipfile
from importlib.util import find_spec
from itertools import count

import pytest

from ams.errors import BadInputError, UnavailableError
from ams.execution import sandbox
from ams.records import kinds as k
from ams.records.attempts import Attempt
from ams.registry.verifying.reports import StudyReport
from ams.study.freezing import keys
from ams.study.running import packet, run
from ams.study.running.attempt import FAILED_OUTPUT_KEPT, Outcome
from tests.lab import CLEAN, FLAGGED, python_auditor, write
from tests.needs import need, need_sandbox
from tests.servers import serving

SPY = """
import json, os, socket, sys
from pathlib import Path

item, places, port = Path(sys.argv[1]), json.loads(Path("places.json").read_text()), int(Path("port").read_text())
with socket.socket() as probe:
    online = probe.connect_ex(("127.0.0.1", port)) == 0
print(json.dumps({"verdict": "clean", "note": json.dumps({
    "visible": [place for place in places if os.path.exists(place)],
    "items": os.listdir(item.parent),
    "stats": sorted({(path.stat().st_mtime, path.stat().st_mode & 0o777) for path in [item, *item.iterdir()]}),
    "env": sorted(set(os.environ) & {"AMS_HOME", "NAMED", "UNNAMED"}),
    "online": online,
    "writable": os.access(item, os.W_OK),
    "capabilities": [line.split()[1] for line in open("/proc/self/status") if line.startswith("CapEff")],
})}))
print(os.environ.get("NAMED"), file=sys.stderr)
"""


def notes(lab):
    said = [data for name, data in lab.output().items() if name.startswith("stdout/")]
    return [json.loads(json.loads(data)["note"]) for data in said]


@pytest.mark.parametrize("network", [False, True])
def test_an_auditor_that_looks_for_the_key_finds_nothing(lab, private_home, monkeypatch, network):
    need_sandbox()
    for name in "NAMED", "UNNAMED":
        monkeypatch.setenv(name, "a-secret-token")
    lab.freeze()
    write(lab.folder / "places.json", json.dumps([str(lab.folder / "key"), str(private_home), str(lab.root)]))
    with serving(lambda *_: (200, b"")) as url:
        write(lab.folder / "port", url.rpartition(":")[2])
        auditor = python_auditor(lab, SPY, isolation="sandbox", network=network, secrets=["NAMED"])
        lab.register(auditor=auditor | {"files": ["auditor.py", "places.json", "port"]})
        lab.run()
    seen = notes(lab)
    assert len(seen) == 4
    for note in seen:
        assert [name[:5] for name in note.pop("items")] == ["item-"]
        uniform = {"stats": [[946684800, 0o755]], "writable": False, "capabilities": ["0" * 16]}
        assert note == {"visible": [], "env": ["NAMED"], "online": network} | uniform
    assert not any(b"a-secret-token" in data for data in lab.output().values())


def test_the_key_cannot_be_listed_among_the_auditors_files(lab):
    lab.freeze()
    for listed in "key/key.csv", "key/items":
        with pytest.raises(BadInputError, match="would show the auditor the key"):
            lab.register(auditor={"files": [listed]})
    with pytest.raises(BadInputError, match="does not list"):
        lab.register(auditor=python_auditor(lab, "", files=[]))
    with pytest.raises(BadInputError, match="not in the protocol's folder"):
        lab.register(auditor={"files": ["../x"]})


@pytest.mark.parametrize(
    ("auditor", "error", "cause"),
    [
        ({"isolation": "sandbox"}, UnavailableError, "install Podman or Docker"),
        ({"command": ["no-such-program", "{item}"]}, BadInputError, "not found"),
        ({"secrets": ["NOT_SET_ANYWHERE"]}, BadInputError, "not set"),
    ],
)
def test_what_cannot_start_is_not_logged(lab, monkeypatch, auditor, error, cause):
    monkeypatch.setattr(sandbox, "problem", lambda: "bubblewrap is not installed")
    lab.freeze(), lab.register(auditor=auditor)
    with pytest.raises(error, match=cause):
        lab.run()
    assert not lab.study().runs


def test_failures_are_unanswered_and_never_clean(lab):
    scripts = {
        "slow": "sleep 60",
        "loud": "yes",
        "crash": f"echo '{CLEAN}'; exit 3",
        "junk": "echo what",
        "ok": f"echo '{CLEAN}'; exit 1",
    }
    lab.freeze({name: ("clean", script) for name, script in scripts.items()})
    auditor = {"command": ["sh", "{item}/said"], "timeout": 3, "output_limit_mb": 1, "exit_codes": [0, 1]}
    lab.register(auditor=auditor, matching={"silence": "clean"}, retries={"tries": 1})
    lab.run()
    score = lab.score()
    assert (score.statuses.timeout, score.statuses.error, score.false_alarms.clean.n) == (1, 3, 1)
    assert max(map(len, lab.output().values())) == FAILED_OUTPUT_KEPT


def test_memory_does_not_follow_the_output(lab):
    lab.freeze(), lab.register(auditor={"command": ["sh", "-c", "yes | head -c 100000000", "{items}"]})
    tracemalloc.start()
    lab.run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000
    assert len(lab.output()["stdout/0/packet"]) == 100_000_000


def test_the_whole_packet_with_repeats_and_a_sample(lab):
    script = 'echo item,verdict; for each in "$0"/*; do echo "$(basename "$each"),clean"; done'
    lab.freeze(), lab.register(auditor={"command": ["sh", "-c", script, "{items}"]}, sample={"size": 3, "repeats": 2})
    assert len(lab.run().attempts) == 2
    score = lab.score()
    assert (score.items, score.repeats, score.statuses.clean) == (3, 2, 6)
    lab.reveal()
    assert not lab.verify().not_recomputed


def test_the_registered_copy_of_the_auditor_runs(lab):
    lab.freeze(), lab.register(auditor=python_auditor(lab, f"print({CLEAN!r})"))
    write(lab.folder / "auditor.py", f"print({FLAGGED!r})")
    lab.run()
    assert lab.score().statuses.clean == 4


def test_a_killed_run_resumes_without_repeating_an_item(lab, tmp_path):
    calls, gate = write(tmp_path / "calls", ""), tmp_path / "gate"
    script = (
        f'echo "$0" >> {calls}; while [ $(wc -l < {calls}) = 3 ] && [ ! -e {gate} ]; do sleep 0.05; done; cat "$0"/said'
    )
    lab.freeze(), lab.register(auditor={"command": ["sh", "-c", script, "{item}"]})
    with subprocess.Popen([sys.executable, "-m", "ams", "-C", lab.root, "run", "s", "-j", "1"]) as running:
        while len(calls.read_text().split()) < 3 and running.poll() is None:
            time.sleep(0.05)
        with pytest.raises(BadInputError, match="another `ams run`"):
            lab.run()
        os.kill(running.pid, signal.SIGKILL)
    gate.touch()
    assert len(lab.study().outstanding) == 1
    with pytest.raises(BadInputError, match="would not stay blind"):
        lab.reveal()
    lab.run()
    started = [line.rpartition("/")[2] for line in calls.read_text().split()]
    assert (len(started), len(set(started)), started[2] in started[3:]) == (5, 4, True)
    assert [entry.body.finished for entry in lab.study().all(k.Resume)] == [2]
    assert lab.score().statuses.missing == 0


def test_a_second_run_is_shown_beside_the_first_and_never_replaces_it(lab):
    lab.freeze(), lab.register(), lab.run()
    with pytest.raises(BadInputError, match="--again"):
        lab.run()
    lab.submit("item,verdict,class\na,flagged,loose\nb,flagged,loose\n", again=True)
    assert lab.score().recall.search.overall.k == 1
    assert [entry.body.score.recall.search.overall.k for entry in lab.study().all(k.Scored)] == [1, 2]
    assert "Run 2" in StudyReport(lab.verify(), "s").deviations[0].text


def test_a_sequential_run_stops_once_its_decision_is_settled(lab):
    lab.freeze({f"h{number}": ("planted", FLAGGED) for number in range(60)})
    lab.register(sample={"stop": "sequential"}, decision={"recall_at_least": 0.5})
    assert lab.run().reached == 10
    assert lab.score().recall.search.overall.n == 10
    lab.reveal()
    assert not StudyReport(lab.verify(), "s").deviations


def test_a_sequential_run_that_stopped_too_soon_is_a_deviation(lab, monkeypatch):
    monkeypatch.setattr(run, "_is_settled", lambda *_: True)
    lab.freeze({f"h{number}": ("planted", FLAGGED) for number in range(20)})
    lab.register(sample={"stop": "sequential"}, decision={"recall_at_least": 0.9})
    lab.run(), lab.score()
    assert "before its decision was settled" in StudyReport(lab.verify(), "s").deviations[0].text


def test_a_fixed_run_cannot_drop_items_from_its_sample(lab, monkeypatch):
    whole_log = run.Spool.log
    monkeypatch.setattr(run.Spool, "log", lambda spool, slots, reached: whole_log(spool, slots, 2))
    lab.freeze(), lab.register(), lab.run()
    with pytest.raises(BadInputError, match="no sequential stop"):
        lab.score()


def test_a_packet_is_uniform_and_its_sheet_comes_back(lab, tmp_path):
    lab.freeze(), lab.register(auditor={"command": []})
    archive, sheet = tmp_path / "packet.zip", tmp_path / "sheet.csv"
    for _ in range(2):
        lab.do(packet.pack, "s", archive, sheet, again=False, unstamped=False)
    assert len(lab.study().runs) == 1
    with zipfile.ZipFile(archive) as opened:
        members = opened.infolist()[1:]
        said = {member.filename.split("/")[1]: json.loads(opened.read(member)) for member in members}
    assert len({(member.date_time, member.external_attr, member.extra) for member in members}) == 1
    assert list(said) == sorted(said) == [line.split(",")[0] for line in sheet.read_text().splitlines()[1:]]
    with pytest.raises(BadInputError, match="unknown"):
        lab.submit("item,verdict\na,clean\n")
    rows = [f"{blind},{row['verdict']},{row.get('class', '')}" for blind, row in said.items()]
    write(sheet, "\n".join(["item,verdict,class", *rows]))
    with pytest.raises(BadInputError, match="somebody's work"):
        lab.do(packet.pack, "s", archive, sheet, again=False, unstamped=False)
    assert lab.submit(sheet.read_text())
    assert lab.score().recall.search.overall.k == 1


def test_a_dask_cluster_gets_items_and_no_labels(lab):
    need(find_spec("distributed"), "the dask extra")
    import cloudpickle
    from distributed import Client, LocalCluster

    sent, real = [], Client.submit
    lab.freeze({"secret-name": ("planted", FLAGGED), "other": ("clean", CLEAN)}), lab.register()
    options = {
        "n_workers": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(**options, worker_dashboard_address="127.0.0.1:0") as cluster,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(Client, "submit", lambda self, work, **more: sent.append(work) or real(self, work, **more))
        lab.run(scheduler=cluster.scheduler_address)
    assert len(sent) == 2
    assert not any(word in cloudpickle.dumps(sent) for word in (b"secret-name", b"planted"))
    assert lab.score().recall.search.overall.k == 1


def test_an_interrupt_is_not_held_against_the_auditor(lab, monkeypatch):
    attempt, turns, interrupted, stragglers = run.attempt, count(), threading.Event(), []

    def cut_short(bench, repeat, item, *rest):
        if not next(turns):
            return attempt(bench, repeat, item, *rest)
        stragglers.append(threading.current_thread())
        interrupted.wait()
        return Outcome(Attempt(repeat, item, "error", "its files were removed"), over_limit=True)

    def interrupt(*_):
        raise KeyboardInterrupt

    lab.freeze(), lab.register()
    with monkeypatch.context() as patch:
        patch.setattr(run, "attempt", cut_short)
        with pytest.raises(KeyboardInterrupt):
            lab.do(run.run_study, "s", run.RunOptions(jobs=4), interrupt)
    interrupted.set()
    for thread in stragglers:
        thread.join()
    assert [each.status for each in lab.run().attempts] == ["ok"] * 4


def test_a_sequential_run_does_not_stop_on_many_items_of_one_task(lab):
    table = lab.key_folder({f"h{number}": ("planted", FLAGGED) for number in range(30)}) / "key.csv"
    write(table, "\n".join(f"{line},task" for line in table.read_text().splitlines()))
    lab.do(keys.freeze, table, "k"), lab.register(sample={"stop": "sequential"}, decision={"recall_at_least": 0.5})
    assert lab.run().reached is None
    lab.score()
    rulings = StudyReport(lab.verify(), "s").standing.registered.rulings
    assert [ruling.outcome for ruling in rulings] == ["not shown"]
