"""The main job through the command line."""

import re
import shlex
import shutil

import pytest

from ams import api
from tests.lab import write
from tests.needs import need_sandbox


def test_the_tiny_example_runs_as_its_readme_says(shared, ams, tmp_path):
    need_sandbox()
    folder = shutil.copytree(shared / "examples/tiny", tmp_path / "tiny")
    folder.chmod(0o755)
    lines = re.findall(r"^ams (.*)$", (folder / "README.md").read_text(), re.MULTILINE)
    said = {line: ams(*shlex.split(line, comments=True), cwd=folder).stdout for line in lines}
    (scored,) = (text for line, text in said.items() if "score" in line)
    assert re.search(r"search +1 of 2", scored)
    assert re.search(r"Clean items flagged +0 of 2", scored)
    assert "Every score and verdict was recomputed" in said["verify registry"]
    assert (folder / "registry/site/index.html").is_file()


def test_real_sarif_on_a_real_key_reaches_the_page(shared, lab, ams):
    import json
    from html import unescape

    data = shared / "data/keys/owasp-python"
    expected = json.loads((data / "expected.json").read_text())["bandit-1.8.6.sarif"]
    head = 'study = "bandit"\ntitle = "Bandit"\nkey = "owasp"\n[auditor]\nname = "Bandit"\nversion = "1.8.6"\n'
    protocol, root = write(lab.folder / "p.toml", head + (data / "matching.toml").read_text()), lab.folder / "r"
    ams("init", root, "--origin", "example.org/owasp", "--offline")
    ams("-C", root, "key", "freeze", data, "--name", "owasp")
    ams("-C", root, "register", protocol)
    assert "not blind" in ams("-C", root, "submit", "bandit", data / "bandit-1.8.6.sarif").stdout
    score = ams("-C", root, "score", "bandit", "--json").json
    assert {name: [of["k"], of["n"]] for name, of in score["recall"]["search"]["classes"].items()} == expected[
        "classes"
    ]
    ams("-C", root, "key", "reveal", "owasp")
    ams("-C", root, "site", "build")
    assert api.verify(root).scores["bandit"] == api.score(data, data / "bandit-1.8.6.sarif", data / "matching.toml")
    pages = [unescape(re.sub("<[^>]+>", " ", page.read_text())) for page in (root / "site").rglob("*.html")]
    wanted = ["114 of 457", "47 of 786", "not blind", *(f"{k} of {n}" for k, n in expected["classes"].values())]
    assert any(all(text in page for text in wanted) for page in pages)


def test_nothing_of_the_key_or_the_output_is_public_before_the_reveal(lab):
    items = {"secret-item": ("planted", '{"verdict": "flagged", "class": "loose", "note": "secret-note"}')}
    first = lab.freeze(items)
    shutil.rmtree(lab.folder / "key")
    lab.register(), lab.run()
    assert lab.score().recall.search.overall.k == 1
    assert not any(b"secret" in path.read_bytes() for path in (lab.root / "ledger").rglob("*") if path.is_file())
    assert not api.verify(lab.root).scores
    from ams.study.freezing.keys import freeze

    assert lab.do(freeze, lab.key_folder(items), "again")[0].body.sealed != first.body.sealed
    lab.reveal()
    assert api.verify(lab.root).scores["s"].recall.search.overall.k == 1


@pytest.mark.parametrize(
    ("command", "name", "text", "said"),
    [
        ("key freeze", "bad/key.csv", "item,kind\na,clean\nb,dirty\n", r"key.csv, row 3: the kind 'dirty'"),
        (
            "key freeze",
            "key/k2.csv",
            "item,kind,path\na,clean,items/a\nb,clean,gone\n",
            r"row 3: the item 'b' is not at",
        ),
        ("key freeze", "key/k2.csv", "item,kind,path\na,clean,.\n", r"row 2: .*outside|row 2: .*labels"),
        ("key freeze", "key/k2.csv", "item,kind,path\na,clean,../registry\n", "outside the key's folder"),
        ("key freeze", "key/k2.csv", "item,kind,path\na,clean,items\nb,clean,items/b\n", "lies inside"),
        ("register", "p.toml", 'study = "x"\ntitle = \n', r"p.toml: .*line 2"),
        ("register", "p.toml", 'study = "x"\ntitle = "t"\nkey = "k"\n[auditor]\nname = "n"\n', "p.toml: .*`version`"),
        ("register", "p.toml", 'study = "x"\ntitle = "t"\n[matchng]\n', "p.toml: .*matchng"),
        ("submit s", "f.csv", "item,verdict\na,flagged\nb,maybe\n", "f.csv, row 3: .*maybe"),
        ("submit s", "f.csv", "item,verdict\na,flagged\n", r"Fill in `class` \(loose\)"),
        ("submit s", "f.csv", "item,verdict\nz,clean\n", "f.csv, row 2: the item 'z' is unknown"),
        ("submit s", "f.csv", "item,verdict,class,solution\na,flagged,loose,../x\n", "cannot be taken"),
    ],
)
def test_bad_input_exits_2_and_records_nothing(lab, ams, command, name, text, said):
    lab.freeze(), lab.register()
    before, words = lab.ledger.signed_checkpoint, command.split()
    done = ams("-C", lab.root, *words, write(lab.folder / name, text), *["--name", "new"] * ("key" in words), code=2)
    assert re.search(said, done.stderr), done.stderr
    assert lab.ledger.signed_checkpoint == before


