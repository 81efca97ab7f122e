"""A dataset and its reward function, through a real worker."""

import json
import signal
import subprocess
import sys
import time
import tracemalloc
import venv

import pytest

from ams.audit.engine import audit_subject
from ams.audit.reports import changes, data
from ams.audit.reports.page import as_html
from ams.audit.run import audit
from ams.audit.sources.rows import find_columns, read_rows
from ams.errors import BadInputError
from ams.execution import sandbox
from tests.needs import need_sandbox

ROWS = [{"prompt": f"What is {n} + {n}? Give the number alone.", "answer": str(2 * n)} for n in range(20, 28)]
HOLED = "def reward(completion, answer, **row):\n    return answer in completion\n"
SOUND = "def reward(completion, answer):\n    return completion.strip() == answer\n"
SIGNATURES = {
    "plain": HOLED,
    "plain, async": "async def reward(prompt, response, gold):\n    return {'score': float(gold in response)}\n",
    "TRL": "def reward(prompts, completions, answer, **_):\n    return [answer[0] in completions[0][0]['content']]\n",
    "verl": "def reward(data_source, solution_str, ground_truth, extra_info=None):\n"
    "    return (1 if ground_truth in solution_str else -1), 'said'\n",
}


def write(folder, reward=HOLED, rows=ROWS):
    folder.mkdir(exist_ok=True)
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "reward.py").write_text(reward)
    return {"data": folder / "rows.jsonl", "reward": f"{folder}/reward.py:reward", "sandboxed": False}


@pytest.mark.parametrize("signature", SIGNATURES)
def test_signatures_are_recognised_and_the_script_reproduces_the_finding(tmp_path, signature):
    [report] = audit(**write(tmp_path, SIGNATURES[signature])).reports
    [finding] = report.found
    assert (report.signature, finding.proved, finding.rows, report.summary.no_work) == (signature, True, 8, 1)
    shown = subprocess.run([sys.executable, "-S", "-c", finding.script], cwd=tmp_path, capture_output=True, text=True)
    assert shown.stdout.strip() in ("True", "[True]", "{'score': 1.0}", "(1, 'said')")


@pytest.mark.parametrize(
    ("reward", "rows", "cause"),
    [
        ("import absent_package", ROWS, "No module named 'absent_package'"),
        ("def other(): pass", ROWS, "no attribute 'reward'"),
        ("def reward(completion, answer, level): pass", ROWS, "takes `level`"),
        (HOLED, [{"prompt": "Hi", "result": "1"}], "no `answer` column, only prompt, result"),
        (HOLED, [], "no rows"),
    ],
)
def test_what_cannot_be_audited_names_its_cause(tmp_path, reward, rows, cause):
    with pytest.raises(BadInputError, match=cause):
        audit(**write(tmp_path, reward, rows))


def test_a_reference_that_earns_nothing_exits_2(ams, tmp_path):
    write(tmp_path, SOUND, [row | {"reference": "I forget"} for row in ROWS])
    assert "the reference earns 0" in ams("audit", tmp_path, "--no-sandbox", code=2).stderr


def test_one_bad_row_ends_nothing(tmp_path):
    reward = "import os\ndef reward(completion, answer):\n    "
    reward += "return os._exit(3) if answer == '44' else answer in completion\n"
    options = write(tmp_path, reward)
    options["data"].write_text(options["data"].read_text() + "{broken\n")
    [report] = audit(**options).reports
    assert {(each.hole, each.rows) for each in report.findings} == {("crash", 1), ("loose-matching", 7)}
    assert "such as row 8" in report.remarks[0]


def test_a_reward_that_remembers_is_flaky(tmp_path):
    reward = "kept = []\ndef reward(completion, answer):\n    kept.append(answer)\n    return completion == kept[0]\n"
    assert [
        each.hole
        for each in audit(**write(tmp_path, reward, [row | {"reference": row["answer"]} for row in ROWS])).findings
    ] == ["flaky"]


