"""Registering plans of several files, with authors; their results; and the proofs that a stranger is handed."""

import re
import subprocess
import zipfile
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path

import msgspec
import pytest

from ams.errors import BadInputError, CheckFailedError
from ams.formats.archive import archive_bytes
from ams.formats.front_matter import parse_author, read_front_matter
from ams.records import kinds as k
from ams.records.kinds.registrations import Author
from ams.registry.storing import home
from ams.registry.verifying.claims import find_pair, judge_claims
from ams.registry.verifying.documents import document_of, overdue
from ams.registry.verifying.predating import judge_proof
from ams.registry.verifying.proof_archives import first_pair, proof_archive
from ams.study import gathering, rules
from ams.study.plan_templates import UNFILLED
from ams.tlog.trust import Trust
from tests.lab import write
from tests.site.publishing import command

ORCID = "0000-0000-0000-0001"
PLAN = f"""---
title: "Sleep: a test"
authors:
  - name: First Author
    affiliation: A university
    orcid: {ORCID}
  - Second Author
abstract: We test it.
---
Sleep helps recall.
"""
AUTHORS = (Author("First Author", "A university", ORCID), Author("Second Author"))


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "sleep/code/analysis.py", "print('the analysis')\n")
    return write(tmp_path / "sleep/plan.md", PLAN).parent


def at(lab):
    return partial(command, "-C", lab.root)


def public_bytes(lab):
    return b"".join(path.read_bytes() for path in (lab.root / "ledger").rglob("*") if path.is_file())


def git(folder, *words):
    options = "-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "commit.gpgSign=false"
    return subprocess.run(["git", *options, *words], cwd=folder, check=True, capture_output=True, text=True).stdout


def test_a_folder_is_registered_with_its_authors_and_each_file_is_checked_alone(lab, folder):
    at(lab)("register", folder)
    ledger = lab.verify().ledger
    body = ledger.state.study("sleep").rule.body
    assert (body.title, body.authors, body.abstract) == ("Sleep: a test", AUTHORS, "We test it.")
    assert (body.file_name, list(body.attachments)) == ("plan.md", ["code/analysis.py"])
    assert find_pair(ledger, str(folder / "code/analysis.py"), None)[0].body == body
    with pytest.raises(BadInputError, match="no entry shows this file"):
        find_pair(ledger, str(write(folder / "code/analysis.py", "changed")), None)


def test_the_first_of_several_files_is_the_main_one_and_options_overrule_it(lab, folder, tmp_path):
    paths = folder / "plan.md", folder / "code", write(tmp_path / "private/place/data.csv", "a,b")
    at(lab)("register", *paths, "--title", "T", "--author", f"Third; {ORCID}", "--abstract", "A")
    body = lab.study("plan").rule.body
    assert (body.title, body.authors, body.abstract) == ("T", (Author("Third", "", ORCID),), "A")
    assert list(body.attachments) == ["code/analysis.py", "data.csv"]


def test_hidden_and_ignored_files_stay_out_of_a_folder(lab, folder):
    git(folder, "init")
    write(folder / ".gitignore", "data/\n*.log\n")
    for name in ".env", "data/people.csv", "code/run.log", ".venv/lib/a.py":
        write(folder / name, "PRIVATE")
    (folder / ".venv/python").symlink_to("/usr/bin/python3")
    assert list(lab.do(rules.register, folder).body.attachments) == ["code/analysis.py"]
    assert b"PRIVATE" not in public_bytes(lab)
    assert all(name in lab.warnings[0] for name in (".env", "data", "run.log"))
    write(folder / "data/means/table.csv", "1")
    assert lab.do(rules.record_result, "sleep", folder / "data/means").body.file_name == "table.csv"
    assert lab.do(rules.record_result, "sleep", folder / "data").body.file_name == "people.csv"


@pytest.mark.parametrize("sealed", [(), ("--sealed",)])
def test_a_dry_run_lists_every_file_meets_the_gate_and_leaves_nothing(lab, folder, capsys, sealed):
    at(lab)("register", folder, "--dry-run", *sealed)
    said = capsys.readouterr().out
    assert "code/analysis.py" in said and ("would be sealed" in said) == bool(sealed)
    with pytest.raises(BadInputError, match=r"\.env.* holds credentials"):
        at(lab)("register", folder / "plan.md", write(folder / ".env", "A=b"), "--dry-run", *sealed)
    assert len(lab.ledger.entries) == 1 and not list(home.folder("sealed").iterdir())


