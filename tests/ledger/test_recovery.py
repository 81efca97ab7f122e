"""No accident with git or with a backup loses an entry, and `ams doctor` leads back to a clone that verifies."""

import copy
import os
import shutil
import subprocess
import sys
import time

import pytest

from ams.errors import AmsError, BadInputError, UnavailableError
from ams.records import kinds as k
from ams.registry.recording.comments import sign_comment
from ams.registry.recording.create import create_registry
from ams.registry.storing import home, memory
from ams.site.build import build_site
from ams.site.scaffold import scaffold
from tests.lab import ORIGIN, write
from tests.ledger.accidents import doctor, document, forget_what_was_signed, fresh_clone, git, killed_after
from tests.needs import need_sandbox


def studies(root):
    return list(fresh_clone(root).state.studies)


@pytest.fixture
def laptop(lab, private_home, monkeypatch):
    """A second machine with the same identity. `use` moves to a machine."""
    git(lab.folder, "clone", "-q", "--bare", lab.root, "remote.git")
    git(lab.root, "remote", "add", "origin", lab.folder / "remote.git")
    git(lab.root, "push", "-q", "-u", "origin", "main")
    git(lab.folder, "clone", "-q", "remote.git", "laptop")
    other = copy.copy(lab)
    other.root, other_home = lab.folder / "laptop", shutil.copytree(private_home, lab.folder / "laptop-home")
    lab.use = lambda: monkeypatch.setenv("AMS_HOME", str(private_home))
    other.use = lambda: monkeypatch.setenv("AMS_HOME", str(other_home))
    return other


def test_after_a_reset_the_next_commit_holds_the_whole_ledger(lab):
    document(lab, "first")
    git(lab.root, "reset", "-q", "HEAD~1")
    document(lab, "second")
    assert studies(lab.root) == ["first", "second"]


def test_a_reveal_killed_after_its_append_is_committed_by_the_retry(lab):
    from ams.study.reveal import key_disclosures, reveal

    lab.freeze()
    registry = lab.open()  # Never left, so it makes no commit.
    reveal(registry, key_disclosures(registry, "k"))
    with pytest.raises(BadInputError, match="nothing of it is sealed"):
        lab.reveal()
    assert fresh_clone(lab.root).state.revealed


@pytest.mark.slow
def test_a_kill_at_every_change_to_the_disk(lab):
    done = []
    for changes in range(200):
        with killed_after(changes):
            done.append(document(lab, f"killed-{changes}"))
        document(lab, f"after-{changes}")
        assert studies(lab.root)[-1] == f"after-{changes}"
        if done:
            break
    assert done and changes > 20


def diverge(lab):
    """Two branches that change one file of the user's."""
    git(lab.root, "branch", "side")
    for branch in "side", "main":
        git(lab.root, "checkout", "-q", branch)
        git(lab.root, "add", write(lab.root / "notes", branch))
        git(lab.root, "commit", "-qm", branch)


@pytest.mark.parametrize("words", ["checkout --detach", "merge side", "rebase side", "cherry-pick side"])
def test_nothing_is_recorded_where_git_could_drop_it(lab, words):
    diverge(lab)
    git(lab.root, *words.split(), check=False)
    with pytest.raises(BadInputError, match=r"could drop an entry.*ams doctor"):
        document(lab, "first")
    if "detach" not in words:
        assert "left a conflict" in doctor(lab.root) and "<<<<" in (lab.root / "notes").read_text()
        git(lab.root, words.split()[0], "--abort")
    assert "problem" not in doctor(lab.root)
    document(lab, "first")
    assert studies(lab.root) == ["first"]


def test_commits_on_a_detached_head_stay_within_reach(lab):
    git(lab.root, "checkout", "-q", "--detach")
    git(lab.root, "commit", "-q", "--allow-empty", "-m", "Mine")
    assert "switch to main" in doctor(lab.root)
    assert "Mine" in git(lab.root, "log", "--branches", "--format=%s")


def spoil_a_file(lab):
    write(next(lab.root.glob("ledger/files/*/*")), "changed")
    git(lab.root, "commit", "-qam", "Tidy")


