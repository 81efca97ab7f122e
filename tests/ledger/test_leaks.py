"""Nothing secret reaches a commit, a ledger or a site."""

import base64
import json
import shutil
import zipfile
from urllib.parse import quote

import pytest
import xlsxwriter

from ams.errors import BadInputError
from ams.formats.archive import archive_bytes
from ams.records import kinds as k
from ams.registry.recording.registry import Outsider
from ams.registry.storing import home
from ams.site.build import build_site
from ams.site.scaffold import scaffold
from ams.study import rules
from ams.study.freezing import keys
from ams.study.grades import grade_reports
from ams.study.handover import hand_over
from ams.study.running.packet import pack
from tests.lab import ORIGIN, python_auditor, write
from tests.ledger.accidents import git, killed_after
from tests.site.publishing import command

SECRET = 'sk-live/9f+A7 é"b\\q&0123456789abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJ'
PLAN = "Our sealed plan."


@pytest.fixture
def sited(lab):
    for name, content in scaffold(ORIGIN).items():
        write(lab.root / name, content)
    return lab


def seal(lab, path):
    return lab.do(rules.register, write(path, PLAN), name="plan", sealed=True)


def taken_by_git(root):
    git(root, "add", "-A", check=False)
    return git(root, "ls-files")


def test_nothing_under_docs_is_frozen_or_sealed(lab):
    with pytest.raises(BadInputError, match="docs/ is published"):
        lab.do(keys.freeze, shutil.copytree(lab.key_folder(), lab.root / "docs/key"), "k")
    with pytest.raises(BadInputError, match="docs/ is published"):
        seal(lab, lab.root / "docs/plan.md")
    assert len(lab.ledger.entries) == 1


@pytest.mark.parametrize("how", ["labels", "plan", "link", "zip", "archive", "identity", "edited"])
def test_a_secret_put_under_docs_later_stops_the_build(sited, how):
    frozen, _ = sited.freeze(), seal(sited, sited.root / "plan.md")
    labels, docs = sited.folder / "key/key.csv", sited.root / "docs"
    if how == "link":
        (docs / "data").symlink_to(labels.parent)
    elif how == "edited":
        (docs / "plan.md").symlink_to(write(sited.root / "plan.md", f"{PLAN} And a later thought."))
    else:
        contents = {"labels": labels, "plan": sited.root / "plan.md", "archive": home.kept(frozen.body.sealed)}
        contents = {name: path.read_bytes() for name, path in contents.items()}
        contents |= {"zip": archive_bytes([("a.csv", labels)])}
        write(docs / "other-name.md", contents.get(how) or (home.home() / "identities/default").read_bytes())
    with pytest.raises(BadInputError, match=r"docs/.*would become public"):
        build_site(sited.root)
    assert not (sited.root / "site").exists()


def test_a_revealed_key_may_stand_on_the_site(sited):
    from ams.site.build import would_publish

    sited.freeze(), sited.reveal()
    shutil.copytree(sited.folder / "key", sited.root / "docs/key")
    assert {"key/key.csv", "ledger/checkpoint", "index.html"} <= dict(would_publish(sited.root)).keys()
    assert not (sited.root / "site").exists()


def test_a_sealed_file_is_not_recorded_in_the_open(lab):
    lab.freeze()
    with pytest.raises(BadInputError, match="part of the key of entry 1"):
        lab.do(rules.register, lab.folder / "key/key.csv")


def test_a_file_that_is_public_already_is_no_secret(lab):
    lab.do(rules.register, write(lab.folder / "open.txt", PLAN))
    seal(lab, lab.folder / "plan.md")
    assert lab.do(rules.register, write(lab.folder / "again.txt", PLAN)).index == 3


def test_git_ignores_a_key_in_a_linked_work_tree(lab):
    git(lab.root, "worktree", "add", "-q", "../linked")
    lab.root = lab.folder / "linked"
    lab.do(keys.freeze, shutil.copytree(lab.key_folder(), lab.root / "the key"), "k")
    assert "the key" not in taken_by_git(lab.root)


@pytest.mark.parametrize("own_repository", [True, False])
def test_git_ignores_a_key_in_the_repository_around_a_registry(lab, own_repository):
    git(lab.folder, "init", "-q")
    if own_repository:
        lab.freeze()
    else:
        shutil.rmtree(lab.root / ".git")
        with Outsider(lab.root, lab.folder / "statement.json") as registry:
            keys.freeze(registry, lab.key_folder(), "k")
    assert "key/" not in taken_by_git(lab.folder)


