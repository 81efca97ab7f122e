"""What ams-1/2 counts differently from ams-1/1, which must go on giving the numbers that it gave."""

import io
import json

import pytest
import xlsxwriter

from ams.errors import BadInputError
from ams.formats.findings import read_findings
from ams.formats.keys import read_frozen_labels, read_key, read_key_file
from ams.formats.observations import read_observations
from ams.records.predictions import Number, Prediction, Predictions
from ams.scoring.measures import measures
from ams.scoring.methods import FIRST, LATEST
from ams.scoring.predictions import judge
from tests.lab import write
from tests.scoring.making import KEY, headline, key_of, located, log_bytes, pair, result, scored


def under_each(data, key=None, **matching):
    data = data if isinstance(data, bytes) else f"item,verdict,class,line,end_line\n{data}".encode()
    return [scored(read_findings(data, "findings", method), key=key, **matching) for method in (FIRST, LATEST)]


def workbook(rows, *merges):
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for merge in merges:
            sheet.merge_range(merge, "")
        for at, row in enumerate(rows):
            sheet.write_row(at + 1, 1, row)
    return out.getvalue()


def test_controls_flagged_for_anything_are_counted_apart():
    old, new = under_each("c,flagged,noise\nd,flagged,xss", classes={"noise": ()})
    assert pair(old.false_alarms.clean) == pair(new.false_alarms.clean) == (0, 2)
    assert old.flagged_for_anything is None and pair(new.flagged_for_anything.clean) == (2, 2)
    assert [each.label for each in measures(new)][2:4] == [
        "Clean items flagged for their own class",
        "Clean items flagged for anything",
    ]


def test_a_flag_for_an_items_own_hole_says_nothing_of_noise():
    key = key_of("item,kind,class\na,real,sqli\na,clean,xss\nb,real,xss")
    assert pair(under_each("a,flagged,sqli", key)[1].flagged_for_anything.clean) == (0, 0)


@pytest.mark.parametrize("nothing", ["NA", "N/A", "n/a", "None", "-", "null", "#N/A", "NaN", "\u2014"])
def test_a_placeholder_is_an_empty_cell(nothing):
    text = f"item,kind,class,task,source\na,real,x,{nothing},{nothing}\nc,clean,{nothing},{nothing},{nothing}"
    assert key_of(text).rows() == key_of("item,kind,class\na,real,x\nc,clean,").rows()
    flags = read_findings(f"item,verdict,class,line\na,flagged,x,{nothing}\nc,flagged,x,{nothing}".encode(), "f")
    assert headline(scored(flags, key=key_of(text))) == ((1, 1), (1, 1))


def test_a_placeholder_that_was_frozen_as_a_class_no_longer_hides_a_false_alarm():
    frozen = read_frozen_labels(b"item,kind,class\na,real,x\nc,clean,NA", "k")
    assert [pair(each.false_alarms.clean) for each in under_each("c,flagged,x", frozen)] == [(0, 1), (1, 1)]


def test_a_controls_class_that_no_hole_has_is_refused_by_name():
    with pytest.raises(BadInputError, match=r"row 3.*'safe', which no hole has"):
        key_of("item,kind,class\na,real,x\nc,clean,safe")


@pytest.mark.parametrize(
    ("end", "settings", "hits"), [(100, {}, 1), (101, {}, 0), (99999, {}, 0), (101, {"max_lines": 101}, 1)]
)
def test_a_wide_range_locates_nothing(end, settings, hits):
    old, new = under_each(f"a,flagged,sqli,1,{end}", by="line", **settings)
    assert (old.recall.search.overall.k, new.recall.search.overall.k, new.flags.wrong_line) == (1, hits, 1 - hits)


def test_a_wide_range_still_flags_the_controls_in_it():
    key = key_of("item,kind,class,lines\na,real,x,5\na,clean,x,900")
    assert headline(under_each("a,flagged,x,1,99999", key, by="line")[1]) == ((0, 1), (1, 1))


@pytest.mark.parametrize(
    "note",
    [
        {"message": {"text": "Extraction failed in src/c.py with error invalid syntax"}},
        {
            "message": {"text": "No."},
            "descriptor": {"id": "py/diagnostics/extraction-warnings"},
            "locations": [located("src/c.py")],
        },
    ],
)
def test_a_file_that_codeql_could_not_extract_is_not_clean(note):
    log = log_bytes(result(), invocations=[{"toolExecutionNotifications": [note]}])
    assert [each.unanswered.clean for each in under_each(log, silence="clean")] == [0, 1]


def test_slithers_empty_log_is_not_clean():
    log = log_bytes(runs=[{"tool": {"driver": {"name": "Slither"}}, "results": []}])
    assert [each.unanswered.clean for each in under_each(log, silence="clean")] == [0, 3]


@pytest.mark.parametrize(("code", "status"), [(0, "clean"), (255, "error")])
def test_slithers_exit_code_tells_a_crash_from_a_clean_file(lab, code, status):
    log = json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "Slither"}}, "results": []}]})
    lab.freeze({"c": ("clean", log)})
    command = ["sh", "-c", f"cat $0/said; exit {code}", "{item}"]
    lab.register(auditor={"command": command, "exit_codes": [0, 255]}, matching={"silence": "clean"})
    lab.run(keep_failures=True)
    assert getattr(lab.score().statuses, status) == 1


def test_a_file_too_large_for_semgrep_is_not_clean(tmp_path):
    write(tmp_path / "key.csv", KEY), write(tmp_path / "src/c.py", "#" * 1_000_001), write(tmp_path / "src/d.py", "#")
    log = log_bytes(runs=[{"tool": {"driver": {"name": "Semgrep OSS"}}, "results": [result()]}])
    old, new = under_each(log, read_key_file(tmp_path), silence="clean")
    assert (pair(old.false_alarms.clean), pair(new.false_alarms.clean)) == ((0, 2), (0, 1))


def test_a_small_number_in_a_workbook_is_not_rounded_to_nothing(tmp_path):
    plan = Predictions(
        "p",
        "P",
        tuple(Prediction(name, "s", "f", at_most=Number(most)) for name, most in (("a", "1e-12"), ("b", "0.3"))),
    )
    sheet = write(tmp_path / "seen.xlsx", workbook([["id", "value"], ["a", 4e-10], ["b", 0.1 + 0.2]]))
    verdicts = judge(plan, read_observations(sheet, plan))
    assert [(each.observed, each.outcome) for each in verdicts] == [("0.0000000004", "falsified"), ("0.3", "confirmed")]


def test_a_merged_cell_holds_for_every_row_that_it_spans():
    rows = [["item", "kind", "class", "task"], ["a", "real", "x", "one"], ["b", None, None, None], ["007", "clean"]]
    merged = read_key(workbook(rows, "C3:C4", "D3:D4", "E3:E5", "B1:E1"), "key.xlsx")
    assert merged.rows() == key_of("item,kind,class,task\na,real,x,one\nb,real,x,one\n007,clean,,one").rows()
    with pytest.raises(BadInputError, match=r"row 3.*merged with another column"):
        read_key(workbook(rows[:2], "D3:E3"), "key.xlsx")
