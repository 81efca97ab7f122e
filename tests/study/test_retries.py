"""A failure is charged to whoever caused it: retries, pauses, budgets, and what is published of them."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import count

import msgspec
import pytest
from msgspec.structs import replace

from ams.errors import CheckFailedError
from ams.formats import archive
from ams.records import kinds as k
from ams.records.attempts import RUN_LOG, Attempt, Usage
from ams.registry.storing import home
from ams.registry.verifying.effort import check_output, effort_lines, effort_phrase
from ams.registry.verifying.runs import Run
from ams.study.running import attempt, packet, retries, run, spool
from ams.study.running.retries import Budget, RunPausedError
from ams.study.running.usage import read_usage
from ams.tlog.encoding import FormatError
from tests.lab import CLEAN, FLAGGED, write
from tests.needs import need, need_sandbox
from tests.servers import serving

FORTY = {f"h{n}": ("planted", FLAGGED) for n in range(20)} | {f"c{n}": ("clean", CLEAN) for n in range(20)}
SOME = dict(list(FORTY.items())[12:28])
REPORTS = """echo '{"prompt_tokens": 100, "completion_tokens": 10, "cost_usd": 0.25}' > usage.json; cat "$0"/said"""


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    monkeypatch.setattr(retries, "sleep", (asked := []).append)
    return asked


def shell(script, **settings):
    return {"command": ["sh", "-c", script, "{item}"], **settings}


class Service:
    """A perfect auditor is told each answer only if this service takes its request."""

    def __init__(self):
        self.refuses, self.answered, self._turns = lambda turn, item: False, Counter(), count(1)

    def answer(self, path, _):
        if self.refuses(next(self._turns), path):
            return 429, b""
        self.answered[path] += 1
        return 200, b""


@pytest.fixture
def service():
    need(shutil.which("curl"), "curl")
    made = Service()
    with serving(made.answer) as url:
        made.auditor = shell(f'curl -fsS --noproxy "*" {url}/"${{0##*/}}" && cat "$0"/said', network=True)
        yield made


def is_perfect(lab):
    score = lab.score()
    found, alarms = score.recall.search.overall, score.false_alarms.clean
    return (found.k, alarms.k, alarms.n) == (found.n, 0, found.n)


def told(lab):
    return dict(effort_lines(lab.study(), lab.study().runs[0]))


def test_a_service_that_refuses_one_request_in_five(lab, service, waits):
    need_sandbox()
    service.refuses = lambda turn, _: turn % 5 == 0
    lab.freeze(FORTY), lab.register(auditor=service.auditor | {"isolation": "sandbox"})
    log = lab.run()
    assert is_perfect(lab)
    assert list(service.answered.values()) == [1] * 40
    assert (len(log.retried), waits[:2], told(lab)["Retries"]) == (9, [1, 2], "9, each after a failure.")


@pytest.mark.parametrize("begins", [17, *(pytest.param(turn, marks=pytest.mark.slow) for turn in (1, 8, 16, 18, 19))])
def test_an_outage_costs_nothing_whenever_it_begins(lab, service, begins):
    service.refuses = lambda turn, _: turn % 5 == 0 or turn >= begins
    lab.freeze(SOME), lab.register(auditor=service.auditor)
    for _ in range(2):
        with pytest.raises(RunPausedError, match=r"exited with code 22: curl.*429.*--keep-failures"):
            lab.run()
    assert not lab.study().all(k.Output)
    assert told(lab) == {"Pauses": "Paused 2 times because the auditor kept failing; resumed once."}
    service.refuses = lambda turn, _: turn % 5 == 0
    lab.run()
    assert is_perfect(lab)
    assert list(service.answered.values()) == [1] * 16
    lab.reveal()
    assert not lab.verify().not_recomputed


def test_a_short_outage_is_waited_out_with_few_requests(lab, service, waits):
    service.refuses = lambda turn, _: 3 <= turn < 16
    lab.freeze(SOME), lab.register(auditor=service.auditor)
    lab.run(jobs=1)
    assert is_perfect(lab)
    assert (waits, "Pauses" in told(lab)) == ([1, 2, 4, 8, 1], False)


def test_no_failure_stands_on_one_last_try_after_an_outage(lab, service):
    # The first item fails five times, the held-back item once, and then the first item's last try is refused.
    service.refuses = lambda turn, _: turn not in (2, 3, 9)
    lab.freeze(), lab.register(auditor=service.auditor)
    with pytest.raises(RunPausedError, match="may be down"):
        lab.run(jobs=1)
    assert len(service.answered) == 3


def test_an_auditor_that_cannot_be_started_or_removes_its_folder_can_finish(lab):
    write(lab.folder / "no-first-line", "echo")
    lab.freeze(), lab.register(auditor={"command": ["./no-first-line", "{item}"], "files": ["no-first-line"]})
    assert {each.detail for each in lab.run(keep_failures=True).attempts} == {"it exited with code 127"}
    lab.register("gone", auditor=shell('rmdir "$PWD"; cat "$0"/said'))
    assert {each.status for each in lab.run("gone").attempts} == {"ok"}


def test_an_item_that_a_working_service_always_refuses_fails_for_good(lab, service):
    refused = []
    service.refuses = lambda turn, item: refused.append(item) or item == refused[0]
    lab.freeze(), lab.register(auditor=service.auditor, retries={"tries": 3})
    log = lab.run(jobs=1)
    assert ([each.status for each in log.attempts], refused.count(refused[0])) == (["error", "ok", "ok", "ok"], 3)
    assert told(lab)["Retries"] == "2, each after a failure; 1 of 4 attempts failed for good."


def test_an_auditor_that_never_answers_exits_2_until_its_failures_are_kept(lab, ams):
    lab.freeze(), lab.register(auditor=shell("echo no quota >&2; exit 1"), retries={"wait": 0, "tries": 2})
    assert "no quota" in ams("-C", lab.root, "run", "s", code=2).stderr
    assert [entry.body.reason for entry in lab.study().all(k.Pause)] == ["failures"]
    assert "Attempts: 4 error" in ams("-C", lab.root, "run", "s", "--keep-failures").stdout
    assert "chose to let failures stand" in told(lab)["Retries"]


@pytest.mark.slow
def test_a_timeout_is_retried_once_and_a_broken_limit_never(lab, tmp_path):
    calls = write(tmp_path / "calls", "")
    lab.freeze({"slow": ("clean", "exec sleep 9"), "loud": ("clean", "exec yes"), "ok": ("clean", f"echo '{CLEAN}'")})
    lab.register(auditor=shell(f'cat "$0"/said >> {calls}; . "$0"/said', timeout=1, output_limit_mb=1))
    lab.run(jobs=3)
    assert [calls.read_text().count(word) for word in ("sleep", "yes")] == [2, 1]


def test_a_protocols_limits_hold(lab):
    need_sandbox()
    lab.freeze({"hog": ("clean", "head -c 3000000 /dev/zero > big"), "ok": ("clean", "true")})
    lab.register(auditor=shell('. "$0"/said', isolation="sandbox"), limits={"disk_mb": 2})
    assert sorted(each.detail for each in lab.run().attempts) == ["", "it wrote more than 2 MiB"]


@pytest.mark.parametrize("where", ["before the start", "under the auditor", "in the private home"])
def test_a_full_disk_pauses_the_run_and_costs_nothing(lab, monkeypatch, tmp_path, where):
    full, turns, statvfs, add = tmp_path / "full", count(), os.statvfs, spool._Journal.add
    script = f'if [ -e {full} ]; then echo "No space left on device" >&2; exit 1; fi; cat "$0"/said'

    def room(path):
        if next(turns) == 2:
            full.touch()
        blocks = 0 if where == "before the start" else 2500
        return os.statvfs_result((4096, 4096, *[blocks] * 3, *[9] * 5)) if full.exists() else statvfs(path)

    def half_a_line(journal, value):
        if isinstance(value, Attempt) and next(turns) == 2:
            with journal._path.open("ab") as file:
                file.write(b'{"repeat":0,"it')
            raise OSError(errno.ENOSPC, "No space left on device")
        add(journal, value)

    lab.freeze(SOME), lab.register(auditor=shell(script))
    with monkeypatch.context() as patch, pytest.raises(RunPausedError, match="fault of this machine"):
        patch.setattr(*((spool._Journal, "add", half_a_line) if "home" in where else (attempt.os, "statvfs", room)))
        lab.run()
    full.unlink(missing_ok=True)
    assert not lab.run().retried
    assert is_perfect(lab)


@pytest.mark.slow
def test_a_temporary_folder_that_really_is_full(lab, monkeypatch, tmp_path):
    need_sandbox()
    (small := tmp_path / "small").mkdir()
    need(not subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "none", small]).returncode, "the right to mount")
    try:
        monkeypatch.setattr(tempfile, "tempdir", str(small))
        script = 'head -c 2000000 /dev/zero > notes || { rm notes; exit 1; }; cat "$0"/said'
        lab.freeze(SOME), lab.register(auditor=shell(script, isolation="sandbox"))
        filler = write(small / "filler", bytes(5 << 19))
        with pytest.raises(RunPausedError, match="temporary folder is full"):
            lab.run(jobs=1)
        filler.unlink()
        assert not lab.run(jobs=1).retried
    finally:
        monkeypatch.undo()
        subprocess.run(["umount", "--lazy", small])


@pytest.mark.slow
def test_a_suspension_makes_no_timeout(lab, tmp_path):
    started, gate = tmp_path / "started", tmp_path / "gate"
    # It prints more than a pipe holds, so it cannot end while ams is stopped.
    script = f'touch {started}; until [ -e {gate} ]; do sleep 0.02; done; cat "$0"/said; yes "" | head -c 200000'
    lab.freeze(SOME), lab.register(auditor=shell(script, timeout=2.5), retries={"tries": 1})
    with subprocess.Popen([sys.executable, "-m", "ams", "-C", lab.root, "run", "s"]) as running:
        while not started.exists() and running.poll() is None:
            time.sleep(0.01)
        running.send_signal(signal.SIGSTOP), gate.touch(), time.sleep(3), running.send_signal(signal.SIGCONT)
    assert is_perfect(lab)


def test_an_auditor_stuck_printing_finishes(lab, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 100_000)
    lab.freeze(SOME), lab.register(auditor=shell("yes", output_limit_mb=1))
    assert {each.detail for each in lab.run().attempts} == {"it printed more than 1 MiB"}
    assert lab.score().statuses.error == 16


@pytest.mark.parametrize(
    ("place", "limit", "filler"), [(archive, "MAX_UNPACKED_BYTES", "zero"), (run, "GITHUB_FILE_BYTES", "urandom")]
)
def test_only_the_largest_answers_are_lost_when_an_archive_cannot_hold_all(lab, monkeypatch, place, limit, filler):
    sizes = {"a": 100, "b": 200_000, "c": 300_000, "d": 400_000}
    lab.freeze({name: ("clean", str(size)) for name, size in sizes.items()})
    lab.register(auditor=shell(f'head -c $(cat "$0"/said) /dev/{filler}'))
    monkeypatch.setattr(place, limit, 520_000)
    assert sorted(each.detail for each in lab.run().attempts) == ["", "", "", spool.TOO_LARGE]
    assert sorted(len(data) for name, data in lab.output().items() if "stdout" in name) == [0, 100, 200_000, 300_000]


def test_a_fix_with_a_name_that_no_archive_can_hold(lab):
    script = (
        r"""mkdir fix; echo 1 > fix/grade.py; echo 2 > "fix/$(printf 'caf\351')"; echo 3 > 'fix/a\b'; cat "$0"/said"""
    )
    lab.freeze(), lab.register(auditor=shell(script), repairs={"ships_fixes": True}), lab.run()
    assert [name.rpartition("/")[2] for name in lab.output() if name.startswith("fixes/")] == ["grade.py"] * 4


@pytest.mark.parametrize("budget", [Budget(usd=0.5), Budget(tokens=200)])
def test_a_budget_pauses_and_usage_is_public_before_the_reveal(lab, budget):
    lab.freeze(), lab.register(auditor=shell(REPORTS))
    for _ in range(2):
        with pytest.raises(RunPausedError, match="its budget is"):
            lab.run(jobs=1, budget=budget)
    assert [entry.body.finished for entry in lab.study().all(k.Pause)] == [2, 2]
    lab.run()
    assert lab.study().all(k.Output)[0].body.effort.usage == Usage(400, 40, 1_000_000)
    assert told(lab)["Cost"] == "$1.00, as the auditor reported for 4 of 4 starts."
    assert effort_phrase(lab.study(), lab.study().runs[0]).endswith(" s and $0.25 an item")


@pytest.mark.parametrize(("budget", "cause"), [(Budget(usd=9), "reports no cost"), (Budget(minutes=0), "0 minutes")])
def test_a_budget_of_time_or_one_that_cannot_be_kept(lab, budget, cause):
    lab.freeze(), lab.register()
    with pytest.raises(RunPausedError, match=cause):
        lab.run(jobs=1, budget=budget)


def test_usage_as_auditors_write_it():
    pretty = json.dumps({"input_tokens": 5, "cost_usd": "0.5", "details": {}}, indent=2)
    assert read_usage(f'\ufeff{pretty}\r\n{{"output_tokens": 1, "input_tokens": 2}}'.encode()) == Usage(7, 1, 500_000)
    for bad in b"", b"{}", b'{"cost_usd": -1}', b'{"cost_usd": "nan"}', b"\xff", b"[" * 99_999:
        with pytest.raises(ValueError):
            read_usage(bad)


def test_answers_thrown_away_between_sittings_are_published(lab):
    lab.freeze(), lab.register(auditor=shell(REPORTS))
    with pytest.raises(RunPausedError):
        lab.run(jobs=1, budget=Budget(usd=0.75))
    shutil.rmtree(home.folder("runs") / lab.study().runs[0].id)
    lab.run()
    assert "3 finished attempts had been lost" in told(lab)["Pauses"]


def test_a_run_that_the_first_release_began_claims_no_time(lab):
    lab.freeze(), lab.register()
    with pytest.raises(RunPausedError):
        lab.run(budget=Budget(minutes=0))
    start = lab.study().runs[0]
    item = next(iter(Run(lab.open().ledger, lab.study(), start).draw.blind_ids.values()))
    write(home.folder("runs") / start.id / "attempts.jsonl", f'{{"repeat":0,"item":"{item}","status":"ok"}}\n')
    lab.run()
    assert (told(lab)["Time"], effort_phrase(lab.study(), start)) == ("Not recorded.", "")


@pytest.mark.slow
def test_an_outside_runners_pause_is_a_statement(lab, ams, tmp_path):
    def as_runner(*words, code=0):
        return ams("-C", lab.root, *words, code=code, env={"AMS_HOME": str(tmp_path / "runner")})

    lab.freeze(), lab.register(auditor=shell(REPORTS))
    ams("-C", lab.root, "identity", "grant", as_runner("identity", "show").stdout.strip(), "--role", "runner")
    lab.do(packet.pack, "s", tmp_path / "packet.zip", tmp_path / "sheet.csv", again=False, unstamped=False)
    for name, budget, code in ("paused.json", 0.5, 2), ("done.json", 9, 0):
        options = "--packet", tmp_path / "packet.zip", "-j", 1, "--max-cost", budget, "--out", tmp_path / name
        as_runner("run", "s", *options, code=code), ams("-C", lab.root, "accept", tmp_path / name)
    assert told(lab)["Pauses"] == "Paused once because it reached its budget; resumed once."


def test_a_pause_after_the_output_is_not_admitted(lab):
    lab.freeze(), lab.register(), lab.run()
    (output,) = lab.study().all(k.Output)
    lab.forge(k.Pause("s", output.body.run, "budget", 1))
    with pytest.raises(CheckFailedError, match="has its output already"):
        lab.verify()


def test_impossible_totals_are_not_admitted(lab):
    lab.freeze(), lab.register(), lab.run()
    (output,) = lab.study().all(k.Output)
    lab.forge(replace(output.body, effort=replace(output.body.effort, failed=5)), keep=output.index)
    with pytest.raises(CheckFailedError, match="exceeds its total"):
        lab.verify()


def _with_retries(status, times):
    return lambda log: replace(log, retried=(replace(log.attempts[0], status=status),) * times)


@pytest.mark.parametrize(
    ("change", "claim", "files", "cause"),
    [
        (_with_retries("error", 5), lambda effort: effort, {}, None),
        (_with_retries("error", 1), lambda effort: replace(effort, retries=0), {}, "totals"),
        (_with_retries("error", 1), lambda effort: None, {}, "totals"),
        (_with_retries("error", 6), lambda effort: effort, {}, "more often than the protocol allows"),
        (_with_retries("ok", 1), lambda effort: effort, {}, "had answered"),
        (lambda log: log, lambda effort: effort, {"auditor/a.sh": b"another"}, "auditor's files"),
    ],
)
def test_the_verifier_holds_the_totals_to_the_output(lab, monkeypatch, change, claim, files, cause):
    write(lab.folder / "a.sh", 'cat "$1"/said')
    lab.freeze(), lab.register(auditor={"command": ["sh", "a.sh", "{item}"], "files": ["a.sh"]})
    log = change(lab.run())
    lab.score()
    members = lab.output() | {RUN_LOG: msgspec.json.encode(log)} | files
    sealed = home.seal((name, data) for name, data in members.items() if name != archive.SALT)
    (entry,), ledger = lab.study().all(k.Output), lab.open().ledger
    forged = replace(entry, body=replace(entry.body, sealed=sealed, effort=claim(log.effort())))
    ledger.state.entries[entry.id] = forged
    if cause:
        with pytest.raises(FormatError, match=cause):
            check_output(ledger, forged)
    else:
        assert check_output(ledger, forged) is None
    assert "not revealed" in check_output(lab.ledger, entry)
