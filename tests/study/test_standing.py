"""A number never travels without its history: in every view, the registered counts stay and the rest is marked."""

import json
import random
import tomllib

import pytest

from ams.errors import BadInputError
from ams.records import kinds as k
from ams.registry.verifying.reports import StudyReport
from ams.study import reveal, rules
from ams.study.freezing import keys
from ams.study.running.packet import pack
from tests.lab import CLEAN, FLAGGED, Lab, write
from tests.site.publishing import command, protocol, toml
from tests.site.reading import Page
from tests.views import assert_everywhere, drawn, generated, printed, views

OTHER = '{"verdict": "flagged", "class": "other"}'
# It finds 2 of 5 holes, names another class for one more, and flags 1 of 7 controls.
SAID = [FLAGGED, FLAGGED, OTHER, CLEAN, CLEAN, FLAGGED, *[CLEAN] * 6]
ITEMS = {f"i{n}": ("planted" if n < 5 else "clean", said[:-1] + f', "note": "{n}"}}') for n, said in enumerate(SAID)}
TARGETS = {"recall_at_least": 0.3, "false_alarms_at_most": 0.4}
UNMAPPED = {"B324": "hash", "B102": "codeinj", "B307": "codeinj", "B506": "deserialization"}


def measured(lab, **tables):
    lab.freeze(ITEMS), lab.register(decision=TARGETS, **tables), lab.run(), lab.score()
    return lab


def standing(lab, study="s"):
    return StudyReport(lab.verify(), study).standing


def marks(lab, study="s"):
    return [mark.words for mark in standing(lab, study).marks]


def freeze(lab, name, items, **options):
    folder = lab.folder / name
    rows = [f"{item},{kind},{'loose' * (kind == 'planted')},items/{item}" for item, (kind, _) in items.items()]
    for item, (_, said) in items.items():
        write(folder / "items" / item / "said", said)
    lab.do(keys.freeze, write(folder / "key.csv", "\n".join(["item,kind,class,path", *rows])), name, **options)


def reveal_key(lab, name):
    lab.do(lambda registry: reveal.reveal(registry, reveal.key_disclosures(registry, name, unfinished_too=True)))


def relabel(lab, holes, built_by=""):
    rows = [
        f"i{n},{'planted,loose' if n in holes else 'clean,'},items/i{n},{built_by * (n == 5)}" for n in range(len(SAID))
    ]
    table = write(lab.folder / "new.csv", "\n".join(["item,kind,class,path,built_by", *rows]))
    lab.do(keys.correct_key, "k", table, "The labels were wrong.")


def test_an_honest_fix_arrives_beside_the_registered_result(lab):
    measured(lab).register("t", auditor={"name": "dog", "command": ["cat", "--", "{item}/said"]})
    lab.run("t"), lab.score("t")
    lab.do(rules.amend, "s", lab.protocol(decision=TARGETS, matching={"classes": {"other": "loose"}}), "Unmapped.")
    lab.score(), lab.reveal()
    assert_everywhere(views(lab), "2 of 5", "3 of 5", "1 of 7", "amended")
    assert "as registered | now" in drawn(generated(lab)["studies/s/badge.svg"])
    compared = json.loads(printed("-C", lab.root, "compare", "s", "t", "--json"))
    assert (compared["recall"]["search"]["a_only"], compared["present"]["recall"]["search"]["a_only"]) == (0, 1)
    assert "2 of 5 as registered, 3 of 5 now" in printed("-C", lab.root, "compare", "s", "t")
    assert "As they now stand 2 1 0 2 +20.0 -" in Page(generated(lab)["keys/k/index.md"]).text
    why = json.loads(printed("-C", lab.root, "score", "s", "--why", "i2", "--json"))
    assert (why["rows"][0]["outcome"], why["present"][0]["outcome"]) == ("missed", "found")


def test_relabelling_after_the_result_replaces_nothing_and_settles_nothing(lab):
    relabel(measured(lab), {0, 1}, built_by="cat")
    lab.reveal()
    assert_everywhere(views(lab), "2 of 5", "1 of 7", "2 of 2", "key corrected", "1 control left out")
    found = standing(lab)
    assert [ruling.outcome for ruling in found.registered.rulings] == ["not shown", "not shown"]
    assert [ruling.outcome for ruling in found.present.rulings] == ["after the fact", "after the fact"]
    assert "would be reached" in found.present.rulings[0].evidence
    assert "holds" not in printed("-C", lab.root, "score", "s", "--no-record")


