"""Everything that shows a study's numbers, as text: the generated files, the terminal and the API."""

import contextlib
import csv
import io
import json
from xml.etree import ElementTree

from ams import api
from ams.registry.storing.batch import now
from ams.registry.storing.settings import Settings
from ams.site.page_source import html_in
from ams.site.pages import site_files
from ams.site.view import SiteView
from tests.site.publishing import command
from tests.site.reading import Page


def printed(*words):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()):
        command(*words)
    return out.getvalue()


def generated(lab):
    """Address under generated/ -> text. MkDocs passes pages through as they are, so it is left out."""
    files = site_files(SiteView(lab.verify(), Settings(), now()))
    texts = {path.removeprefix("generated/"): data.decode("utf-8-sig", "replace") for path, data in files}
    return {path: html_in(text) if path.endswith("/index.md") else text for path, text in texts.items()}


def drawn(badge):
    """What a badge shows, without its tooltip."""
    return " | ".join(text.text for text in ElementTree.fromstring(badge).iter("{http://www.w3.org/2000/svg}text"))


def views(lab, study="s", auditor="cat", *, latest=True):
    """View -> its text, in which every count reads "k of n". `latest` is whether it is the auditor's newest result."""
    files, key = generated(lab), lab.study(study).keys[0].body.name
    rows = csv.DictReader(io.StringIO(files[f"studies/{study}/results.csv"]))
    standing = api.verify(lab.root, remember=False).standings[study]

    def summary(text):
        found = json.loads(text)
        return " ".join([*found["summary"], *(mark["words"] for mark in found["marks"])])

    found = {
        "badge": drawn(files[f"studies/{study}/badge.svg"]),
        "page": Page(files[f"studies/{study}/error-rates/index.md"]).text.partition("What it missed")[0],
        "front page": Page(files[".theme/home.html"]).text,
        "list": Page(files["auditors/index.md"]).text,
        "key's page": Page(files[f"keys/{key}/index.md"]).text,
        "auditor's page": Page(files[f"history/{auditor}/index.md"]).text,
        "csv": " ".join(f"{row['of']} {row['k']} of {row['n']} {row['marks']}" for row in rows),
        "json": summary(files[f"studies/{study}/results.json"]),
        "terminal": printed("-C", lab.root, "score", study, "--no-record").partition("\n==")[0],
        "terminal json": summary(printed("-C", lab.root, "score", study, "--no-record", "--json")),
        "api": " ".join([*(figure.text for figure in standing.figures), *(mark.words for mark in standing.marks)]),
    }
    if latest:
        found["auditor's badge"] = drawn(files[f"history/{auditor}/badge.svg"])
    return {name: text.replace(",", "") for name, text in found.items()}


def assert_everywhere(shown, *pieces):
    missing = [(view, piece) for view, text in shown.items() for piece in pieces if piece not in text]
    assert not missing, missing
