"""Read an auditor's findings: SARIF, or rows."""

import re

import polars as pl

from ams.formats.finding_rows import FINDING_COLUMNS, convert, faults, in_schema
from ams.formats.outputs import read_outputs
from ams.formats.sarif.log import is_sarif, read_sarif
from ams.formats.tabular.tables import is_workbook, read_table, read_text_table
from ams.formats.text import as_utf8
from ams.scoring.findings import Findings, refuse_contradictions
from ams.scoring.methods import LATEST, Method

__all__ = ["read_findings", "read_outputs"]
_OPENS_OBJECT = re.compile(rb'\{\s*"')


def read_findings(data: bytes, name: str, method: Method = LATEST) -> Findings:
    if is_workbook(data):
        return _from_cells(read_table(data, name, FINDING_COLUMNS, method), name, method)
    # Finding out a large log's encoding would take four times its size in memory.
    text = (
        data
        if method.takes_sarif_as_utf8 and _OPENS_OBJECT.match(data) and is_sarif(data, name)
        else as_utf8(data, name)
    )
    if is_sarif(text, name):
        log = read_sarif(text, name, method)
        frame, others = log.frame(), "error" if log.failed or log.may_have_crashed else "silent"
        return Findings(name, frame, others, suppressed=log.suppressed, method=method, skips_over=log.skips_over)
    return _from_cells(read_text_table(text, name, FINDING_COLUMNS, method), name, method)


def _from_cells(cells: pl.DataFrame, name: str, method: Method) -> Findings:
    rows = convert(cells)
    for fault in faults(rows):
        raise fault.error(name)
    refuse_contradictions(rows, name)
    return Findings(name, in_schema(rows), strict=True, method=method)
