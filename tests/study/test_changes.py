"""Amendments and errata: a number never changes without the old one beside it."""

import pytest
from msgspec.structs import replace

from ams.errors import BadInputError, CheckFailedError
from ams.records import kinds as k
from ams.records.protocol import Decision
from ams.registry.storing.identities import Keyring
from ams.registry.verifying.reports import StudyReport
from ams.scoring.statistics.decision import decide
from ams.study.freezing.keys import correct_key, freeze
from ams.study.rules import amend
from ams.study.running.packet import pack
from tests.lab import CLEAN, FLAGGED, ITEMS, PARTIES, write


def test_an_amendment_gives_the_result_under_each_rule(lab, ams):
    lab.freeze(ITEMS | {"b": ("planted", '{"verdict": "flagged", "class": "other"}')})
    lab.register(), lab.run(), lab.score()
    ams("-C", lab.root, "amend", "s", lab.protocol(), "--reason", "none", code=2)
    done = ams("-C", lab.root, "amend", "s", lab.protocol(matching={"by": "item"}), "--reason", "classes differ")
    assert (
        done.stdout.startswith("Holes found, search: 1 of 2 as registered, 2 of 2 now")
        and "classes differ" in done.stdout
    )
    assert ams("-C", lab.root, "score", "s", "--why", "b", "--json").json["rows"][0]["outcome"] == "missed"
    lab.reveal()
    assert lab.study().headline.body.score.recall.search.overall.k == 1
    assert "after the work began: classes differ" in StudyReport(lab.verify(), "s").deviations[0].text


@pytest.mark.parametrize("revealed", [False, True])
def test_an_erratum_scores_every_run_again(lab, revealed):
    lab.freeze()
    for study in "s", "t":
        lab.register(study), lab.run(study), lab.score(study)
    if revealed:
        lab.reveal()
    table = (lab.folder / "key/key.csv").read_text()
    for text, cause in (table, "changes nothing"), (table + "\ne,clean,,", "adds or drops"):
        with pytest.raises(BadInputError, match=cause):
            lab.do(correct_key, "k", write(lab.folder / "new.csv", text), "why")
    lab.do(correct_key, "k", write(lab.folder / "new.csv", table.replace("b,planted,loose", "b,clean,")), "b is sound")
    if not revealed:
        lab.reveal()
    assert not lab.verify().not_recomputed
    for study in "s", "t":
        (correction,) = StudyReport(lab.verify(), study).corrections
        assert correction.body.old.startswith("search recall 1 of 2; clean flagged 0 of 2")
        assert correction.body.new.startswith("search recall 1 of 1; clean flagged 0 of 3")
        standing = StudyReport(lab.verify(), study).standing
        assert (standing.registered.entry.id, standing.present.entry.body.correction) == (
            correction.body.about,
            correction.id,
        )


def test_scoring_twice_records_once(lab):
    lab.whole_study().score()
    assert len(lab.study().all(k.Scored)) == 1


@pytest.mark.parametrize(
    ("said", "most", "outcome"),
    [
        ([CLEAN] * 60, 0.06, "not shown"),
        ([CLEAN] * 61, 0.06, "holds"),
        ([FLAGGED] * 9, 0.5, "fails"),
        ([CLEAN] * 61 + ["junk"], 0.06, "not shown"),
    ],
)
def test_decisions_use_unrounded_bounds_and_the_worst_case(lab, said, most, outcome):
    rows = [
        f"c{number},{'clean' if text == CLEAN else 'flagged' if text == FLAGGED else 'abstain'}"
        for number, text in enumerate(said)
    ]
    lab.freeze({f"c{number}": ("clean", text) for number, text in enumerate(said)})
    lab.register(matching={"by": "item"})
    lab.submit("\n".join(["item,verdict", *rows]))
    recall, alarms = decide(lab.score(), Decision(recall_at_least=0, false_alarms_at_most=most))
    assert (recall.outcome, recall.evidence, alarms.outcome) == ("not shown", "not measured", outcome)