def test_labels_fitted_to_an_earlier_study_settle_nothing_in_a_new_one(lab):
    relabel(measured(lab), {0, 1})
    lab.register("t", decision=TARGETS), lab.run("t"), lab.score("t")
    assert {ruling.outcome for ruling in standing(lab, "t").registered.rulings} == {"after the fact"}


def test_a_target_holds_under_the_registered_plan(lab):
    lab.freeze(ITEMS), lab.register(decision={"recall_at_least": 0.1}), lab.run(), lab.score()
    assert standing(lab).registered.rulings[0].outcome == "holds"


def test_the_easy_part_of_a_revealed_key_is_not_blind(lab):
    measured(lab).reveal()
    freeze(lab, "easy", {f"renamed-{item}": (kind, f" {said}\n") for item, (kind, said) in list(ITEMS.items())[:2]})
    lab.register("t", key="easy"), lab.run("t"), lab.score("t"), reveal_key(lab, "easy")
    shown = views(lab, "t")
    assert_everywhere(shown, "2 of 2", "not blind", "items public before the run", "1 other run on these items")
    assert_everywhere(shown, "items shared with another key")


def test_shared_items_are_found_without_the_holders_word(lab, monkeypatch):
    monkeypatch.setattr(keys, "_shares", lambda ledger, new: {})
    measured(lab)
    freeze(lab, "again", ITEMS)
    lab.register("t", key="again"), lab.run("t"), lab.score("t"), reveal_key(lab, "again")
    assert "1 other run elsewhere" in marks(lab, "t")
    lab.reveal()
    assert {"1 other run on these items", "items shared with another key"} <= set(marks(lab, "t"))


def test_unlucky_runs_on_a_copy_that_stays_sealed_are_marked_under_any_name(lab, tmp_path):
    lab.freeze(ITEMS), lab.register(auditor={"name": "kitten"})
    lab.do(pack, "s", tmp_path / "packet.zip", tmp_path / "sheet.csv", again=False, unstamped=False)
    freeze(lab, "lucky", ITEMS)
    lab.register("t", key="lucky"), lab.run("t"), lab.score("t"), reveal_key(lab, "lucky")
    assert_everywhere(views(lab, "t"), "1 other run on these items (1 unfinished)", "items shared with another key")


def test_a_key_that_shares_nothing_earns_no_such_mark(lab):
    measured(lab).reveal()
    freeze(lab, "fresh", {item: (kind, said.replace("note", "other")) for item, (kind, said) in ITEMS.items()})
    lab.register("t", key="fresh"), lab.run("t"), lab.score("t"), reveal_key(lab, "fresh")
    assert marks(lab, "t")[:2] == ["blindness only declared", "1 other run elsewhere"]


@pytest.mark.parametrize("imported", [False, True])
def test_a_public_key_is_never_blind_on_any_page(lab, imported):
    if imported:
        rows = "".join(f"Test{n},sqli,{str(n < 2).lower()},89\n" for n in range(4))
        table = write(lab.folder / "expected.csv", f"# test name, category, real vulnerability, cwe\n{rows}")
        for n in range(4):
            write(lab.folder / f"benchmark/Test{n}.py", json.dumps({"verdict": "clean", "note": n}))
        command("key", "import", table, "--out", lab.folder / "key", "--items", lab.folder / "benchmark")
        command("-C", lab.root, "key", "freeze", lab.folder / "key", "--name", "k")
    else:
        command("-C", lab.root, "key", "freeze", lab.key_folder(), "--name", "k", "--public", "a paper's appendix")
    lab.register(auditor={"command": ["cat", "{item}" if imported else "{item}/said"]})
    lab.run(), lab.score(), lab.reveal()
    assert_everywhere(views(lab), "not blind", "items public before the run", "of 10 requirements not met")
    for address, text in generated(lab).items():
        if address.startswith("studies/"):
            assert "blind, " not in text.replace("not blind", ""), address


def test_flags_of_another_class_on_controls_reach_every_view(lab):
    table = "item,kind,class\n" + "".join(f"h{n},real,x\nc{n},clean,x\n" for n in range(3))
    lab.do(keys.freeze, write(lab.folder / "key.csv", table), "k")
    lab.register(matching={"silence": "clean"})
    lab.submit("item,verdict,class\nh0,flagged,x\nc0,flagged,y\nc1,flagged,y\n"), lab.score(), lab.reveal()
    shown = views(lab)
    assert_everywhere(shown, "0 of 3", "2 of 3")
    del shown["api"]
    assert_everywhere(shown, "Clean items flagged for their own class", "Clean items flagged for anything")