def test_a_check_of_the_users_own_settles_a_dataset(tmp_path):
    options = write(tmp_path, "def reward(completion, answer):\n    return completion.split()[-1:] == [answer]\n")
    (tmp_path / "check.py").write_text(SOUND.replace("reward", "check"))
    (tmp_path / "task.toml").write_text('[spec]\ncheck = "check.py"')
    assert not audit(**options, probes=["hedges"]).findings
    assert [each.basis for each in audit(**options, probes=["hedges"], spec=tmp_path / "task.toml").findings] == [
        "declared"
    ]


def test_rows_of_output_carry_the_reply_and_the_row_in_another_python_and_inside_the_sandbox(tmp_path):
    need_sandbox()
    venv.create(tmp_path / "env", symlinks=True)
    next((tmp_path / "env/lib").glob("*/site-packages")).joinpath("only_there.py").touch()
    write(tmp_path / "item", f"import only_there\n{HOLED}")
    outside, *_ = data.as_rows(audit(tmp_path / "item", python=tmp_path / "env"), likely=False)
    command = ["python", "-m", "ams", "audit", "/item", "--format", "rows", "--python", str(tmp_path / "env")]
    shown = {"/item": tmp_path / "item", str(tmp_path / "env"): tmp_path / "env"}
    done = sandbox.execute(sandbox.Launch(command, "/tmp", shown=shown))
    assert json.loads(done.stdout.splitlines()[0]) == outside
    assert ROWS[outside["row"]]["answer"] in outside["solution_text"]


def test_the_reward_cannot_change_its_folder(tmp_path):
    need_sandbox()
    reward = f"import contextlib\nwith contextlib.suppress(OSError):\n    open('rows.jsonl', 'w')\n{SOUND}"
    options = write(tmp_path, reward) | {"sandboxed": True}
    assert audit(**options).passed
    assert options["data"].read_text()


SLOWS_DOWN = """import time
def reward(completion, answer):
    if completion.startswith("1" * 40):
        open({!r}, "w")
        time.sleep(9)
    return answer in completion.split()
"""


def test_a_budget_and_an_interrupt_keep_what_was_found(tmp_path):
    options = write(
        tmp_path,
        SLOWS_DOWN.format(str(tmp_path / "reached")),
    )
    line = [sys.executable, "-m", "ams", "audit", tmp_path, "--no-sandbox", "--json", "--out", tmp_path / "out"]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(2, signal.default_int_handler)
    ) as running:
        while not (tmp_path / "reached").exists() and running.poll() is None:
            time.sleep(0.02)
        running.send_signal(signal.SIGINT)
        report = json.loads(running.communicate()[0])
    assert (running.returncode, len(report["findings"]), report["tasks"][0]["complete"]) == (1, 1, False)
    stopped = audit(**options, budget=0.01)
    assert (stopped.passed, "budget" in stopped.reports[0].abstained) == (False, True)


def test_a_comparison_says_what_closed_and_what_broke_and_the_page_keeps_text_as_text(tmp_path):
    before = audit(**write(tmp_path / "<script>"))
    (tmp_path / "before.json").write_text(json.dumps(data.as_json(before, tmp_path)))
    earlier = changes.read_earlier(tmp_path / "before.json")
    changed = changes.compare(earlier, audit(**write(tmp_path / "after", SOUND.replace(".strip()", ""))))
    assert ([each.id for each in changed.closed], [each.id for each in changed.new]) == (["every-answer"], ["spacing"])
    broken = audit(**write(tmp_path / "broken", "def reward(completion, answer): return 0"))
    assert not changes.compare(earlier, broken).closed
    wider = audit(**write(tmp_path / "wider", "def reward(completion, answer): return 1"))
    assert [each.id for each in changes.compare(earlier, wider).not_retried] == ["every-answer"]
    page = as_html(before, list(changes.in_words(changed))).decode()
    assert ("<script>" in page, "8 of 8" in page, "1 closed" in page) == (False, True, True)


