from collections import Counter

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ams.errors import BadInputError
from ams.records.matching import Matching
from ams.records.scores import Repeats, Score
from ams.scoring.score import claims, outcomes
from ams.scoring.statistics.intervals import clustered, decision_interval, wilson
from tests.scoring.making import headline, key_of, log, pair, result, scored, sheet


def test_silence_is_a_miss_and_leaves_the_false_alarm_n():
    found = scored(sheet("a,flagged,sqli", "c,clean", "e,abstain"))
    assert headline(found) == ((1, 2), (0, 1))
    assert (found.unanswered.holes, found.unanswered.clean) == (1, 2)
    assert (pair(found.worst_case.clean), pair(found.worst_case.correct_solutions)) == ((1, 2), (1, 1))
    assert (found.statuses.missing, found.statuses.abstained) == (2, 1)


def test_silence_may_be_clean_but_abstaining_never_is():
    assert headline(scored(sheet("c,abstain"), silence="clean")) == ((0, 2), (0, 1))


def test_the_wrong_class_is_a_miss_unless_matching_by_item():
    findings = sheet("a,flagged,xss", "d,flagged,xss")
    assert headline(scored(findings)) == ((0, 2), (0, 1))
    assert scored(findings).flags.wrong_class == 1
    assert headline(scored(findings, by="item")) == ((1, 2), (1, 1))


def test_an_unmapped_rule_is_still_a_false_alarm_unless_it_is_mapped_to_nothing():
    findings = sheet("a,flagged,sqli", "c,flagged,style")
    assert headline(scored(findings)) == ((1, 2), (1, 1))
    assert scored(findings).flags.unmapped_rules == 1
    ignoring = scored(findings, classes={"style": ()})
    assert (headline(ignoring), ignoring.flags.ignored, ignoring.flags.unmapped_rules) == (((1, 2), (0, 1)), 1, 0)


def test_listing_many_classes_shows_in_the_findings_and_repeats_count_once():
    found = scored(sheet("a,flagged,sqli; xss", "a,flagged,SQLI", "b,flagged,CWE-079"), classes={"cwe-79": "XSS"})
    assert (headline(found)[0], found.flags.distinct, found.flags.repeated) == ((2, 2), 3, 1)


@pytest.mark.parametrize(
    ("lines", "found"), [("19,", 0), ("20,", 1), ("22,25", 1), ("23,29", 0), ("23,30", 1), ("1,99", 1), ("31,", 0)]
)
def test_a_range_must_cover_a_line_of_the_hole(lines, found):
    score = scored(sheet(f"b,flagged,xss,{lines}"), by="line")
    assert (score.recall.search.overall.k, score.flags.wrong_line) == (found, 1 - found)


@pytest.mark.parametrize(
    ("findings", "matching", "cause"),
    [
        (sheet("a,flagged,B608"), {}, "none of its findings maps to a class.*B608"),
        (sheet("a,flagged"), {}, 'by = "item"'),
        (log(result("elsewhere/z.py")), {}, "none of its findings is in an item.*elsewhere/z.py"),
        (sheet("a,flagged,sqli"), {"by": "line"}, "has a line"),
        (sheet("a,clean", "z,clean", "y,clean"), {}, "rows 3 and 4: the item 'z' is unknown"),
        (sheet("a,clean", "A,flagged,sqli"), {}, "rows 2 and 3: the item 'a' is both clean and flagged"),
        (sheet("a,clean"), {"classes": {"CWE-89": "sqli", "cwe-089": "xss"}}, "mapped twice"),
        (sheet("a,clean"), {"by": "line", "key": key_of("item,kind,class\na,real,x")}, "no `lines`"),
    ],
)
def test_what_cannot_be_scored(findings, matching, cause):
    with pytest.raises(BadInputError, match=cause):
        scored(findings, **matching)


def test_search_and_confirmation_stay_apart():
    key = key_of("item,kind,class,mode\na,real,x,\nb,real,x,Confirmation")
    recall = scored(sheet("B,flagged,x"), key=key).recall
    assert (pair(recall.search.classes["x"]), pair(recall.confirmation.classes["x"])) == ((0, 1), (1, 1))


def test_controls_that_the_auditor_built_are_left_out():
    key = key_of("item,kind,class,built_by\na,real,x,Probe\nb,clean,,us; probe 1.0\nc,clean,,probe-two\nd,clean,,")
    found = scored(sheet(), key=key, auditor="Probe", silence="clean")
    assert (headline(found), found.built_by_auditor, found.worst_case.clean.n) == (((0, 1), (0, 2)), 1, 2)
    assert outcomes(key, sheet(), Matching(), auditor="probe")[1]["outcome"] == "left-out"


def test_tasks_and_benchmarks_are_counted_and_never_named():
    rows = [f"item{n},real,x,{'Secret' if n % 2 else 'secret'}{n // 3},bench{n // 6}" for n in range(12)]
    key = key_of("item,kind,class,task,benchmark\n" + "\n".join(rows))
    found = scored(sheet(*(f"item{n},flagged,x" for n in range(4))), key=key)
    rate = found.recall.search.overall
    assert (rate.tasks, rate.benchmarks, rate.histogram) == (4, 2, ((0, 3, 2), (1, 3, 1), (3, 3, 1)))
    public = msgspec.json.encode([found, key.counts()]).lower()
    assert b"secret" not in public and b"item1" not in public
    assert msgspec.json.decode(msgspec.json.encode(found), type=Score) == found


def test_repeats_are_averaged_against_the_auditor():
    first = sheet("a,flagged,sqli", "b,flagged,xss", "c,flagged,xss", "d,clean")
    found = scored(first, sheet("a,flagged,sqli", "b,clean", "c,clean", "d,clean"))
    assert headline(found) == ((1, 2), (1, 2))
    assert found.recall.search.overall.repeats == Repeats(((2, 2), (1, 2)), always=1, sometimes=1, never=0)
    assert found.false_alarms.clean.repeats == Repeats(((1, 2), (0, 2)), always=0, sometimes=1, never=1)


