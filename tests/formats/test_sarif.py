import subprocess
import sys
from importlib.util import find_spec

import pytest

from ams.errors import BadInputError
from ams.formats.findings import read_findings
from ams.formats.sarif.log import MAX_BASE_DEPTH
from ams.records.matching import Matching
from ams.scoring.score import score
from tests.needs import need
from tests.scoring.making import headline, key_of, located, log, log_bytes, result, scored

CWE = {"CWE-89": "sqli", "CWE-79": "xss"}
TAGGED = {"id": "R1", "guid": "g1", "properties": {"tags": ["security", "external/cwe/cwe-089"]}}
OTHER = {"id": "R0", "properties": {"tags": ["CWE-79: Cross-site scripting"]}}
TAXONOMIES = [{"name": "OWASP", "taxa": [{"id": "89"}]}, {"name": "CWE", "guid": "t", "taxa": [{"id": "89"}]}]


def driver(*rules, extensions=()):
    return {"tool": {"driver": {"name": "t", "rules": rules}, "extensions": [{"rules": each} for each in extensions]}}


def related(*kinds, **target):
    return driver({"id": "R1", "relationships": [{"target": target, "kinds": kinds}]}) | {"taxonomies": TAXONOMIES}


def found_with(findings, classes=CWE):
    return headline(scored(findings, classes=classes))[0][0]


@pytest.mark.parametrize(
    ("fields", "run"),
    [
        ({"ruleId": "R1"}, driver(OTHER, TAGGED)),
        ({"ruleIndex": 1}, driver(OTHER, TAGGED)),
        ({"ruleId": "R1", "ruleIndex": 0}, driver(OTHER, TAGGED)),
        ({"ruleId": "R1/variant"}, driver(TAGGED)),
        ({"rule": {"guid": "g1"}}, driver(OTHER, TAGGED)),
        ({"rule": {"index": 0, "toolComponent": {"index": 1}}}, driver(OTHER, extensions=[[OTHER], [TAGGED]])),
        ({"ruleId": "R1"}, driver(extensions=[[TAGGED]])),
        ({"ruleId": "R1"}, driver({"id": "R1", "properties": {"cwe": [89]}})),
        ({"ruleId": "R1", "properties": {"tags": ["CWE-89"]}}, {}),
        ({"ruleId": "R1", "taxa": [{"id": "89", "toolComponent": {"name": "CWE"}}]}, {}),
        ({"ruleId": "R1", "taxa": [{"index": 0, "toolComponent": {"guid": "t"}}]}, {"taxonomies": TAXONOMIES}),
        ({"ruleId": "R1"}, related("relevant", id="CWE-89")),
        ({"ruleId": "R1", "taxa": [{"id": "CWE-20"}]}, related("superset", id="89", toolComponent={"index": 1})),
    ],
)
def test_a_results_cwe_is_found(fields, run):
    assert found_with(log({"locations": [located("src/a.py")], **fields}, **run)) == 1


@pytest.mark.parametrize(
    "run",
    [
        related("disjoint", id="CWE-89"),
        related("canFollow", id="CWE-89"),
        related("equal", id="89", toolComponent={"index": 0}),
    ],
)
def test_what_is_not_a_rules_cwe(run):
    assert found_with(log(result(rule="R1"), result("src/b.py", "xss"), **run)) == 1


def test_a_rules_own_entry_outranks_its_cwe():
    assert found_with(log(result(rule="R1"), **driver(TAGGED)), CWE | {"R1": ()}) == 0


def test_each_run_has_its_own_rules():
    first, second = ({"results": [result(path, None, ruleIndex=0)]} for path in ("src/a.py", "src/b.py"))
    assert found_with(log(runs=[first | driver(TAGGED), second | driver(OTHER)])) == 2


BASES = {"SRC": {"uri": "src/", "uriBaseId": "ROOT"}, "ROOT": {"uri": "file:///C:/my%20work/"}, "LIB": {"uri": "lib/"}}