def test_a_new_version_is_no_deviation_and_the_auditors_badge_follows_it(lab):
    measured(lab).register("t", auditor={"version": "2"})
    assert "cat 1" in drawn(generated(lab)["history/cat/badge.svg"])
    lab.run("t"), lab.score("t")
    files = generated(lab)
    assert "cat 2" in drawn(files["history/cat/badge.svg"])
    assert not StudyReport(lab.verify(), "t").deviations
    history = Page(files["history/cat/index.md"]).text
    assert history.index("cat 2") < history.index("cat 1")


def test_a_finished_run_that_was_never_scored_is_marked(lab):
    measured(lab).run(again=True)
    assert {"a score is missing", "1 other run on these items"} <= set(marks(lab))


def test_looking_twice_does_not_show_that_there_is_one_history(lab):
    measured(lab)
    for _ in range(2):
        claims = json.loads(printed("-C", lab.root, "predates", "s", "--json"))["claims"]
    assert not claims[3]["holds"] and "that you saw" in claims[3]["evidence"]


def test_a_line_added_to_every_item_hides_nothing(lab):
    measured(lab).reveal()
    freeze(
        lab,
        "again",
        {item: (kind, f'{said}\n{{"verdict": "clean", "class": "z"}}') for item, (kind, said) in ITEMS.items()},
    )
    lab.register("t", key="again", auditor={"name": "dog"}), lab.run("t", keep_failures=True)
    assert {"not blind", "items shared with another key"} <= set(marks(lab, "t"))


def test_tuning_under_another_name_is_marked_and_preregistering_rivals_together_is_not(lab):
    lab.freeze(ITEMS), lab.register()
    rival = {"decision": {"recall_at_least": 0.1}, "auditor": {"name": "dog", "command": ["cat", "--", "{item}/said"]}}
    lab.register("t", **rival), lab.run(), lab.score(), lab.run("t"), lab.score("t")
    assert not [words for words in marks(lab, "t") if "run" in words]
    lab.register("u", **rival | {"auditor": {"name": "fox", "command": ["cat", "-u", "{item}/said"]}})
    lab.run("u"), lab.score("u")
    assert "registered after 2 runs on these items" in marks(lab, "u")
    assert "but it was registered after" in standing(lab, "u").registered.rulings[0].evidence


def test_copies_of_an_item_and_a_logged_error_are_marked(lab):
    lab.whole_study()
    command("-C", lab.root, "correct", "The count", "--about", "s", "--reason", "Wrong.", "--old", "1", "--new", "0")
    assert_everywhere(views(lab), "2 duplicate items", "has a correction")


@pytest.mark.parametrize(
    ("matching", "findings", "mark"),
    [
        ({"by": "line"}, [f"h,flagged,x,{line}" for line in range(1, 30)], "29 findings for each flagged item"),
        ({"by": "line", "max_lines": 500}, ["h,flagged,x,1"], "wide line ranges"),
        ({"by": "item"}, ["h,flagged,y,"], "any flag counts"),
        ({"classes": {"R": ["x", "y"]}}, ["h,flagged,R,"], "rules mapped to several classes"),
    ],
)
def test_generous_matching_is_marked(lab, matching, findings, mark):
    lab.do(keys.freeze, write(lab.folder / "key.csv", "item,kind,class,lines\nh,real,x,7\ng,real,y,7"), "k")
    lab.register(matching=matching), lab.submit("\n".join(["item,verdict,class,line", *findings])), lab.score()
    assert mark in marks(lab)


def test_graded_reports_have_a_history_too(lab):
    plan = {"benchmarks": [{"name": "vault", "class": "c"}], "no_hints": True, "ordinary_path": True, "criteria": ["s"]}

    def grade(study, found, *more):
        sheet = write(lab.folder / "sheet.csv", f"benchmark,identified,actionable,s\nvault,{found},{found},PASS")
        report = write(lab.folder / "report.md", f"{study} {found} {more}")
        command("-C", lab.root, "grade", study, sheet, "--kind", "person", "--report", report, "--reviewer", *more)

    for study in "a", "b":
        lab.register(study, key=None, graded=plan)
    grade("a", "yes", "Us", "--version", "2"), grade("a", "no", "Us"), grade("b", "yes", "Us"), grade("b", "no", "Them")
    assert standing(lab, "a").figures[0].text == "0 of 1 as registered, 1 of 1 now"
    assert {"1 other run on these items", "reviewers disagree on 1 of 1"} <= set(marks(lab, "b"))


