import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ams.errors import BadInputError
from ams.formats.findings import read_findings, read_outputs
from ams.formats.keys import read_key
from ams.formats.tabular.tables import write_sheet
from tests.scoring.making import KEY, headline, log, log_bytes, result, scored, sheet


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["a,clean", "b,maybe", "c,error"], "rows 3 and 4: the verdict 'maybe' is unknown"),
        (["a,missing"], "verdict 'missing' is unknown"),
        (["a,"], "row 2: it has no verdict"),
        ([",clean"], "row 2: it has no item"),
        (["a,flagged,x,1.000"], "not a line number"),
        (["a,flagged,x,5,4"], "end_line"),
        (["a,flagged,x,,4"], "end_line"),
        (["a,flagged,x", "b,clean", "a,clean"], "rows 2 and 4: the item 'a' is both flagged and clean"),
        (["a,flagged,x", "a,abstain,X"], "both flagged and abstained"),
    ],
)
def test_what_a_sheet_may_not_say(rows, cause):
    with pytest.raises(BadInputError, match=cause):
        sheet(*rows)


def test_verdicts_may_differ_by_class():
    assert headline(scored(sheet("a, FLAGGED ,sqli,10.0", "a,Clean,xss"), by="line"))[0] == (1, 2)


def test_a_workbook_of_findings():
    book = write_sheet(["item", "verdict", "class"], [["a", "flagged", "sqli"]], ".xlsx")
    assert headline(scored(read_findings(book, "any name")))[0] == (1, 2)


def test_items_are_checked_with_no_key():
    sheet("ID-1,clean", "/items/id-2/grade.py,clean").check_items(["id-1", "id-2"])
    log(result("anywhere.py")).check_items(["id-1"])
    with pytest.raises(BadInputError, match="row 3: the item 'id-3' is unknown"):
        sheet("id-1,clean", "id-3,clean").check_items(["id-1"])


FLAG = b'{"verdict": "flagged", "class": "sqli"}'


@pytest.mark.parametrize(
    "stdout",
    [
        FLAG,
        b'{\n  "item": "/items/a",\n  "verdict": "flagged",\n  "class": ["sqli", "xss"],\n  "runs": 3\n}\n',
        FLAG + b"\n" + FLAG,
        b"\xef\xbb\xbfverdict,class\r\nflagged,sqli\r\n",
        log_bytes(result("grade.py")),
    ],
)
def test_what_an_auditor_may_print(stdout):
    assert headline(scored(read_outputs([("a", "ok", stdout)])))[0] == (1, 2)


@pytest.mark.parametrize(
    "stdout",
    [
        b"Loading...",
        b"\xff\xfe",
        b"{}",
        b'{"verdict": null}',
        b'{"verdict": "fine"}',
        b'{"verdict": "clean", "note": "\xff"}',
        b'{"verdict": "clean"}\n{"verd',
        b'{"verdict": "clean"}\n' + FLAG,
        b'{"verdict": "clean", "item": "d"}',
        b'{"verdict": "flagged", "line": "x"}',
        b'{"verdict": ' + b"[" * 5000,
        b"verdict,class\n,sqli",
        b"verdict\nclean,extra",
        log_bytes(result("/items/d/grade.py")),
        log_bytes(invocations=[{"executionSuccessful": False}]),
    ],
    ids=lambda stdout: ascii(stdout[-30:]),
)
def test_unreadable_output_is_that_items_error(stdout):
    found = scored(read_outputs([("c", "ok", stdout), ("d", "ok", b"")]), silence="clean")
    assert (found.statuses.error, found.statuses.clean, headline(found)[1]) == (1, 1, (0, 1))


def test_failed_and_unrun_items_are_never_clean():
    pieces = [("a", "error", FLAG), ("c", "timeout", b'{"verdict": "clean"}')]
    found = scored(read_outputs(pieces), silence="clean")
    assert headline(found) == ((0, 2), (0, 0))
    assert (found.statuses.error, found.statuses.timeout, found.statuses.missing) == (1, 1, 3)


@pytest.mark.parametrize(
    ("status", "stdout", "clean"),
    [
        ("ok", b"", 5),
        ("ok", b"item,verdict,class\na,flagged,sqli", 4),
        ("ok", log_bytes(result()), 4),
        ("timeout", b"", 0),
        ("ok", b"oops", 0),
        ("ok", FLAG, 0),
        ("ok", b"item,verdict,class\nc,clean\nd,perhaps", 0),
        ("ok", b"item,verdict,class\nstranger,flagged,sqli", 0),
    ],
)
def test_a_whole_packet(status, stdout, clean):
    assert scored(read_outputs([(None, status, stdout)]), silence="clean").statuses.clean == clean


def test_a_program_that_names_a_class_outside_the_key_is_scored():
    findings = read_outputs([(item, "ok", FLAG.replace(b"sqli", b"other")) for item in "ac"])
    assert headline(scored(findings)) == ((0, 2), (1, 1))
    with pytest.raises(BadInputError, match="none of its findings maps"):
        scored(findings, classes={"othre": "sqli"})


def test_an_inline_solution_keeps_its_spaces():
    findings = read_outputs([("a", "ok", b'{"verdict": "flagged", "class": "x", "solution_text": " 9\\n"}')])
    assert list(findings.solutions()) == [("a", "x", "", " 9\n")]


SAMPLES = [KEY.encode(), b'item,verdict,class,line\n"a",flagged,sqli,10\nc,clean,,\n', log_bytes(result(start=3)), FLAG]


@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 250), st.binary(max_size=2)), max_size=3))
def test_a_damaged_file_is_read_or_refused(data, damage):
    for at, patch in damage:
        data = data[:at] + patch + data[at + 1 :]
    with contextlib.suppress(BadInputError):
        assert scored(read_findings(data, "file")).items == 5
    with contextlib.suppress(BadInputError):
        assert read_key(data, "file").counts().items <= 8
    assert read_outputs([("a", "ok", data)]).others == "missing"