@pytest.mark.parametrize(
    ("place", "path"),
    [
        (located("file:///r/src/%61.py"), "/r/src/a.py"),
        (located("file://host/r/a.py"), "/r/a.py"),
        (located("file:/r/a.py"), "/r/a.py"),
        (located("C:\\src\\a.py"), "C:\\src\\a.py"),
        (located("a.py", uriBaseId="SRC"), "/C:/my work/src/a.py"),
        (located("a.py", uriBaseId="LIB"), "lib/a.py"),
        (located("a.py", uriBaseId="%SRCROOT%"), "a.py"),
        (located(None, index=0), "lib/z.py"),
        ({"logicalLocations": [{"name": "f"}]}, None),
    ],
)
def test_paths(place, path):
    artifacts = [{"location": {"uri": "z.py", "uriBaseId": "LIB"}}]
    assert log(result(locations=[place]), originalUriBaseIds=BASES, artifacts=artifacts).frame["name"][0] == path


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"kind": "fail"}, (1, 2)),
        ({"kind": "pass"}, (0, 2)),
        ({"kind": "informational"}, (0, 2)),
        ({"kind": "notApplicable"}, (0, 2)),
        ({"kind": "open"}, (0, 1)),
        ({"kind": "review"}, (0, 1)),
        ({"baselineState": "absent"}, (0, 2)),
        ({"suppressions": []}, (1, 2)),
        ({"suppressions": [{"kind": "inSource"}]}, (0, 2)),
        ({"suppressions": [{"status": "accepted"}, {"status": "rejected"}]}, (1, 2)),
        ({"suppressions": [{"status": "underReview"}]}, (1, 2)),
        ({"ruleId": "invalid-syntax"}, (0, 1)),
        ({"ruleId": None, "message": {"text": "SyntaxError: Expected a name"}}, (0, 1)),
        ({"locations": [located("src/c.py", "12")]}, (1, 2)),
    ],
)
def test_which_results_are_flags(fields, expected):
    assert headline(scored(log(result("src/c.py", **fields)), silence="clean"))[1] == expected


def notice(level="error", text="failed", *places, **more):
    return {"level": level, "message": {"text": text}, "locations": [located(place) for place in places], **more}


@pytest.mark.parametrize(
    ("succeeded", "note", "errors", "timeouts"),
    [
        (True, notice("error", "failed", "src/c.py"), 1, 0),
        (False, notice("error", "failed", "src/c.py"), 1, 0),
        (False, notice("warning", "stack overflow", "src/c.py", exception={"kind": "E"}), 1, 0),
        (True, notice("note", "extracted", "src/c.py"), 0, 0),
        (True, notice("warning", "a rule is deprecated"), 0, 0),
        (True, notice("warning", "Syntax error at line src/c.py:2:\n `x` was unexpected"), 1, 0),
        (True, notice("warning", "Timeout when running r.1 on src/c.py:\n "), 0, 1),
        (True, notice("warning", "Timeout while fetching updates"), 0, 0),
        (True, notice(), 4, 0),
        (False, notice("note"), 4, 0),
    ],
)
def test_files_that_the_tool_failed_on(succeeded, note, errors, timeouts):
    invocations = [{"executionSuccessful": succeeded, "toolExecutionNotifications": [note]}]
    found = scored(log(result(), invocations=invocations), silence="clean")
    assert (found.statuses.error, found.statuses.timeout, headline(found)[0]) == (errors, timeouts, (1, 2))


@pytest.mark.parametrize("fields", [{}, {"results": None, "invocations": [{"executionSuccessful": True}]}])
def test_a_run_with_no_results_array_never_looked(fields):
    assert scored(log(runs=[driver() | fields]), silence="clean").statuses.error == 5


CHAIN = {f"B{n}": {"uri": "d/", "uriBaseId": f"B{n + 1}"} for n in range(MAX_BASE_DEPTH + 1)}
REFUSED = {
    "truncated": log_bytes(result())[:-9],
    "SARIF 1.0.0": log_bytes().replace(b"2.1.0", b"1.0.0"),
    "unknown kind 'bad'": log_bytes(result(kind="bad")),
    r"result 1: .*locations": log_bytes(result(start="ten")),
    "kept in other files": log_bytes(externalPropertyFileReferences={"results": [{}]}),
    "uriBaseIds": log_bytes(result(locations=[located("a.py", uriBaseId="B0")]), originalUriBaseIds=CHAIN),
    "nested too deeply": b'{"runs": [{"x": ' + b"[" * 100_000,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_refused(cause):
    with pytest.raises(BadInputError, match=cause):
        read_findings(REFUSED[cause], "log.json")


def test_ruffs_real_output(tmp_path):
    need(find_spec("ruff"), "Ruff")
    (tmp_path / "src").mkdir()
    for name, source in {
        "a": "\n" * 9 + "eval(input())",
        "b": "",
        "c": "def f(:",
        "d": "eval('1')",
        "z": "exec(x)",
    }.items():
        (tmp_path / "src" / f"{name}.py").write_text(source)
    line = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select=S", "--output-format=sarif"]
    printed = subprocess.run(line, cwd=tmp_path, capture_output=True).stdout
    found = scored(read_findings(printed, "ruff"), by="line", silence="clean", classes={"S307": "sqli"})
    assert (headline(found), found.statuses.error, found.flags.unmapped_paths) == (((1, 2), (1, 1)), 1, 1)


def test_a_line_cannot_stand_for_several_files():
    key = key_of("item,kind,class,path,lines\nf,planted,R1,src,5")
    findings = log(result("src/app.py", "R1"), result("src/README", "R1"))
    with pytest.raises(BadInputError, match="several files"):
        score(key, [findings], Matching(by="line"))