ACCIDENTS = {
    "hard reset": lambda lab: git(lab.root, "reset", "-q", "--hard", "HEAD~1"),
    "revert": lambda lab: git(lab.root, "revert", "--no-edit", "HEAD"),
    "old branch": lambda lab: git(lab.root, "checkout", "-q", "-b", "old", "HEAD~1"),
    "deleted": lambda lab: shutil.rmtree(lab.root / "ledger"),
    "conflict markers": lambda lab: write(lab.root / "ledger/checkpoint", "<<<<<<< HEAD\n"),
    "changed file": spoil_a_file,
    "missing file": lambda lab: next(lab.root.glob("ledger/files/*/*")).unlink(),
    "stray file": lambda lab: write(lab.root / "ledger/notes.txt", "Mine"),
    "reset and lost home": lambda lab: (ACCIDENTS["hard reset"](lab), shutil.rmtree(home.home() / "ledgers")),
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_doctor_puts_back_what_was_dropped(lab, accident):
    first = document(lab, "first")
    ACCIDENTS[accident](lab)
    with pytest.raises(AmsError, match="ams doctor"):
        document(lab, "second", assume_current=True)
    before = git(lab.root, "status", "--short"), git(lab.root, "rev-parse", "HEAD")
    assert "to mend" in doctor(lab.root, dry_run=True)
    assert (git(lab.root, "status", "--short"), git(lab.root, "rev-parse", "HEAD")) == before
    assert "mended" in (said := doctor(lab.root)) and "problem" not in said
    assert first.id in fresh_clone(lab.root).state.entries
    assert "mended" not in doctor(lab.root)
    document(lab, "second")
    if accident == "stray file":
        assert next(home.home().glob("ledgers/*/strays/notes.txt")).read_text() == "Mine"


def test_what_the_first_release_signed_is_found_in_the_reflog(lab):
    document(lab, "first")
    memory.remember("signed", lab.ledger.state.opening.id, lab.ledger)
    forget_what_was_signed(lab)
    git(lab.root, "reset", "-q", "--hard", "HEAD~1")
    with pytest.raises(BadInputError, match="fork"):
        document(lab, "second")
    assert "restore from the commit" in doctor(lab.root)
    assert studies(lab.root) == ["first"]


def test_an_unreadable_newer_ledger_is_not_overwritten(lab):
    document(lab, "first")
    lab.rewrite([*lab.ledger.notes, b"ams-entry/v9\n{}\n\n- a b\n"])
    assert "upgrade ams" in doctor(lab.root)
    assert b"ams-entry/v9" in (lab.root / "ledger/entries/000000").read_bytes()


def test_an_entry_that_nobody_has_seen_can_be_given_up(lab):
    document(lab, "mistake")
    git(lab.root, "reset", "-q", "--hard", "HEAD~1")
    assert "set that history aside" in doctor(lab.root, set_aside=True)
    document(lab, "better")
    assert "mended" not in doctor(lab.root)
    assert studies(lab.root) == ["better"] and "mistake" not in git(lab.root, "log", "-p", "--branches")


def test_removed_words_leave_the_private_home_too(lab):
    comment = lab.do(sign_comment, "standard", "N", "Abuse")
    lab.record(k.Remove(comment.id, "It was abuse."))
    assert "mended" not in doctor(lab.root)
    assert not any(b"Abuse" in path.read_bytes() for path in home.home().glob("ledgers/*/ledger/files/*/*"))


def test_a_machine_that_is_behind_is_brought_up_to_date(lab, laptop):
    document(lab, "first"), git(lab.root, "push", "-q")
    laptop.use()
    with pytest.raises(BadInputError, match=r"fork of origin/main.*ams doctor"):
        document(laptop, "second")
    doctor(laptop.root)
    document(laptop, "second"), git(laptop.root, "push", "-q")
    assert studies(lab.folder / "remote.git") == ["first", "second"]


@pytest.mark.parametrize("pull", ["fetch", "pull --no-rebase", "pull --rebase"])
def test_two_machines_that_both_recorded_lose_nothing(lab, laptop, pull):
    laptop.use()
    frozen = laptop.freeze()
    laptop.register(), laptop.run(), laptop.score(), document(laptop, "same-name")
    lab.use()
    document(lab, "same-name"), document(lab, "desk"), git(lab.root, "push", "-q")
    laptop.use()
    git(laptop.root, *pull.split(), check=False)
    assert b"<<<<<<<" not in (laptop.root / "ledger/entries/000000").read_bytes()
    said = doctor(laptop.root)
    assert "problem" not in said and "Recorded again" in said
    assert "(start) was not recorded again" in said  # Its sample was drawn from the plan's id, which is new.
    laptop.run(), laptop.score(), laptop.reveal(), git(laptop.root, "push", "-q")
    published = fresh_clone(lab.folder / "remote.git").state
    assert list(published.studies) == ["same-name", "desk", "s"] and frozen.id in published.entries
    assert published.study("s").headline
    assert "mended" not in doctor(laptop.root)


def test_a_published_history_that_was_replaced_is_not_given_up_unasked(lab, laptop):
    laptop.use()
    document(laptop, "theirs")
    lab.use()
    document(lab, "ours"), git(lab.root, "push", "-q"), git(laptop.root, "push", "-q", "--force")
    assert "that were published" in doctor(lab.root)
    assert studies(lab.root) == ["ours"]


def test_offline_the_check_against_the_private_home_stays_on(lab, laptop):
    document(lab, "first")
    shutil.rmtree(lab.folder / "remote.git")
    with pytest.raises(UnavailableError, match="--assume-current"):
        document(lab, "second")
    git(lab.root, "reset", "-q", "--hard", "HEAD~1")
    with pytest.raises(BadInputError, match="fork"):
        document(lab, "second", assume_current=True)
    assert "mended" in doctor(lab.root)
    assert document(lab, "second", assume_current=True).index == 2


def test_a_ledger_shorter_than_the_last_one_signed_is_not_built(lab):
    document(lab, "first")
    git(lab.root, "reset", "-q", "--hard", "HEAD~1")
    for name, content in scaffold(ORIGIN).items():
        write(lab.root / name, content)
    with pytest.raises(BadInputError, match=r"shortened.*ams doctor"):
        build_site(lab.root)


@pytest.mark.parametrize("with_doctor", [True, False])
def test_a_backup_from_before_a_run_loses_nothing(lab, private_home, with_doctor):
    lab.freeze(), lab.register()
    backup = shutil.copytree(private_home, lab.folder / "backup")
    lab.run()
    assert not any(b"PK\3\4" in path.read_bytes() for path in lab.root.glob(".git/ams/spares/*"))
    shutil.rmtree(private_home), backup.rename(private_home)
    if with_doctor:
        assert "home mended What entry 4 (output) sealed" in doctor(lab.root)
    lab.score(), lab.reveal()
    assert fresh_clone(lab.root).state.study("s").headline and not lab.verify().not_recomputed
    assert not list(lab.root.glob(".git/ams/spares/*"))


def test_an_archive_that_is_nowhere_is_named(lab, private_home, ams):
    home.kept(lab.freeze().body.sealed).unlink()
    shutil.rmtree(lab.root / ".git/ams/spares")
    found = ams("-C", lab.root, "doctor", "--json", code=1).json["findings"]
    assert {each["area"] for each in found} == {"git", "ledger", "home", "sandbox", "clock"}
    assert [each["text"][:12] for each in found if each["status"] == "problem"] == ["What entry 1"]


def test_a_registry_that_was_never_pushed_comes_back_from_the_private_home(lab, private_home):
    document(lab, "first")
    shutil.rmtree(lab.root)
    (kept,) = private_home.glob("ledgers/*/ledger")
    assert str(kept) in doctor(lab.folder)
    create_registry(lab.root, ORIGIN, offline=True, notice="Another first entry")
    shutil.rmtree(lab.root / "ledger"), shutil.copytree(kept, lab.root / "ledger")
    assert "problem" not in (said := doctor(lab.root, set_aside=True)), said
    document(lab, "second")
    assert studies(lab.root) == ["first", "second"]


def test_a_reader_has_nothing_mended(lab, monkeypatch):
    document(lab, "first")
    git(lab.root, "checkout", "-q", "HEAD~1")
    monkeypatch.setenv("AMS_HOME", str(lab.folder / "reader"))
    assert "Only the publisher" in doctor(lab.root) and not git(lab.root, "branch", "--show-current")


def test_a_clock_that_is_fast_is_named(online, monkeypatch):
    from ams.tlog import beacon

    assert "clock" not in doctor(online.root)
    monkeypatch.setattr(beacon, "time", type("Fast", (), {"time": lambda: time.time() + 600}))
    assert "s ahead of the beacon" in doctor(online.root)


def test_a_repository_of_another_user_gets_the_remedy_that_works(lab, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    for name in "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM":
        monkeypatch.setenv(name, os.devnull)
    with pytest.raises(UnavailableError, match=r"another user owns it.*--add safe\.directory"):
        document(lab, "first")


def test_what_a_file_manager_leaves_is_neither_damage_nor_committed(lab):
    write(lab.root / "ledger/.DS_Store", "x"), write(lab.root / "ledger/entries/Thumbs.db", "x")
    lab.verify(), document(lab, "first")
    assert "DS_Store" not in (listed := git(lab.root, "ls-files")) and "Thumbs" not in listed


def test_verify_works_with_a_read_only_home(lab, private_home):
    need_sandbox()
    line = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", private_home, private_home, sys.executable, "-m", "ams"]
    done = subprocess.run([*line, "verify", lab.root], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