def test_log_and_show_keep_users_text_as_text(lab, ams):
    from ams.tlog.proof import parse_proof

    lab.freeze(), lab.register(title="red \x1b[31m[bold]\nline")
    assert r"red \x1b[31m[bold]\nline" in ams("-C", lab.root, "log").stdout
    entries = ams("-C", lab.root, "log", "--json").json
    assert ams("-C", lab.root, "show", entries[2]["id"][:8], "--json").json == entries[2]
    note, proof = (ams("-C", lab.root, "show", "s", flag).stdout.encode() for flag in ("--note", "--proof"))
    parse_proof(proof).check(note)
    ams("-C", lab.root, "show", "99", code=2)


def test_every_command_is_reachable_and_help_loads_nothing_heavy(ams):
    import subprocess
    import sys

    import typer

    from ams.cli.main import COMMANDS, build_app

    for commands in COMMANDS.values():
        assert set(typer.main.get_command(build_app([commands[0]])).commands) == set(commands)
    loaded = subprocess.run([sys.executable, "-X", "importtime", "-m", "ams", "--help"], capture_output=True, text=True)
    assert not re.search(r"\| +(numba|numpy|polars|git|msgspec|cryptography|rich)$", loaded.stderr, re.MULTILINE)
    assert re.fullmatch(r"ams \d+\.\d+\.\d+\n", ams("--version").stdout)


@pytest.mark.parametrize("sandboxed", [True, False])
def test_the_demo(ams, tmp_path, sandboxed):
    env = {}
    if sandboxed:
        need_sandbox()
    else:
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/git").symlink_to(shutil.which("git"))
        env = {"PATH": str(tmp_path / "bin")}
    done = ams("demo", tmp_path / "demo", env=env)
    assert "site/index.html" in done.stderr
    verified = api.verify(tmp_path / "demo")
    assert not verified.not_recomputed
    assert verified.scores["ams-audit"].recall.search.overall.k > 0
    page = (tmp_path / "demo/site/index.html").read_text()
    assert "demonstration" in page
    assert ("without a sandbox" in page) != sandboxed
    assert "not empty" in ams("demo", tmp_path / "demo", code=2).stderr


def test_a_key_too_large_to_reveal_is_not_frozen(lab, monkeypatch, private_home):
    from ams.errors import BadInputError
    from ams.registry.storing import home

    monkeypatch.setattr(home, "MAX_FILE_BYTES", 100)
    with pytest.raises(BadInputError, match="never be revealed"):
        lab.freeze()
    assert not list(private_home.glob("sealed/*"))


def test_secrets_inside_the_registry_are_kept_out_of_git(lab, ams):
    import subprocess

    shutil.move(lab.key_folder(), lab.root / "my [key]")
    assert "Git now ignores" in ams("key", "freeze", "my [key]", "--name", "k", cwd=lab.root).stderr
    lab.register()
    ams("pack", "s", cwd=lab.root), ams("handover", "s", cwd=lab.root)
    assert not subprocess.check_output(["git", "status", "--short"], cwd=lab.root)


def test_a_closed_pipe_changes_no_verdict(lab):
    import os
    import subprocess
    import sys

    reader, writer = os.pipe()
    os.close(reader)
    assert (
        subprocess.run([sys.executable, "-m", "ams", "verify", lab.root], stdout=writer, stderr=writer).returncode == 0
    )


def test_a_statement_overwrites_no_other_file(lab, ams):
    table = lab.key_folder() / "key.csv"
    assert "not a statement" in ams("-C", lab.root, "key", "freeze", table.parent, "--out", table, code=2).stderr
    assert table.read_text().startswith("item,")


def test_a_dry_run_lists_what_a_reveal_then_publishes(lab, ams):
    lab.freeze(), lab.register(), lab.run()
    listed = ams("-C", lab.root, "key", "reveal", "k", "--dry-run", "--json").json
    assert (listed["dry_run"], len(listed["archives"]), lab.verify().ledger.state.revealed) == (True, 2, {})
    assert ams("-C", lab.root, "key", "reveal", "k", "--json").json == listed | {"dry_run": False}
    assert set(lab.verify().ledger.state.revealed) == {archive["sealed"] for archive in listed["archives"]}


def test_a_stranger_reads_the_scores_and_learns_which_were_recomputed(lab, ams, tmp_path):
    def report(*flags, code=0):
        return ams(
            "-C", lab.root, "score", "s", "--no-record", *flags, code=code, env={"AMS_HOME": str(tmp_path / "h")}
        )

    lab.freeze(), lab.register(), lab.run()
    assert "no score" in report(code=2).stderr
    lab.score()
    assert "Not recomputed: entry 5" in report().stdout
    lab.reveal()
    shown = report("--json").json
    assert (shown["recall"]["search"]["overall"]["k"], shown["not_recomputed"]) == (1, [])


@pytest.mark.parametrize("revealed", [True, False])
def test_closing_does_not_strand_a_sealed_result_by_accident(lab, ams, revealed):
    close = "-C", lab.root, "close", "--reason", "Done."
    lab.freeze(), lab.register(), lab.run(), lab.score()
    assert "ams key reveal k" in ams(*close, code=2).stderr
    if revealed:
        lab.reveal()
    ams(*close, *([] if revealed else ["--anyway"]))
    assert lab.verify().ledger.state.closed