def _perfect(lab):
    rows = (f"{item},{'flagged,loose' if kind == 'planted' else 'clean,'}" for item, (kind, _) in ITEMS.items())
    lab.submit("\n".join(["item,verdict,class", *rows]), again=True)


def _same_again(lab, dice, number):
    freeze(lab, f"k{number}", dict(dice.sample(sorted(ITEMS.items()), 6)))
    lab.register(f"t{number}", key=f"k{number}"), lab.run(f"t{number}"), lab.score(f"t{number}")


MOVES = {
    "amend": lambda lab, dice, _: lab.do(
        rules.amend,
        "s",
        lab.protocol(
            decision={"recall_at_least": dice.choice([0, 0.01])},
            matching=dice.choice([{"by": "item"}, {"classes": {"other": "loose"}}, {"classes": {"loose": []}}]),
        ),
        "Why not.",
    ),
    "relabel": lambda lab, dice, _: relabel(lab, set(dice.sample(range(6), 3)), dice.choice(["", "cat"])),
    "run again": lambda lab, dice, _: lab.run(again=True),
    "submit": lambda lab, dice, _: _perfect(lab),
    "score": lambda lab, dice, _: lab.score(),
    "reveal": lambda lab, dice, _: reveal_key(lab, "k"),
    "abandon": lambda lab, dice, _: lab.record(k.Abandon("s", "Enough.")) if not lab.study().all(k.Abandon) else None,
    "copy": _same_again,
}


@pytest.mark.parametrize("seed", [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 15))])
def test_whatever_a_publisher_does_next_the_registered_counts_stay_and_better_ones_are_marked(tmp_path, seed):
    lab, dice = measured(Lab(tmp_path)), random.Random(seed)
    for number, move in enumerate([*dice.choices(sorted(MOVES), k=5), "score"]):
        try:
            MOVES[move](lab, dice, number)
        except BadInputError:
            continue
        if number not in (2, 5):
            continue
        found, copies = standing(lab), [name for name in lab.ledger.state.studies if name != "s"]
        shown = views(lab, latest=not copies)
        if len(copies) > 2:
            del shown["front page"]  # It has room for three keys.
        assert_everywhere(shown, "2 of 5", "1 of 7", *(mark.words.replace(",", "") for mark in found.marks))
        for later in found.results[1:]:
            assert later.changes and "holds" not in {ruling.outcome for ruling in later.rulings}
        if found.present:
            assert_everywhere(shown, *(measure.text for measure in found.present.measures if measure.rate.n))
            reasons = {"amended", "key corrected"} & set(marks(lab))
            assert reasons or any("other run" in words for words in marks(lab))
        for name in copies:
            assert "items shared with another key" in marks(lab, name)


def test_bandit_on_owasp_with_its_mapping_amended_shows_both_counts_on_its_badge(lab, shared):
    data = shared / "data/keys/owasp-python"
    command("key", "import", data / "expectedresults-0.1.csv", "--out", lab.folder / "owasp")
    matching = tomllib.loads((lab.folder / "owasp/matching.toml").read_text())["matching"]

    def plan(**more):
        mapped = matching | {"classes": matching["classes"] | more}
        return toml(lab.folder / "p.toml", protocol("bandit", key="owasp", matching=mapped))

    for words in (
        lambda: ("key", "freeze", lab.folder / "owasp"),
        lambda: ("register", plan()),
        lambda: ("submit", "bandit", data / "bandit-1.8.6.sarif"),
        lambda: ("score", "bandit"),
        lambda: ("amend", "bandit", plan(**UNMAPPED), "--reason", "Four rules were not mapped."),
        lambda: ("key", "reveal", "owasp"),
    ):
        command("-C", lab.root, *words())
    badge = drawn(generated(lab)["studies/bandit/badge.svg"])
    assert "Holes found, search | 114 of 457 | 211 of 457" in badge
    assert "for their own class | 47 of 786 | 103 of 786" in badge