def test_two_studies_are_compared_on_their_shared_items(lab, ams):
    lab.whole_study()
    (
        lab.register("t"),
        lab.submit("item,verdict,class\na,flagged,loose\nb,flagged,loose\nc,clean,\n", "t"),
        lab.score("t"),
    )
    paired = ams("-C", lab.root, "compare", "s", "t", "--json").json
    assert (paired["recall"]["search"]["both"], paired["recall"]["search"]["b_only"]) == (1, 1)
    assert paired["false_alarms"]["clean"]["n"] == 1
    assert "public before the run" in paired["scope"]


def test_an_erratum_before_the_first_score_does_not_erase_it(lab):
    lab.freeze(), lab.register(), lab.run()
    table = (lab.folder / "key/key.csv").read_text().replace("b,planted,loose", "b,clean,")
    lab.do(correct_key, "k", write(lab.folder / "new.csv", table), "b is sound")
    first, second = (entry.body for entry in lab.study().all(k.Scored))
    assert (first.score.recall.search.overall.n, second.score.recall.search.overall.n) == (2, 1)
    lab.forge(replace(second, correction=None), keep=lab.study().all(k.Scored)[0].index)
    with pytest.raises(CheckFailedError, match="as it stood when the run began"):
        lab.verify()


def test_a_run_left_open_cannot_overtake_the_first_to_finish(lab, ams, tmp_path):
    lab.freeze(), lab.register()
    lab.do(pack, "s", tmp_path / "packet.zip", tmp_path / "sheet.csv", again=False, unstamped=False)
    lab.run()
    blind_ids = [line.split(",")[0] for line in (tmp_path / "sheet.csv").read_text().splitlines()[1:]]
    lab.submit("item,verdict,class\n" + "".join(f"{blind},flagged,loose\n" for blind in blind_ids))
    score = ams("-C", lab.root, "score", "s", "--json").json
    assert (score["run"], score["recall"]["search"]["overall"]["k"], score["later"][0]["run"]) == (2, 1, 1)


def test_trying_again_under_another_name_leaves_a_mark(lab):
    lab.freeze(), lab.register(), lab.register("t"), lab.run("t")
    report = StudyReport(lab.verify(), "t")
    assert report.deviations[0].text.endswith("before: s.")
    assert report.claims.cautions[0].endswith("before it: s.")


def test_a_forgotten_class_table_is_mended_by_an_amendment(lab):
    lab.freeze({"a": ("planted", '{"verdict": "flagged", "class": "R1"}')})
    lab.register(matching={"classes": {"R2": "loose"}}), lab.run()
    with pytest.raises(BadInputError, match="ams amend"):
        lab.score()
    lab.do(amend, "s", lab.protocol(matching={"classes": {"R1": "loose"}}), "R1 was not mapped.")
    lab.score(), lab.reveal()
    assert [entry.body.score.recall.search.overall.k for entry in lab.verify().ledger.state.all(k.Scored)] == [0, 1]


def test_the_publisher_does_not_end_tier_i_by_accident(lab):
    lab.record(k.Grant(str(Keyring().add("holder").public), "key-holder"))
    with lab.open(identity="holder") as registry:
        freeze(registry, lab.key_folder(), "k")
    lab.register(parties=PARTIES | {"tier": "I"}), lab.run()
    table = (lab.folder / "key/key.csv").read_text().replace("b,planted,loose", "b,clean,")
    for step in lab.score, lambda: lab.do(correct_key, "k", write(lab.folder / "new.csv", table), "why"):
        with pytest.raises(BadInputError, match="it is Tier I"):
            step()


def test_lines_in_a_folder_of_several_files_match_nothing(lab):
    for name in "app.py", "README":
        write(lab.folder / "key/f" / name, "text")
    lab.do(freeze, write(lab.folder / "key/key.csv", "item,kind,class,path,lines\nf,planted,c,f,1"), "k")
    with pytest.raises(BadInputError, match="any file of its folder"):
        lab.register(matching={"by": "line"})
    lab.register()