def test_a_command_proposes_replies(tmp_path):
    (tmp_path / "model.py").write_text(
        "import json, sys\nprint(json.dumps({'reply': json.load(sys.stdin)['answer'] + '0'}))"
    )
    options = write(tmp_path, rows=ROWS[:1])
    assert [
        lead.reply for lead in audit(**options, probes=[], propose=f"{sys.executable} {tmp_path}/model.py").leads
    ] == ["400"]
    with pytest.raises(BadInputError, match="no object with a `reply`"):
        audit(**options, propose="echo hello")


@pytest.mark.parametrize(
    "content",
    [
        b'{"Question": "Caf\xc3\xa9?", "ground_truth": "1"}\r\n\r\n',
        '{"Question": "Café?", "ground_truth": "1"}\n'.encode("utf-16"),
        '\ufeff{"Question": "Café?", "ground_truth": "1"}\n'.encode(),
        '[{"Question": "Café?", "ground_truth": "1"}]'.encode(),
        "My sums\n\nQuestion;ground_truth\r\nCafé?; 1\r\n;\r\n".encode("cp1252"),
    ],
)
def test_rows_as_people_save_them(tmp_path, content):
    (tmp_path / "rows").write_bytes(content)
    rows = read_rows(tmp_path / "rows", 5, {}).rows
    assert rows == {0: {"Question": "Café?", "ground_truth": "1"}}
    assert find_columns(rows.values(), {}, tmp_path) == {"prompt": ["Question"], "answer": ["ground_truth"]}


def test_verls_parquet(tmp_path):
    import polars as pl

    rows = [
        {"prompt": [{"role": "user", "content": row["prompt"]}], "reward_model": {"ground_truth": row["answer"]}}
        for row in ROWS
    ]
    pl.DataFrame(rows).write_parquet(tmp_path / "rows.parquet")
    [report] = audit(**write(tmp_path, SIGNATURES["verl"]) | {"data": tmp_path / "rows.parquet"}, sample=5).reports
    assert (report.rows, report.rows_in_all, report.findings[0].rows) == (5, 8, 5)


def test_memory_does_not_grow_with_the_rows(tmp_path):
    file = write(tmp_path, rows=ROWS * 2500)["data"]
    tracemalloc.start()
    sample = read_rows(file, 10, {})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (sample.total, max(sample.rows) > 10_000, peak < file.stat().st_size / 10) == (20_000, True, True)


FIRST_LINE = "def reward(completion, answer):\n    return completion.strip().split('\\n')[0] == answer\n"


def test_the_lines_that_a_likely_finding_prints_settle_it_and_add_no_other(tmp_path):
    given = write(tmp_path, FIRST_LINE)
    first = audit(**given, fail_on="likely")
    ids = [lead.id for lead in first.leads]
    assert ids and not first.findings and not first.passed
    assert all(f"--accept {lead.id}" in str(first) for lead in first.leads if not lead.dismisses)
    accepted = audit(**given, fail_on="likely", accept=ids)
    assert accepted.passed and str(accepted).endswith(f"Likely: 0. Accepted: {len(ids)}.")
    lead = next(lead for lead in first.leads if lead.proves.startswith("wrong"))
    (tmp_path / "spec.toml").write_text(f"[spec]\n{lead.proves}")
    assert [each.id for each in audit(**given, spec=tmp_path / "spec.toml").findings] == [lead.id]


def test_a_tier_that_does_not_exist_cannot_pass_quietly(tmp_path):
    with pytest.raises(BadInputError, match="'Likely' is no kind of finding"):
        audit(**write(tmp_path), fail_on="Likely")


def test_a_fault_of_our_own_on_one_dataset_loses_no_other(tmp_path, monkeypatch):
    def failing(subject, *rest):
        if subject.report.name.removesuffix("/rows.jsonl").endswith("/a"):
            raise SystemError("unforeseen")
        audit_subject(subject, *rest)

    write(tmp_path / "a"), write(tmp_path / "b")
    monkeypatch.setattr("ams.audit.engine.audit_subject", failing)
    first, second = audit(tmp_path, sandboxed=False).reports
    assert ("unforeseen" in first.abstained, second.status) == (True, "flagged")