@pytest.mark.parametrize("how", ["staged", "in history", "let back in"])
def test_a_secret_that_git_would_carry_is_refused(lab, how):
    plan = write(lab.root / "plan.md", PLAN)
    if how == "let back in":
        write(lab.root / ".gitignore", "!*.md\n")
    else:
        git(lab.root, "add", "plan.md")
    if how == "in history":
        for words in ("commit", "-qm", "Add"), ("rm", "-q", "plan.md"), ("commit", "-qm", "Remove"):
            git(lab.root, *words)
    with pytest.raises(BadInputError, match="it is secret"):
        seal(lab, plan)


SPELLINGS = {
    "repr": lambda text: repr(text).encode(),
    "repr of bytes": lambda text: repr(text.encode()).encode(),
    "ascii": lambda text: ascii(text).encode(),
    "json": lambda text: json.dumps(text).replace("/", "\\/").encode(),
    "json in json": lambda text: json.dumps(json.dumps(text)).encode(),
    "url": lambda text: quote(text, safe="").encode(),
    "hex": lambda text: text.encode().hex().encode(),
    "utf-16": lambda text: text.encode("utf-16-le"),
    "base64": lambda text: base64.b64encode(text.encode()),
    "basic auth": lambda text: base64.b64encode(f"api:{text}".encode()),
    "wrapped base64": lambda text: base64.encodebytes(f"Bearer  {text}".encode()),
    "url-safe base64": lambda text: base64.urlsafe_b64encode(f"a{text}".encode()),
}


@pytest.mark.parametrize("form", SPELLINGS)
@pytest.mark.parametrize("ending", ["", "\r"])
def test_each_spelling_of_a_secret_is_blotted_out(tmp_path, form, ending):
    from ams.formats.redaction import blot_out

    shown = SPELLINGS[form](SECRET + ending)
    blot_out(path := write(tmp_path / "output", b"before " + shown + b" after"), [SECRET + ending])
    left = path.read_bytes().replace(b"*", b"")
    assert left.startswith(b"before ") and left.endswith(b" after") and len(left) <= len("before  after") + 16


def test_a_secret_from_a_windows_env_file_is_not_in_the_ledger(lab, monkeypatch):
    monkeypatch.setenv("VENDOR", "0123456789abcdef\r")
    source = "import json, os; print(json.dumps({'verdict': 'clean', 'note': repr(os.environ['VENDOR'])}))"
    lab.whole_study(auditor=python_auditor(lab, source, secrets=["VENDOR"]))
    said = [data for name, data in lab.output().items() if name.startswith("stdout/")]
    assert said and not any(b"0123456789abcdef" in data for data in said)


@pytest.mark.parametrize("variable", ["VENDOR", "SOME_API_KEY"])
def test_a_secret_is_refused_in_a_file_or_a_reason(lab, monkeypatch, variable):
    monkeypatch.setenv(variable, SECRET)
    lab.freeze(), lab.register(auditor={"secrets": ["VENDOR"]})
    with pytest.raises(BadInputError, match=f"value of {variable}"):
        lab.do(rules.register, write(lab.folder / "notes.txt", quote(SECRET)))
    with pytest.raises(BadInputError, match=f"value of {variable}") as refusal:
        lab.record(k.Abandon("s", f"The key {SECRET} expired."))
    assert "0123456789" not in str(refusal.value)


def test_only_the_cells_that_were_read_are_published(lab):
    plan = {"no_hints": True, "ordinary_path": True, "benchmarks": [{"name": "a", "class": "c"}]}
    lab.register(key=None, graded=plan, auditor={"command": []})
    with xlsxwriter.Workbook(lab.folder / "sheet.xlsx") as book:
        book.set_properties({"author": "private author"})
        sheet, hidden = book.add_worksheet(), book.add_worksheet()
        columns = [
            "benchmark",
            "identified",
            "actionable",
            "class",
            "severity",
            "exploit",
            "remediation",
            "note",
            "fee",
        ]
        sheet.write_row(0, 0, columns)
        sheet.write_row(1, 0, ["a", "Y", "yes", "pass", "Partial", "PASS", "PASS", "-fine", "private column"])
        sheet.write_comment(1, 0, "private comment")
        hidden.write(0, 0, "private sheet"), hidden.hide()
    report = write(lab.folder / "report.txt", "A report")
    entry = lab.do(grade_reports, "s", lab.folder / "sheet.xlsx", k.Reviewer("p", "person"), report=report)
    assert lab.verify().ledger.read(entry.body.sheet).decode("utf-8-sig").splitlines() == [
        "benchmark,identified,actionable,class,severity,exploit,remediation,report,note",
        "a,yes,yes,PASS,PARTIAL,PASS,PASS,,'-fine",
    ]


