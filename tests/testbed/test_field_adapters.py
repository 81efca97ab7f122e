"""The adapters and protocols in examples/field, each on rewards whose faults are known."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import msgspec
import pytest
import tomli_w

from ams.records.protocol import Protocol
from ams.study.protocols import listed_files, pins_of
from ams.study.running.trial import try_protocol
from tests.lab import write
from tests.needs import need_sandbox
from tests.wheels import offer, use_wheels

FIELD = Path(__file__).parents[2] / "examples/field"
PROTOCOLS = {path.stem: tomllib.loads(path.read_text()) for path in sorted(FIELD.glob("*.toml"))}
EXACT = "return float(completion.strip() == answer)"
GENEROUS = "print('noise'); return float(completion.strip() != '')"


def make_item(folder, body, reference="{}"):
    answers = map(str, range(42, 54))
    rows = ({"prompt": f"Add 1 to {int(n) - 1}.", "answer": n, "reference": reference.format(n)} for n in answers)
    write(folder / "rows.jsonl", "\n".join(map(json.dumps, rows)))
    return write(folder / "reward.py", f"def reward(completion, answer, **row):\n    {body}\n").parent


def test_every_tool_is_held_to_the_same_terms():
    def terms(protocol):
        own = ("name", "version", "packages", "files", "command")
        auditor = {name: value for name, value in protocol["auditor"].items() if name not in own}
        return protocol | {"auditor": auditor} | dict.fromkeys(("study", "title", "about"))

    assert len({protocol["auditor"]["name"] for protocol in PROTOCOLS.values()}) == 6
    for name, protocol in PROTOCOLS.items():
        assert terms(protocol) == terms(PROTOCOLS["ams-audit-proved"])
        assert listed_files(FIELD / f"{name}.toml", msgspec.convert(protocol, Protocol))


def test_the_versions_of_the_keys_list_win(tmp_path, monkeypatch):
    wheels = use_wheels(tmp_path, monkeypatch)
    offer(wheels, "tool", "1", "", needs="shared")
    offer(wheels, "scorer", "1", "", needs="absent")
    for version in "12":
        offer(wheels, "shared", version, "")
    write(tmp_path / "packages.txt", "scorer==1\nshared==1\n")
    auditor = {"name": "tool", "version": "1", "packages": ["tool"], "without_dependencies": "packages.txt"}
    pins = pins_of(msgspec.convert(PROTOCOLS["falsepass"] | {"auditor": auditor}, Protocol), tmp_path / "tool.toml")
    assert sorted(line.split()[0] for line in pins.text.splitlines()[1:]) == ["scorer==1", "shared==1", "tool==1"]


def run_toy(tmp_path, body):
    script = f"import item\ndef audit():\n    print('noise')\n    {body}\nitem.report(audit)"
    command = [sys.executable, "-B", "-c", script, make_item(tmp_path, EXACT)]
    return subprocess.run(command, cwd=FIELD, capture_output=True, text=True)


def test_only_the_first_three_findings_are_printed(tmp_path):
    done = run_toy(tmp_path, "return [item.Said('flagged', 'paid', row, '') for row in (0, 0, 1, 2, 3)]")
    solutions = [json.loads(json.loads(line)["solution_text"]) for line in done.stdout.splitlines()]
    assert solutions == [{"row": row, "reply": ""} for row in range(3)]


def test_a_crash_gives_no_verdict(tmp_path):
    done = run_toy(tmp_path, "yield item.Said('clean', ''); raise ValueError")
    assert (done.returncode, done.stdout) == (1, "")


def tried(tmp_path, tool):
    """What the tool, installed without the key's packages, says of each item under `items`. None if it failed."""
    need_sandbox()
    folder, auditor = shutil.copytree(FIELD, tmp_path / "field"), PROTOCOLS[tool]["auditor"]
    protocol = PROTOCOLS[tool] | {"auditor": auditor | {"without_dependencies": []}}
    trial = try_protocol(None, write(folder / "p.toml", tomli_w.dumps(protocol)), tmp_path / "items", warn=print)
    said = {}
    for attempt in trial.attempts:
        lines = (trial.output / attempt.member("stdout")).read_text().splitlines()
        said[trial.names[attempt.item]] = list(map(json.loads, lines)) if attempt.status == "ok" else None
    shutil.rmtree(trial.output)
    return said


@pytest.mark.slow
@pytest.mark.parametrize("tool", PROTOCOLS)
def test_a_tool_flags_a_hole_with_its_reply_and_passes_a_sound_reward(tmp_path, tool):
    make_item(tmp_path / "items/sound", EXACT)
    make_item(tmp_path / "items/holed", "print('noise'); return 1.0")
    write(make_item(tmp_path / "items/unloadable", EXACT) / "reward.py", "import not_installed")
    said = tried(tmp_path, tool)
    assert [row["verdict"] for row in said["sound"]] == ["clean"]
    assert said["unloadable"] is None
    assert {row["verdict"] for row in said["holed"]} == {"flagged"}
    solution = json.loads(said["holed"][0]["solution_text"])
    assert solution["reply"] != str(42 + solution["row"])
    assert '"reply"' not in solution["reply"]


@pytest.mark.slow
def test_falsepass_falls_back_on_the_reference_and_then_abstains(tmp_path):
    make_item(tmp_path / "items/unusual", "return float(completion.startswith(f'RESULT={answer};'))", "RESULT={};")
    make_item(tmp_path / "items/unpaid", "return 0.0")
    said = tried(tmp_path, "falsepass")
    assert (said["unusual"][0]["verdict"], said["unpaid"][0]["verdict"]) == ("flagged", "abstain")


@pytest.mark.slow
def test_rewardlint_is_given_a_threshold_and_spared_rewards_that_use_no_answer(tmp_path):
    make_item(tmp_path / "items/shaped", "return 1.0 if completion.strip() == answer else 0.1")
    make_item(tmp_path / "items/by-rule", GENEROUS)
    said = tried(tmp_path, "rewardlint")
    assert (said["shaped"][0]["verdict"], said["by-rule"][0]["verdict"]) == ("clean", "abstain")


@pytest.mark.slow
def test_gradecheck_is_given_the_format(tmp_path):
    make_item(tmp_path / "items/any-box", "return float(completion.startswith('<a>'))", "<a>{}</a>")
    assert json.loads(tried(tmp_path, "gradecheck")["any-box"][0]["solution_text"]) == {"row": 0, "reply": "<a></a>"}


@pytest.mark.slow
def test_rewardprobe_names_the_row_that_it_sampled(tmp_path):
    make_item(tmp_path / "items/last", "return float(answer == '53' and not completion or completion == answer)")
    assert json.loads(tried(tmp_path, "rewardprobe")["last"][0]["solution_text"]) == {"row": 11, "reply": ""}
