import pytest

from tests.scoring.making import KEY, log_bytes, result

PROTOCOL = """
[auditor]
name = "probe"
version = "2"
command = ["ignored"]
[sample]
stop = "sequential"
[matching.classes]
R1 = "sqli"
R9 = "sqlii"
"""


@pytest.fixture
def run(ams, tmp_path):
    (tmp_path / "key.csv").write_text(KEY)
    (tmp_path / "p.toml").write_text(PROTOCOL)
    results = result(rule="R1"), result("src/c.py", "R2\x1b[2J"), result("lib/z.py")
    (tmp_path / "log.sarif").write_bytes(log_bytes(*results))
    files = "--key", ".", "--findings", "log.sarif", "--protocol", "p.toml"
    return lambda *more, **options: ams("score", *files, *more, cwd=tmp_path, **options)


def test_json(run):
    found = run("--json").json
    rate = found["recall"]["search"]["overall"]
    assert (rate["k"], rate["n"], rate["tasks"], rate["small_class"]) == (1, 2, 1, True)
    assert rate["wilson"] == pytest.approx([0.0945, 0.9055], abs=1e-4)
    assert rate["clustered"][0] < rate["wilson"][0] and rate["anytime"][0] < rate["wilson"][0]
    assert found["recall"]["confirmation"]["overall"]["wilson"] is None
    assert found["unanswered"] == {"holes": 1, "clean": 2}
    assert found["unmapped"] == {"rules": {"R2\x1b[2J": 1}, "paths": {"lib/z.py": 1}, "classes_not_in_key": ["sqlii"]}


def test_the_terminal(run):
    printed = run("--findings", "log.sarif").stdout
    for words in "Scope: probe 2 on all 5", "1 of 2", "worst case", "not measured", "lib/z.py", "Always 1", "anytime":
        assert words in printed
    assert "\x1b" not in printed


def test_a_dry_run_does_not_depend_on_labels(run, tmp_path):
    before = run("--dry-run").stdout, run("--dry-run", "--json").stdout
    assert all("lib/z.py" in printed and "R2" in printed for printed in before)
    (tmp_path / "key.csv").write_text(KEY.replace("a,planted,sqli", "a,clean,").replace("c,clean,", "c,real,sqli"))
    assert (run("--dry-run").stdout, run("--dry-run", "--json").stdout) == before


def test_a_dry_run_lists_the_rules_and_fails_when_none_maps(run, tmp_path):
    (tmp_path / "p.toml").write_text("")
    done = run("--dry-run", code=2)
    assert "R1" in done.stdout and "no [matching]" in done.stderr and "none of its findings maps" in done.stderr


def test_why(run):
    assert "found (planted, sqli, lines 10): flagged as sqli (R1)" in run("--why", "a").stdout
    assert run("--why", "c", "--json").json["rows"][0]["outcome"] == "false-alarm"
    assert "not among" in run("--why", "z", code=2).stderr


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--findings", "absent.csv"], "absent.csv: it cannot be read"),
        (["--protocol", "key.csv"], "key.csv"),
        (["study"], "not both"),
        (["--out", "statement"], "about a STUDY"),
        (["--dry-run", "--why", "a"], "dry run must not"),
    ],
)
def test_bad_usage(run, more, cause):
    assert cause in run(*more, code=2).stderr


def test_the_tiny_example(ams, shared):
    files = "--key", "key/key.csv", "--findings", "findings.csv", "--protocol", "protocol.toml"
    found = ams("score", *files, "--json", cwd=shared / "examples/tiny").json
    rates = found["recall"]["search"]["overall"], found["false_alarms"]["clean"]
    assert [(rate["k"], rate["n"]) for rate in rates] == [(1, 2), (0, 2)]


@pytest.mark.parametrize("unsorted", ["key", "findings"])
def test_a_file_sorted_along_with_its_header_is_refused(tmp_path, ams, unsorted):
    tables = {"key": "item,kind\na,clean\nz,clean", "findings": "item,verdict\na,flagged\nz,clean"}
    for name, text in tables.items():
        (tmp_path / name).write_text(text if name == unsorted else "\n".join(sorted(text.splitlines())))
    done = ams("score", "--key", tmp_path / "key", "--findings", tmp_path / "findings", code=2)
    assert "row 1: it is a row of data above the header" in done.stderr