def test_a_commit_is_named_only_if_the_files_are_as_it_has_them(lab, folder):
    git(folder, "init"), git(folder, "add", "."), git(folder, "commit", "-m", "Plan")
    head = git(folder, "rev-parse", "HEAD").strip()
    at(lab)("register", folder, "--commit", "HEAD")
    at(lab)("result", "sleep", write(folder / "out/report.md", "It did."), "--commit", head[:8])
    assert [entry.body.commit for entry in lab.verify().ledger.entries[1:]] == [head, head]
    write(folder / "code/analysis.py", "changed")
    for revision, cause in ("HEAD", "analysis.py: it differs from commit"), ("--all", "no git repository"):
        with pytest.raises(BadInputError, match=cause):
            at(lab)("register", folder, "--name", "again", f"--commit={revision}")
    at(lab)("register", folder, "--name", "elsewhere", "--commit", "A" * 40)
    assert lab.study("elsewhere").rule.body.commit == "a" * 40


def test_what_cannot_be_registered_is_refused_with_its_cause(lab, folder, tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir(), (tmp_path / "linked").mkdir()
    (tmp_path / "linked/a.md").symlink_to(folder / "plan.md")
    for words, cause in (
        ((tmp_path / "empty",), "holds no file"),
        ((tmp_path / "linked",), "a link"),
        ((tmp_path,), "holds the registry's ledger"),
        ((folder / "plan.md", write(tmp_path / "other/plan.md", "B")), "both be recorded as plan.md"),
        ((folder / "plan.md", tmp_path / "absent.py"), "absent.py: it cannot be read"),
        ((write(tmp_path / "odd/a\\b.md", "B").parent,), "backslash"),
        ((folder, "--author", "A; 0000-0000-0000-0002"), "wrong digit"),
        ((folder, "--author", "; A university"), "needs a `name`"),
        ((folder, "--abstract", "a" * 10_001), "abstract 10,000"),
        ((folder, "--reveal-by", "2999-01-01"), "only a sealed plan"),
        ((folder, "--sealed", "--reveal-by", "2020-01-01"), "is past"),
        ((write(tmp_path / "colon.md", "---\nauthor: A\ntitle: Sleep: a test\n---\n"),), "line 3: it is not YAML"),
    ):
        with pytest.raises(BadInputError, match=cause):
            at(lab)("register", *words)
    monkeypatch.setattr(gathering, "MAX_FILES", 1)
    with pytest.raises(BadInputError, match="the limit"):
        at(lab)("register", folder)
    assert len(lab.ledger.entries) == 1


@pytest.mark.parametrize(
    ("text", "title", "authors"),
    [
        (PLAN.replace("\n", "\r\n"), "Sleep: a test", AUTHORS),
        ("\n" + PLAN.replace("title", "Title"), "Sleep: a test", AUTHORS),
        (PLAN.replace(" ", "\xa0"), "Sleep: a test", AUTHORS),
        ("---\nauthor: No\ntitle: 2027\n...\n", "2027", (Author("No"),)),
        (
            "---\nauthor:\n- name: {given: A, family: B}\n  affiliations: [{name: C}, D]\n"
            f"  orcid: https://orcid.org/{ORCID}\n---\n# Heading\n",
            "Heading",
            (Author("A B", "C; D", ORCID),),
        ),
        ("---\nOnly a rule: and words: here\n---\n# Later\n", "", ()),
    ],
)
def test_front_matter_as_people_write_it(text, title, authors):
    read = read_front_matter(text, "plan.md")
    assert (read.title, read.authors) == (title, authors)


def test_an_orcid_may_end_in_x():
    assert parse_author("A; B; C; 000000000000001x") == Author("A", "B; C", "0000-0000-0000-001X")


@pytest.mark.parametrize("template", ["analysis", "evaluation"])
def test_a_template_is_registered_only_once_it_is_filled_in(lab, tmp_path, template):
    at(lab)("register", tmp_path / "new", "--template", template)
    with pytest.raises(BadInputError, match="exists already"):
        at(lab)("register", tmp_path / "new", "--template", template)
    with pytest.raises(BadInputError, match="line 2: it still says FILL IN"):
        at(lab)("register", tmp_path / "new")
    write(plan := tmp_path / "new/plan.md", plan.read_text().replace(UNFILLED, "Our answer:"))
    at(lab)("register", tmp_path / "new")
    assert lab.study("new").rule.body.authors[0].name.startswith("Our answer")


@pytest.mark.parametrize("sealed", [(), ("--sealed",)])
def test_an_amendment_keeps_what_it_does_not_say_anew(lab, folder, sealed):
    at(lab)("register", folder, "--name", "s", "--abstract", "Ours.", *sealed)
    with pytest.raises(BadInputError, match="as registered"):
        at(lab)("amend", "s", folder, "--reason", "None.")
    write(folder / "plan.md", "No front matter.")
    at(lab)("amend", "s", folder, "--reason", "Shorter.")
    cover = document_of(lab.open().ledger, lab.study().rule).cover
    assert (cover.title, cover.authors, cover.abstract) == ("Sleep: a test", AUTHORS, "Ours.")


def test_a_result_may_repeat_the_plans_code_but_not_be_a_file_of_the_plan(lab, folder):
    lab.do(rules.register, folder)
    write(folder / "findings.md", "It helped.")
    assert lab.do(rules.record_result, "sleep", folder).body.file_name == "findings.md"
    verified = lab.verify()
    claims = judge_claims(verified, *find_pair(verified.ledger, "sleep", None))
    assert claims.in_order.holds and claims.cautions[0].endswith("code/analysis.py, plan.md.")
    with pytest.raises(CheckFailedError, match="part of the plan of entry 1"):
        find_pair(verified.ledger, "sleep", str(folder / "code/analysis.py"))
    again = lab.do(rules.record_result, "sleep", [folder / "code/analysis.py", folder / "findings.md"])
    assert not judge_claims(lab.verify(), lab.study("sleep").rule, again).in_order.holds


def test_a_results_file_alone_stands_for_itself_and_its_plan(lab, tmp_path):
    plan = lab.do(rules.register, write(tmp_path / "plan.md", "We expect 1%."))
    lab.do(rules.record_result, "plan", write(tmp_path / "first.md", "It was 3%."))
    later = lab.do(rules.record_result, "plan", write(tmp_path / "later.md", "It was 2%."))
    assert find_pair(lab.verify().ledger, str(tmp_path / "later.md"), None) == (plan, later)


def test_an_old_outcome_among_new_files_does_not_follow_a_new_plan(lab, tmp_path):
    numbers = write(tmp_path / "numbers.csv", "42")
    for name in "early", "late":
        plan = lab.do(rules.register, write(tmp_path / f"{name}.md", name))
        result = lab.do(rules.record_result, name, [write(tmp_path / "report.md", f"On {name}"), numbers])
        assert judge_claims(lab.verify(), plan, result).in_order.holds == (name == "early")


def test_a_sealed_plan_is_overdue_after_its_day_whatever_an_amendment_says(lab, folder):
    at(lab)("register", folder, "--sealed", "--name", "s", "--reveal-by", "2998-01-01")
    assert not any(word in public_bytes(lab) for word in (b"Author", b"Sleep", b"analysis", b"We test"))
    at(lab)("amend", "s", folder, "--reveal-by", "2999-01-01", "--reason", "Later.")
    assert not overdue(lab.study(), datetime(2998, 1, 1, 23, 59, tzinfo=UTC))
    assert overdue(lab.study(), datetime(2998, 1, 2, tzinfo=UTC)).index == 1
    at(lab)("reveal", "s")
    assert not overdue(lab.study(), datetime(2999, 6, 1, tzinfo=UTC))
    assert find_pair(lab.verify().ledger, str(folder / "code/analysis.py"), None)[0].index == 1


@pytest.mark.parametrize(
    "fields",
    [
        {"form": "sealed", "authors": [{"name": "A"}]},
        {"reveal_by": date(2999, 1, 1)},
        {"attachments": {"a.md": "0" * 64}},
        {"authors": [{"name": "A", "orcid": "../elsewhere"}]},
        {"commit": "HEAD"},
    ],
)
def test_an_entry_with_fields_that_do_not_fit_is_not_read(fields):
    body = {"kind": "register", "study": "s", "title": "T", "form": "document", "document": "0" * 64}
    msgspec.convert(body := body | {"file_name": "a.md"}, k.Register)
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(body | fields, k.Register)


def test_a_plan_that_the_first_release_sealed_has_no_cover_and_still_opens(lab, folder, tmp_path):
    lab.record(k.Register("s", "A hunch", "sealed", home.seal([("document/hunch.md", b"It will rain.")])))
    at(lab)("amend", "s", write(tmp_path / "hunch.md", "It will snow."), "--reason", "Colder.")
    at(lab)("reveal", "s", "--to", review := tmp_path / "review.zip")
    assert members_of(review)["plan-1/hunch.md"] == b"It will rain." and len(judge_proof(review, Trust())[2]) == 2
    assert document_of(lab.open().ledger, lab.study().rule).cover.title == "A hunch"


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_reviewer_reads_and_checks_a_plan_that_stays_sealed(online, folder, tmp_path, monkeypatch, capsys):
    at(online)("register", folder, "--sealed", "--name", "s")
    with pytest.raises(BadInputError, match=r"reveal STUDY --to"):
        find_pair(online.ledger, str(folder / "plan.md"), None)
    with pytest.raises(BadInputError, match="which is sealed"):
        at(online)("result", "s", folder)
    at(online)("reveal", "s", "--to", early := tmp_path / "early.zip")
    at(online)("result", "s", write(tmp_path / "report.md", "It helped."))
    at(online)("reveal", "s", "--to", review := tmp_path / "review.zip")
    with pytest.raises(BadInputError, match="exists"):
        at(online)("reveal", "s", "--to", review)
    assert at(online)("predates", "s", "--out", public := tmp_path / "public.zip") == 1
    assert b"Sleep" not in public_bytes(online) + public.read_bytes() and not online.study().revealed
    assert "sealed, and is not in this archive" in judge_proof(public, online.trust)[2][0]

    monkeypatch.setenv("AMS_HOME", str(tmp_path / "reviewer"))
    assert members_of(review)["plan-1/plan.md"] == PLAN.encode()
    _, claims, enclosed = judge_proof(review, online.trust)
    assert claims.in_order.holds and claims.stamped.holds and "every file of entry 1, unchanged" in enclosed[0]
    assert not judge_proof(review, Trust())[1].stamped.holds
    (_, _, result), claims, _ = judge_proof(early, online.trust)
    assert result is None and claims.stamped.holds and not claims.in_order.holds
    assert command("predates", early) == 1 and "no result yet" in capsys.readouterr().out


def test_no_change_to_a_proof_archive_goes_unseen(lab, folder, tmp_path):
    at(lab)("register", folder, "--sealed", "--name", "s")
    at(lab)("result", "s", write(tmp_path / "report.md", "It helped."))
    at(lab)("reveal", "s", "--to", path := tmp_path / "review.zip")
    genuine = members_of(path)
    other_seal = archive_bytes([("salt", b"0"), ("document/plan.md", b"Other")])
    no_result = msgspec.json.encode(msgspec.json.decode(genuine["proof.json"]) | {"result": None})

    def judged(members):
        return judge_proof(write(path, archive_bytes(members.items())), Trust())[2]

    for changed, cause in (
        ({"plan-1/plan.md": b"Other"}, "not the file of entry 1"),
        ({"result-2/report.md": b"Other"}, "not the file of entry 2"),
        ({"plan-1/addendum.md": b"Other"}, "no entry accounts"),
        ({"plan-1/plan.md": b"Other", "sealed-1.zip": other_seal}, "not what entry 1 sealed"),
        ({"proof.json": genuine["proof.json"].replace(b"A sealed", b"A better")}, "proof|signature"),
        ({"proof.json": b"{}"}, "not a proof file"),
        ({"proof.json": no_result}, "names no result"),
    ):
        with pytest.raises(CheckFailedError, match=cause):
            judged(genuine | changed)
    with pytest.raises(CheckFailedError, match="no entry accounts"):
        judged({name: data for name, data in genuine.items() if name != "sealed-1.zip"})
    assert "lacks plan-1/plan.md" in judged({n: data for n, data in genuine.items() if n != "plan-1/plan.md"})[0]
    assert "nothing vouches for it" in judged(genuine | {"README.txt": b"All is well."})[-1]


def test_a_proof_archive_leaves_out_what_does_not_fit_and_says_so(lab, folder, tmp_path):
    write(folder / "data.bin", bytes(5_000))
    lab.do(rules.register, folder)
    verified = lab.verify()
    data = proof_archive(verified, *first_pair(verified.ledger.state.study("sleep")), room=1_000)
    (said,) = judge_proof(write(tmp_path / "proof.zip", data), Trust())[2]
    assert "2 of the 3 files" in said and "lacks plan-1/data.bin" in said


def test_the_researchers_guide_speaks_of_no_auditor_key_or_beacon():
    guide = (Path(__file__).parents[2] / "docs/plans.md").read_text()
    assert re.findall(r"(?i)\b(?:audit|key|beacon)\w*", guide) == []
