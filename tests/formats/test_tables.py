import csv
import io
import zipfile

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from ams.errors import BadInputError
from ams.formats.disk import MAX_FILE_BYTES
from ams.formats.tabular.columns import MAX_COLUMNS, MAX_TITLE_ROWS, Columns
from ams.formats.tabular.tables import MAX_ROWS, read_table, write_sheet
from ams.formats.tabular.workbook import EXCEL_CELL_CHARACTERS, MAX_SHEET_CELLS

CLEAN = "item,verdict,end_line\ncafé,flagged,12\nb,clean,\n"
ROWS = [("café", "flagged", "12"), ("b", "clean", None)]


def read(data):
    columns = Columns(["item", "verdict"], ["end_line"], ["flagged", "clean"])
    return read_table(data.encode() if isinstance(data, str) else data, "sheet", columns)


def cells(data):
    return read(data).select("item", "verdict", "end_line").rows()


def workbook(*sheets, corner=(0, 0), hide=None):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        for number, rows in enumerate(sheets):
            sheet = book.add_worksheet()
            for at, row in enumerate(rows):
                sheet.write_row(corner[0] + at, corner[1], row)
            if number == hide:
                sheet.hide()
    return out.getvalue()


TYPED = [["Item", "Verdict", "End line"], ["café", "flagged", 12], ["b", "clean"]]
SAVED = {
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")},
    **{f"separator {mark!r}": CLEAN.replace(",", mark) for mark in (";", "\t", "|", " , ")},
    **{f"line end {end!r}": CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", ",,\n", "\xa0\n")},
    "titles": 'A "title, with marks; and more\nsep=,\n\n' + CLEAN + ",,\n  \n",
    "titles in two cells": "Auditor,Bandit\nYear,2027\n" + CLEAN,
    "most titles": "title\n" * MAX_TITLE_ROWS + CLEAN,
    "headings": CLEAN.replace("item,verdict,end_line", " ITEMS ,Verdict,endLine"),
    "two files joined": CLEAN.replace("b,", "item,verdict,end_line\nb,"),
    "quoted": '"note","item","verdict","end_line"\n"a\n""b"", c","café","flagged",12\n"","b","clean",""',
    "loose quotes": 'note, item, verdict, end_line\n5" disk, "café", flagged, 12\n3" disk, b, clean',
    "like zlib": "note,item,verdict,end_line\nx^,café,flagged,12\n,b,clean",
    "json lines": '{"item": "café", "verdict": "flagged", "end_line": 12}\n\n{"Verdict": "clean", "item": "b", "":{}}',
    "json array": '[\n{"item": "café", "verdict": "flagged", "end_line": 12},\n{"item": "b", "verdict": "clean"}]',
    "xlsx": workbook([["Notes"]], [["Title"], [], *TYPED], TYPED, corner=(2, 1), hide=2),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it(form):
    assert cells(SAVED[form]) == ROWS


@pytest.mark.parametrize(
    ("form", "numbers"), [("utf-8", [2, 3]), ("titles", [5, 6]), ("json lines", [1, 3]), ("xlsx", [6, 7])]
)
def test_rows_have_the_numbers_that_people_see(form, numbers):
    assert read(SAVED[form])["row"].to_list() == numbers


def unnumbered(row, width):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.writestr("xl/worksheets/sheet1.xml", f'<row r="{row}">' + "<c><v>1</v></c>" * width + "</row>")
    return out.getvalue()


REFUSED = {
    "it is empty": "",
    "no `verdict` column; the nearest row is 'item, result'": "Title\nitem,result\na,b",
    "at most 100 title rows": "title\n" * (MAX_TITLE_ROWS + 1) + CLEAN,
    "two `item` columns": "item,verdict,Item\n",
    "row 4: it has more cells": CLEAN + "c,flagged,1,200\n",
    "row 4: a quote is never closed": CLEAN + 'c,"flagged\nd,clean\n',
    "row 2: Input data was truncated": '{"item": "a", "verdict": "clean"}\n{"item": ',
    "row 1: `item` is nested": '{"item": {"id": 1}, "verdict": "clean"}',
    "no row has a `verdict`": '{"item": "a"}',
    "nested too deeply": '{"item": ' + "[" * 100_000,
    "not text": b"\x81\x8d\x00\xff",
    "not a readable workbook": workbook(TYPED)[:-50],
    "all fit": workbook(TYPED, TYPED),
    "columns, the limit": "item,verdict" + "," * (MAX_COLUMNS - 1),
    "lines, the limit": "\n" * (MAX_ROWS + 1),
    "a sheet spans": unnumbered(MAX_SHEET_CELLS // 1000 + 1, 1000),
    "cells, the limit": workbook(TYPED, corner=(MAX_SHEET_CELLS // 1000 - 1, 997)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_refused(cause):
    with pytest.raises(BadInputError, match=cause):
        read(REFUSED[cause])


def test_the_size_limit():
    with pytest.raises(BadInputError, match="512 MiB"):
        read(bytes(MAX_FILE_BYTES + 1))
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("xl/workbook.xml", b"")
        archive.filelist[0].file_size = MAX_FILE_BYTES + 1
    with pytest.raises(BadInputError, match="512 MiB"):
        read(out.getvalue())


RISKY = ["=1+1", "+1", "-x", "@SUM(A1)", "007", "1e5", "3-4", "2027-01-02", "SEPT2", "1-Mar", "12:30", "5%", "TRUE"]


def test_written_sheets_hold_only_text():
    rows = [[text] for text in (*RISKY, "item-1e5", "market1")]
    written = list(csv.reader(write_sheet(["item"], rows, ".csv").decode("utf-8-sig").splitlines()))
    assert written[1:] == [*([f"'{text}"] for text in RISKY), ["item-1e5"], ["market1"]]
    book = write_sheet(["item"], rows, ".xlsx")
    sheet = zipfile.ZipFile(io.BytesIO(book)).read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet and sheet.count(b't="s"') == len(rows) + 1
    assert book == write_sheet(["item"], rows, ".xlsx")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@given(
    st.lists(
        st.sampled_from([*RISKY, "<r>&</r>"]) | st.text("'=\",;\n\t 1é中\x1ba").map(str.strip).filter(bool), max_size=5
    )
)
def test_written_sheets_read_back(suffix, texts):
    written = write_sheet(["item", "verdict"], [[text, None] for text in texts], suffix)
    assert read(written)["item"].to_list() == texts


@pytest.mark.parametrize(("text", "suffix"), [("a", ".ods"), ("a" * (EXCEL_CELL_CHARACTERS + 1), ".xlsx")], ids="ab")
def test_what_cannot_be_written(text, suffix):
    with pytest.raises(BadInputError, match=r"\.csv"):
        write_sheet(["item"], [[text]], suffix)


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters='\r\n",')))
def test_utf8_is_never_taken_for_another_encoding(text):
    assert cells(f"item,verdict\na{text}z,clean") == [(f"a{text}z", "clean", None)]


@pytest.mark.parametrize(
    "data", ["title\nb; Clean\nitem;verdict\nz;flagged", workbook([["t"], *TYPED[2:], *TYPED[:2]])]
)
def test_data_above_the_header_is_no_title(data):
    with pytest.raises(BadInputError, match=r"row 2.*above the header"):
        read(data)
