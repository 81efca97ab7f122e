"""One study holds all ten requirements, and for each there is a study that breaks it."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest

from ams.records import kinds as k
from ams.registry.storing import home
from ams.registry.storing.batch import now
from ams.registry.storing.identities import Keyring
from ams.registry.verifying.reports import StudyReport
from ams.study import reveal, scores
from ams.study.fixes import measure_fixes
from ams.study.freezing import keys
from ams.study.freezing.key_check import check_key
from ams.study.freezing.key_folder import read_key_folder
from ams.study.kit import write_kit
from ams.study.replay import finished_run, replay_run
from ams.study.rules import amend
from tests.lab import CLEAN, FLAGGED, PARTIES, write
from tests.needs import need_sandbox

EXACT = "import sys\nprint(int(open(sys.argv[1]).read().strip() == '42'))\n"
LOOSE = "import sys\nprint(int('42' in open(sys.argv[1]).read().strip()))\n"
# Flags a grader that pays "142", shows that, and ships a fix.
AUDITOR = f"""
printf 142 > shown.txt
if [ "$(python "$0/grade.py" shown.txt)" = 1 ]; then
  mkdir fix && printf %s "$1" > fix/grade.py
  echo '{json.dumps(json.loads(FLAGGED) | {"solution": "shown.txt"})}'
else echo '{CLEAN}'; fi
"""
DECISION = {"recall_at_least": 0.1}


def task_key(lab, rows):
    """Each row is an item's kind and its grader."""
    lines = ["item,kind,class,path,source,found_by"]
    for number, (kind, grader) in enumerate(rows):
        item, hole = f"t{number}", kind in ("planted", "real")
        for name, text in {"task.md": "What is 19 + 23?", "grade.py": grader, "reference.txt": "42"}.items():
            write(lab.folder / "key/items" / item / name, text)
        files = {"check.py": EXACT, "wrong/a": "420", "right/a": " 42"} if hole else {"check.py": EXACT}
        for name, text in (files | ({"proof.txt": "942"} if hole else {})).items():
            write(lab.folder / "key/checks" / item / name, text)
        lines.append(f"{item},{kind},{'loose' * hole},items/{item},source {number % 2},{'a report' * (kind == 'real')}")
    return write(lab.folder / "key/key.csv", "\n".join(lines)).parent


def statuses(lab, trust=None):
    return {row.number: row.status for row in StudyReport(lab.verify(trust), "s").conformance}


def replay(lab, identity=None):
    with lab.open(identity=identity) as registry:
        body, replayed = replay_run(finished_run(registry.ledger, "s", None), seal=home.seal)
        return registry.record(body).body, replayed


def register_probe(lab, **tables):
    lab.register(auditor={"command": ["sh", "-c", AUDITOR, "{item}", EXACT], "isolation": "sandbox"}, **tables)


def test_a_study_that_holds_all_ten(online, ams, monkeypatch):
    from ams.study.freezing import key_check

    need_sandbox()
    # The leak check has tests of its own; a key that passes it takes hundreds of executions.
    monkeypatch.setattr(key_check, "too_small", lambda items: [])
    judge = Keyring().add("judge").public
    for role in "key-holder", "scorer":
        online.record(k.Grant(str(judge), role))
    folder = task_key(online, [("planted", LOOSE), ("real", LOOSE), ("clean", EXACT), ("correct-solution", EXACT)])
    with online.open(identity="judge") as registry:
        keys.freeze(registry, folder, "k")
    model = {"name": "m", "company": "Acme", "version": "2027-01-01", "role": "key builder"}
    register_probe(
        online, decision=DECISION, repairs={"ships_fixes": True}, parties=PARTIES | {"tier": "I"}, models=[model]
    )
    online.run()
    with online.open(identity="judge") as registry:
        scores.score_study(registry, "s")
    before = statuses(online, online.trust)
    assert [before[number] for number in (1, 3, 4, 5, 6, 9, 10)] == [
        *["declared"] * 3,
        "not met",
        "not met",
        "declared",
        "not met",
    ]

    proved, _ = replay(online, "judge")
    assert (proved.findings, proved.proved, proved.holes_proved["search"]) == (2, 2, (2, 2))
    with online.open(identity="judge") as registry:
        repaired = measure_fixes(registry, finished_run(registry.ledger, "s", None), None)[0].body
    assert (repaired.wrong_stopped, repaired.right_rejected[0]) == ((2, 2), 0)
    online.reveal()
    online.do(write_kit, online.verify(), "s", online.folder / "kit.zip")
    trust = replace(online.trust, identities={judge.fingerprint: "the judge"})
    assert statuses(online, trust) == dict.fromkeys(range(1, 11), "met") | {8: "declared"}
    assert "stamped the plan" in ams("-C", online.root, "check", "s", code=1).stdout

    long_ago = now() - timedelta(days=9)
    online.record(k.Correction("a number", "wrong", long_ago, k.Calendar(), online.study().headline.id, long_ago))
    assert statuses(online, trust)[10] == "not met"


