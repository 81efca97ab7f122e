import pytest

from ams.errors import BadInputError
from ams.registry.recording.corrections import cases, record_correction
from ams.registry.storing.batch import now

ERROR = {"subject": "A count", "reason": "It was mistyped."}
FIX = {"old": "3", "new": "4"}
THURSDAY = "2025-04-17T15:00"  # Before Good Friday and Easter Monday.


def test_a_correction_goes_from_reported_to_fixed(lab, ams):
    def correct(*words):
        return ams("-C", lab.root, "correct", *words, "--json").json

    assert correct("A count", "--reason", "Mistyped.")[0]["standing"] == "unconfirmed"
    assert correct("--update", "1", "--confirmed", "now")[0]["standing"] == "open"
    assert correct("--update", "1", "--old", "3", "--new", "4", "--cause", "A copy.")[0]["standing"] == "fixed"
    (case,) = correct()
    assert (case["entry"], case["correction"]["reason"], case["correction"]["cause"]) == (1, "Mistyped.", "A copy.")
    assert "fixed or updated already" in ams("-C", lab.root, "correct", "--update", "1", "--new", "5", code=2).stderr
    lab.verify()


@pytest.mark.parametrize(
    ("calendar", "fixed", "standing"),
    [
        ({"country": "DE"}, "2025-04-22T15:00", "fixed"),
        ({"country": "DE"}, "2025-04-22T13:00Z", "fixed"),
        ({"country": "DE"}, "2025-04-22T15:01", "fixed late"),
        ({"country": "DE"}, "2025-04-22", "fixed late"),
        ({"country": "DE"}, "2025-04-17", "fixed"),
        ({}, "2025-04-21T09:00", "fixed late"),
        ({"holidays": ["2025-04-18"]}, "2025-04-21T09:00", "fixed"),
    ],
)
def test_the_deadline_follows_the_registrys_calendar(lab, calendar, fixed, standing):
    lab.settings(calendar={"timezone": "Europe/Berlin"} | calendar)
    case = lab.do(record_correction, ERROR | FIX, reported=THURSDAY, confirmed=THURSDAY, fixed=fixed)
    assert case.standing(now()) == standing


def test_a_new_calendar_does_not_move_an_open_deadline(lab):
    due = lab.do(record_correction, ERROR, reported=THURSDAY, confirmed=THURSDAY).due
    lab.settings(calendar={"country": "DE"})
    case = lab.do(record_correction, FIX, update="1")
    assert (case.due, case.standing(now())) == (due, "fixed late")


def test_a_study_stands_for_its_score_which_stays_as_signed(lab, ams):
    lab.whole_study()
    said = ams("-C", lab.root, "correct", "A count", "--reason", "R", "--about", "s", "--old", "1", "--new", "2").stderr
    assert "The signed score stays as it is" in said and "reported just now" in said
    assert cases(lab.ledger.state)[0].body.about == lab.study().headline.id


@pytest.mark.parametrize(
    ("said", "options", "cause"),
    [
        ({"subject": "S"}, {}, "--reason"),
        (ERROR | {"subject": "S" * 301}, {}, "subject"),
        (ERROR, {"reported": "04/05/2025"}, "not a date"),
        (ERROR, {"reported": "2999-01-01"}, "future"),
        (ERROR, {"reported": "0001-01-01"}, "before 2000"),
        (ERROR, {"confirmed": THURSDAY}, "--reported"),
        (ERROR | FIX, {"reported": THURSDAY}, "--confirmed"),
        (ERROR | {"new": "4"}, {}, "old value and the new"),
        (ERROR, {"about": "7"}, "names no one entry"),
        (FIX, {"update": "0"}, "not a correction"),
    ],
)
def test_a_bad_correction_records_nothing(lab, said, options, cause):
    with pytest.raises(BadInputError, match=cause):
        lab.do(record_correction, said, **options)
    assert len(lab.ledger.entries) == 1


@pytest.mark.parametrize("calendar", [{"timezone": "Mars/Olympus"}, {"country": "XX"}])
def test_a_bad_calendar_never_enters_the_ledger(lab, calendar):
    lab.settings(calendar=calendar)
    with pytest.raises(BadInputError, match="calendar"):
        lab.do(record_correction, ERROR)
    assert len(lab.ledger.entries) == 1
