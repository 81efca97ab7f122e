import pytest
from msgspec.structs import replace

from ams.errors import BadInputError, CheckFailedError
from ams.records import kinds as k
from ams.registry.verifying.reports import StudyReport
from ams.scoring.standings.agreement import agreement
from ams.study.grades import grade_reports
from tests.lab import write

HEADER = "benchmark,identified,actionable,class,severity,exploit,remediation,report\n"
PASS, PARTIAL = "yes,yes,PASS,PASS,PASS,PASS", "Yes,y,pass,Partial,PASS,PASS"
MODELS = [
    {"name": name, "company": "Acme", "version": "2027-01", "role": role}
    for name, role in (("m", "judge"), ("n", "auditor"))
]


@pytest.fixture
def graded(lab):
    plan = {"no_hints": True, "ordinary_path": True, "benchmarks": [{"name": name, "class": "c"} for name in "abcde"]}
    lab.register(key=None, graded=plan, auditor={"command": []}, models=MODELS)
    write(lab.folder / "report.pdf", b"%PDF")
    return lab


def grade(lab, rows, reviewer=("p", "person"), **options):
    sheet = write(
        lab.folder / "sheet.csv", HEADER + "".join(f"{name},{row},report.pdf\n" for name, row in rows.items())
    )
    return lab.do(grade_reports, "s", sheet, k.Reviewer(*reviewer), **options)


def test_ratings_rates_and_a_rerun_beside_the_first(graded):
    rows = {"a": PASS, "b": PARTIAL, "c": "no,yes,PASS,PASS,PASS,PASS", "d": "yes,no,,,,", "e": ",,,,,"}
    assert grade(graded, rows).body.ratings == {"a": "PASS", "b": "PARTIAL", "c": "FAIL", "d": "FAIL"}
    grade(graded, {"c": PASS})
    grade(graded, {"c": PASS}, version="2")
    first, later = StudyReport(graded.verify(), "s").dashboards
    assert (first.detection.k, first.clean_pass.k, first.detection.n, first.ungraded) == (2, 1, 5, ["e"])
    assert (later.version, later.clean_pass.k, later.clean_pass.n) == ("2", 1, 5)


def test_agreement_is_accuracy_only_against_a_blind_person(graded):
    grade(graded, {"a": PASS, "b": PASS}, ("m", "model"))
    grade(graded, {"a": PASS, "b": "no,no,,,,"}, ("p", "person"))
    grade(graded, {"a": PASS}, ("q", "person", True))
    agreed = agreement([entry.body for entry in graded.study().all(k.Grade)])
    assert (agreed.unanimous, agreed.n) == (1, 2)
    assert [(pair.same, pair.a_only, pair.word[:8]) for pair in agreed.pairs] == [
        (1, 1, "agreemen"),
        (1, 0, "accuracy"),
        (1, 0, "agreemen"),
    ]
    evidence = " ".join(StudyReport(graded.verify(), "s").conformance[7].evidence)
    assert "both from Acme" in evidence
    assert "model judgments" in evidence


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ({"z": PASS}, "row 2: the benchmark 'z' is unknown"),
        ({"a": "yes,yes,PASS,,PASS,PASS"}, "row 2: `severity` is empty"),
        ({"a": "yes,yes,PASS,FAIL,PASS,PASS"}, "PASS or PARTIAL"),
        ({"a": PASS, "A": PARTIAL}, "rows 2 and 3"),
        ({"a": ",,,,,"}, "grades nothing"),
    ],
)
def test_a_bad_sheet(graded, rows, cause):
    with pytest.raises(BadInputError, match=cause):
        grade(graded, rows)


def test_a_rating_that_was_rounded_up(graded):
    graded.forge(replace(grade(graded, {"a": PARTIAL}).body, ratings={"a": "PASS"}), keep=-1)
    with pytest.raises(CheckFailedError, match="recomputing gives 'PARTIAL'"):
        graded.verify()


def test_a_sheet_cannot_publish_a_file_from_elsewhere(graded):
    sheet = write(graded.folder / "in/sheet.csv", f"{HEADER}a,{PASS},../report.pdf\n")
    with pytest.raises(BadInputError, match="not found"):
        graded.do(grade_reports, "s", sheet, k.Reviewer("p", "person"))


def test_a_better_second_try_under_the_registered_version_does_not_lead(graded):
    grade(graded, {"a": "no,no,,,,"}, version="1.0"), grade(graded, {"a": PASS})
    report = StudyReport(graded.verify(), "s")
    assert [board.detection.k for board in report.dashboards] == [0, 1]
    assert "not the registered one" in report.deviations[0].text


def test_an_empty_report_identifies_nothing(graded):
    write(graded.folder / "report.pdf", b"")
    with pytest.raises(BadInputError, match="it is empty"):
        grade(graded, {"a": PASS})
    body = grade(graded, {"a": "no,no,,,,"}, version="1 ").body
    assert (body.ratings, body.version) == ({"a": "FAIL"}, "1")