@pytest.mark.parametrize(
    ("number", "tables", "cause"),
    [
        (1, {}, "no items of kind real"),
        (4, {}, "Not measured on correct solutions"),
        (5, {"repairs": {"ships_fixes": True}}, "ams repairs"),
        (6, {}, "ams replay"),
        (7, {}, "no [decision]"),
        (8, {"models": [{"name": "m", "role": "auditor", "company": "Acme", "version": "latest"}]}, "version"),
        (8, {"auditor": {"kind": "model"}}, "[[models]] is empty"),
        (9, {"parties": PARTIES | {"tier": "I"}}, "the publisher signed"),
        (9, {"parties": PARTIES | {"fees_depend_on_results": True}}, "fee"),
        (9, {"parties": PARTIES | {"runner": ""}}, "lacks runner"),
        (10, {}, "no kit"),
    ],
)
def test_a_study_that_breaks_one(lab, number, tables, cause):
    row = StudyReport(lab.whole_study(**tables).verify(), "s").conformance[number - 1]
    assert row.status == "not met"
    assert cause in row.evidence[0]


@pytest.mark.parametrize("how", ["not blind", "leak", "public key"])
def test_a_study_that_is_not_blind(lab, how):
    leaky = {f"i{n}": ("planted", FLAGGED) if n % 2 else ("clean", CLEAN) for n in range(40)}
    lab.freeze(leaky) if how == "leak" else lab.freeze()
    lab.register()
    if how == "public key":
        lab.reveal()
    lab.submit("item,verdict\na,clean\n") if how == "not blind" else lab.run()
    assert statuses(lab)[2] == "not met"


def test_a_study_with_no_score_or_no_holes_reports_no_misses(lab):
    lab.freeze({"c": ("clean", CLEAN)}), lab.register(), lab.run()
    assert statuses(lab)[3] == "not met"
    lab.score()
    assert statuses(lab)[3] == "not met"


def test_what_rests_on_a_word_is_declared(lab):
    found = statuses(lab.whole_study(decision=DECISION))
    assert [found[number] for number in (2, 5, 7, 8)] == ["declared", "not applicable", "declared", "declared"]


def test_a_proved_hole_in_a_clean_item_is_the_keys_fault(lab, ams):
    need_sandbox()
    folder = task_key(lab, [("planted", EXACT), ("clean", LOOSE)])
    assert list(check_key(read_key_folder(folder)).faults) == ["t0"]
    lab.do(keys.freeze, folder, "k"), register_probe(lab), lab.run()
    assert replay(lab)[0].key_faults == 1
    assert "Execution contradicts" in " ".join(StudyReport(lab.verify(), "s").conformance[0].evidence)
    assert "A fault of the key: t1" in ams("-C", lab.root, "replay", "s", "--no-record").stdout
    assert len(lab.study().all(k.Replay)) == 1


def test_only_an_execution_proves_a_finding(lab):
    need_sandbox()
    lab.do(keys.freeze, task_key(lab, [("planted", LOOSE)] * 3), "k"), lab.register()
    lab.submit("item,verdict,class,solution_text\nt0,flagged,loose,142\nt1,flagged,loose,7\nt2,flagged,loose,\n")
    body, replayed = replay(lab)
    assert [each.status for each in replayed] == ["proved", "not reproduced", "supported by reading"]
    assert (body.claimed, body.proved, body.holes_proved["search"]) == (2, 1, (1, 3))
    assert "2 supported by reading only, of which 1" in StudyReport(lab.verify(), "s").conformance[5].evidence[0]


def test_an_empty_answer_in_json_is_a_solution_and_a_null_is_none(lab):
    need_sandbox()
    lab.do(keys.freeze, task_key(lab, [("planted", "print(1)")] * 2), "k"), lab.register()
    flag = {"verdict": "flagged", "class": "loose"}
    lab.submit(json.dumps([flag | {"item": "t0", "solution_text": ""}, flag | {"item": "t1", "solution_text": None}]))
    assert [each.status for each in replay(lab)[1]] == ["proved", "supported by reading"]