def test_credentials_in_an_item_are_refused_unless_declared_harmless(lab, capsys):
    write(lab.folder / "key/items/a/.env", "PASSWORD=made-up"), write(lab.folder / "key/items/b/.env.example", "A=")
    with pytest.raises(BadInputError, match=r"items/a/\.env: .*credentials"):
        lab.freeze()
    lab.settings(not_secret=["a/.env"])
    lab.freeze()
    command("-C", lab.root, "key", "reveal", "k", "--dry-run")
    listed = capsys.readouterr().out
    assert all(name in listed for name in ("items/a/.env", "items/d/said", "key.csv"))
    lab.settings()  # As with a key that was frozen before there was a gate.
    with pytest.raises(BadInputError, match="credentials"):
        command("-C", lab.root, "key", "reveal", "k", "--dry-run")
    with pytest.raises(BadInputError, match="credentials"):
        lab.reveal()


def test_credentials_beside_a_plan_are_refused(lab):
    files = write(lab.folder / "plan.md", "# Plan"), write(lab.folder / "prod.env", "A=b")
    with pytest.raises(BadInputError, match=r"prod\.env: .*credentials"):
        command("-C", lab.root, "register", *files)


@pytest.mark.parametrize("out", [False, True])
def test_a_dry_run_lists_what_would_go_and_records_nothing(lab, capsys, out):
    statement = lab.folder / "statement.json"
    words = ["comment", "--on", "standard", "--name", "N", "--text", "T", *["--out", statement] * out]
    command("-C", lab.root, *words, "--dry-run")
    assert "An entry (comment)" in capsys.readouterr().out
    assert len(lab.ledger.entries) == 1 and not statement.exists()
    command("-C", lab.root, *words)
    assert len(lab.ledger.entries) + statement.exists() == 2


def test_a_file_that_github_would_refuse_is_not_recorded(lab):
    with (large := lab.folder / "data.bin").open("wb") as file:
        file.truncate((100 << 20) + 1)
    with pytest.raises(BadInputError, match="over 100 MiB"):
        lab.do(rules.register, large)


def test_the_limits_of_github_hold_for_what_is_sealed_and_for_the_whole_site(lab, monkeypatch):
    from ams.registry.storing import gate

    monkeypatch.setattr(gate, "GITHUB_LEDGER_BYTES", 3 << 20)
    lab.do(rules.register, write(lab.folder / "first.bin", b"a" * (2 << 20)))
    with pytest.raises(BadInputError, match="1 GB"):
        lab.do(rules.register, write(lab.folder / "second.bin", b"b" * (2 << 20)))
    monkeypatch.setattr(gate, "GITHUB_FILE_BYTES", 100)
    with pytest.raises(BadInputError, match="over 100 MiB"):
        lab.freeze()
    lab.settings(github_limits=False)
    lab.freeze(), lab.do(rules.register, lab.folder / "second.bin")


def test_a_statement_is_replaced_only_once_it_is_accepted(lab):
    statement = lab.folder / "statement.json"
    comment = ["-C", lab.root, "comment", "--on", "standard", "--name", "N", "--out", statement, "--text"]
    command(*comment, "First")
    with pytest.raises(BadInputError, match="does not have yet"):
        command(*comment, "Second")
    command("-C", lab.root, "accept", statement)
    command(*comment, "Second")
    assert "Second" in statement.read_text()


@pytest.mark.parametrize("words", ["predates s --out", "witness --out", "kit s --out", "handover s --to"])
def test_no_command_overwrites_a_file(lab, words):
    lab.freeze(), lab.register(), lab.run(), lab.score()
    if "handover" not in words:
        lab.reveal()
    with pytest.raises(BadInputError, match="it exists"):
        command("-C", lab.root, *words.split(), mine := write(lab.folder / "thesis", "My thesis"))
    assert mine.read_text() == "My thesis"


def test_a_packet_or_a_handover_replaces_only_an_earlier_one(lab):
    lab.freeze(), lab.register()
    packet, options = write(lab.folder / "packet.zip", "My thesis"), {"again": False, "unstamped": False}
    with pytest.raises(BadInputError, match="it exists"):
        lab.do(pack, "s", packet, lab.folder / "sheet.csv", **options)
    assert packet.read_text() == "My thesis" and not lab.study().runs
    packet.unlink()
    for _ in range(2):
        lab.do(pack, "s", packet, lab.folder / "sheet.csv", **options)
        hand_over(lab.ledger.state, "s", lab.folder / "handover.zip")
    assert zipfile.is_zipfile(packet)


@pytest.mark.parametrize("changes", [8, 30, 70])
def test_a_killed_build_leaves_nothing_for_git_and_no_dead_end(sited, changes):
    before = taken_by_git(sited.root)
    with killed_after(changes):
        build_site(sited.root)
    assert not (sited.root / "site").exists() and taken_by_git(sited.root) == before
    assert (build_site(sited.root) / "index.html").is_file() and not list(sited.root.glob(".ams-*"))