def test_repeating_a_run_does_not_narrow_an_interval():
    key = key_of("item,kind,class,task\n" + "\n".join(f"i{n},real,x,t{n // 3}" for n in range(30)))
    run = sheet(*(f"i{n},flagged,x" for n in range(0, 20, 2)))
    once, often = (scored(*[run] * times, key=key).recall.search.overall for times in (1, 5))
    for interval in clustered, decision_interval, lambda rate: wilson(rate.k, rate.n):
        assert interval(often) == pytest.approx(interval(once))


def test_a_sample_ignores_findings_about_the_rest():
    found = scored(sheet("a,flagged,sqli", "b,flagged,xss", "c,flagged,xss"), key=key_of().only(["a", "c"]))
    assert (headline(found), found.items, found.flags.distinct) == (((1, 1), (1, 1)), 2, 2)
    assert found.flags.unmapped_rules == found.flags.unmapped_paths == 0


def test_a_blinded_key_answers_to_blind_names_alone():
    key = key_of().only("ab").blinded({"a": "item-1", "b": "item-2"}, {"a": "items/item-1", "b": "items/item-2.py"})
    findings = log(result("/items/item-1/grade.py"), result("src/b.py", "xss"))
    assert [(row["item"], row["outcome"]) for row in outcomes(key, findings, Matching())] == [
        *(("a", "found"), ("b", "unanswered"))
    ]
    assert headline(scored(sheet("item-1,flagged,sqli", "/items/item-2.py,flagged,xss"), key=key))[0] == (2, 2)
    with pytest.raises(BadInputError, match="unknown"):
        scored(sheet("a,clean"), key=key)


def test_why_names_the_flags_that_decided():
    findings = sheet("a,flagged,R1,9,11", "a,flagged,xss,10", "b,flagged,xss,5", "d,flagged,R2,1", "c,abstain")
    assert [row["why"] for row in outcomes(key_of(), findings, Matching("line", "clean", {"R1": "sqli"}))] == [
        "flagged as sqli (R1) at lines 9-11",
        "no flag of its class covers its lines closely enough: flagged as xss at line 5",
        "the auditor abstained, so it is not in n",
        "it was flagged as R2 (unmapped) at line 1, which is not its class",
        "no finding names it, and the matching takes that as clean",
    ]


def test_claims_are_distinct_and_carry_solutions():
    rows = "a,flagged,R1,w.txt", "a,flagged,R1,w.txt", "c,flagged,R2,", "d,flagged,R3,", "b,clean,,x.txt"
    findings = sheet(*rows, header="item,verdict,class,solution")
    assert claims(key_of(), findings, Matching(classes={"R1": ("xss", "sqli"), "R3": ()})) == [
        {"item": "a", "classes": ["sqli", "xss"], "solution": "w.txt", "solution_text": None},
        {"item": "c", "classes": [], "solution": "", "solution_text": None},
    ]
    assert list(findings.solutions()) == [("a", "R1", "w.txt", "")] * 2


CLASSES, LINES = st.sampled_from("xy"), st.integers(1, 4)
ROWS = st.one_of(
    st.sets(st.tuples(st.just("real"), CLASSES, LINES), min_size=1, max_size=3),
    st.sampled_from([{("clean", "", "")}, {("clean", "x", "")}, {("clean", "y", 2)}]),
)
ANSWERS = st.sampled_from(["", "clean", "abstain"]) | st.lists(st.tuples(CLASSES, LINES), min_size=1, max_size=3)


@given(
    st.lists(st.tuples(ROWS, ANSWERS, ANSWERS), min_size=1, max_size=8),
    st.sampled_from(["item", "class", "line"]),
    st.sampled_from(["unanswered", "clean"]),
)
def test_against_a_count_by_hand(items, by, silence):
    rows = [(f"i{n}", *row, answers) for n, (rows, *answers) in enumerate(items) for row in sorted(rows)]
    text = "".join(f"{item},{kind},{name},{line}\n" for item, kind, name, line, _ in rows)
    key = key_of(f"item,kind,class,lines\n{text}zx,real,x,1\nzy,real,y,1")
    runs, totals = [], Counter()
    for run in 0, 1:
        said, counts = [], Counter({("real", "n"): 2})
        for item, kind, name, line, answers in rows:
            answer = answers[run]
            flags = answer if isinstance(answer, list) else []
            said += [f"{item},flagged,{c},{at}" for c, at in flags] or [f"{item},{answer}"] * bool(answer)
            fits = [by == "item" or (name in ("", c) and (by == "class" or line in ("", at))) for c, at in flags]
            counts[kind, "k"] += any(fits)
            counts[kind, "n"] += kind == "real" or (answer != "abstain" and bool(answer or silence == "clean"))
        runs.append(sheet(*said))
        totals += counts
        expected = tuple((counts[kind, "k"], counts[kind, "n"]) for kind in ("real", "clean"))
        assert headline(scored(runs[-1], key=key, by=by, silence=silence)) == expected
        told = Counter(row["outcome"] for row in outcomes(key, runs[-1], Matching(by, silence)))
        assert (told["found"], told["false-alarm"], told["false-alarm"] + told["passed"]) == (
            expected[0][0],
            *expected[1],
        )

    (found, holes), (alarms, controls) = headline(scored(*runs, key=key, by=by, silence=silence))
    assert found * totals["real", "n"] <= totals["real", "k"] * holes
    assert alarms * totals["clean", "n"] >= totals["clean", "k"] * controls
