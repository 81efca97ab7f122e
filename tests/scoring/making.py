"""Keys, findings and logs for tests."""

import json

from ams.formats.findings import read_findings
from ams.formats.keys import read_key
from ams.records.matching import Matching
from ams.scoring.score import score

KEY = """item,kind,class,task,path,lines
a,planted,sqli,one,src/a.py,10
b,real,xss,one,src/b.py,20-22 30
c,clean,,two,src/c.py,
d,clean,sqli,three,src/d.py,
e,correct-solution,,three,src/e,
"""


def key_of(text=KEY):
    return read_key(text.encode(), "key.csv")


def sheet(*rows, header="item,verdict,class,line,end_line"):
    return read_findings("\n".join((header, *rows)).encode(), "findings.csv")


def located(uri, start=None, end=None, **artifact):
    region = {"region": {"startLine": start, "endLine": end}} if start else {}
    return {"physicalLocation": {"artifactLocation": {"uri": uri, **artifact}, **region}}


def result(uri="src/a.py", rule="sqli", start=None, end=None, **more):
    return {"ruleId": rule, "message": {"text": "m"}, "locations": [located(uri, start, end)], **more}


def log_bytes(*results, runs=None, **run):
    runs = runs or [{"tool": {"driver": {"name": "t"}}, "results": list(results), **run}]
    return json.dumps({"version": "2.1.0", "runs": runs}).encode()


def log(*results, **run):
    return read_findings(log_bytes(*results, **run), "log.json")


def scored(*repeats, key=None, auditor="", **matching):
    return score(key or key_of(), repeats, Matching(**matching), auditor=auditor)


def pair(rate):
    return rate.k, rate.n


def headline(found):
    """(k, n) of search recall, and of clean items flagged."""
    return pair(found.recall.search.overall), pair(found.false_alarms.clean)