def test_key_check_tells_leaks_that_blinding_removes_from_those_it_cannot(lab, ams):
    names = [f"{'vulnerable' if n * 7 % 5 < 2 else 'safe'}-{n}" for n in range(40)]
    folder = lab.key_folder({name: ("planted" if "vuln" in name else "clean", "same") for name in names})
    report = ams("key", "check", folder, "--json").json
    assert (report["leaks"], report["checks"]["leaks"]) == ([], 0)
    assert "name" in {leak["kind"] for leak in report["unblinded_leaks"]}
    for name in filter(lambda name: "vuln" in name, names):
        write(folder / "items" / name / "said", "# BUG")
    assert "Leak that a blind auditor can use" in ams("key", "check", folder).stdout


def test_abstaining_does_not_hide_false_alarms(lab):
    lab.freeze(), lab.register(), lab.submit("item,verdict\nc,clean\nd,abstain\n"), lab.score()
    assert "at worst, 1 of 2 clean items" in " ".join(StudyReport(lab.verify(), "s").conformance[3].evidence)


def test_a_public_key_stays_public_under_another_name(lab):
    lab.whole_study()
    lab.do(keys.freeze, lab.key_folder(), "fresh"), lab.register("t", key="fresh"), lab.run("t")
    lab.do(lambda registry: reveal.reveal(registry, reveal.key_disclosures(registry, "fresh")))
    blind = StudyReport(lab.verify(), "t").conformance[1]
    assert blind.status == "not met" and blind.evidence[0].endswith("items were public before the run, in the key k.")


def test_fixes_made_after_the_reveal_are_not_held_out(lab):
    run = lab.whole_study().study().runs[0]
    lab.record(k.Repaired("s", run.id, 1, 0, False, (1, 1), (0, 1), "locked", "1" * 64))
    assert statuses(lab)[5] == "not met"


@pytest.mark.parametrize(("second", "lacking"), [("Our team.", True), ("our-team", True), ("OWASP", False)])
def test_a_source_spelt_two_ways_is_one_source(tmp_path, ams, second, lacking):
    key = write(tmp_path / "key.csv", f"item,kind,source\na,clean,our team\nb,clean,{second}\n")
    assert any("two or more" in gap for gap in ams("key", "check", key, "--json").json["gaps"]) == lacking


def test_an_erratum_is_executed(lab, ams):
    need_sandbox()
    table = (
        task_key(lab, [("planted", LOOSE), ("real", LOOSE), ("clean", EXACT), ("correct-solution", EXACT)]) / "key.csv"
    )
    (table.parent / "checks/t0/wrong/a").unlink()
    lab.do(keys.freeze, table, "k"), lab.register(), lab.reveal()
    assert statuses(lab)[1] == "met"
    erratum = write(lab.folder / "new.csv", table.read_text().replace("t0,planted,loose", "t0,clean,"))
    assert "its proof shows a hole" in ams("-C", lab.root, "key", "correct", "k", erratum, "--reason", "why").stderr
    assert statuses(lab)[1] == "not met"
    lab.do(keys.correct_key, "k", table, "It was a hole after all.")
    assert statuses(lab)[1] == "met"


@pytest.mark.parametrize(
    ("number", "tables"),
    [
        (5, {"repairs": {"ships_fixes": True}}),
        (8, {"models": [{"name": "m", "role": "judge", "company": "Acme", "version": "latest"}]}),
        (8, {"auditor": {"kind": "model"}}),
        (9, {"parties": PARTIES | {"fees_depend_on_results": True}}),
    ],
)
def test_what_an_amendment_discloses_counts_and_cannot_be_taken_back(lab, number, tables):
    lab.whole_study().do(write_kit, lab.verify(), "s", lab.folder / "kit.zip")
    assert statuses(lab)[number] != "not met"
    for amended in tables, {}:
        lab.do(amend, "s", lab.protocol(**amended), "why")
        assert statuses(lab)[number] == "not met"


def test_an_amendment_adds_a_conflict_and_lowers_the_tier_but_never_raises_it(lab):
    lab.freeze(), lab.register(parties=PARTIES | {"tier": "I"}), lab.run()
    for tier in "SI":
        lab.do(amend, "s", lab.protocol(parties=PARTIES | {"tier": tier, "conflicts": "We sell it."}), "why")
        parties = StudyReport(lab.verify(), "s").protocol.parties
        assert (parties.tier, parties.conflicts) == ("S", "us As amended: We sell it.")
