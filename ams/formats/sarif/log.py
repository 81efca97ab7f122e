"""Read SARIF 2.1.0 as tools write it. Numbers in comments are sections of the OASIS specification."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import unquote

import msgspec
import polars as pl

from ams.errors import BadInputError
from ams.formats.sarif.model import ArtifactLocation, Location, Log, Notification, Result, Run
from ams.formats.sarif.rules import Rules, at_index
from ams.formats.tabular.json_rows import rows_frame
from ams.formats.text import json_faults
from ams.scoring.findings import SCHEMA
from ams.scoring.methods import LATEST, Method

MAX_BASE_DEPTH = 32
FIELDS = ("name", "status", "rule", "aliases", "line", "end_line")
_RESULT = msgspec.json.Decoder(Result, strict=False)
_REMEDY = "Give the tool's complete SARIF 2.1.0 output."
# 3.27.9. "open" and "review" say that the tool could not decide.
_KINDS = {"fail": "flagged", "pass": "clean", "open": "abstained", "review": "abstained"}
_NO_VERDICT = ("informational", "notApplicable")
# Ruff, Flake8 and Pylint report a file that they could not read as a result. Older Ruff gives it no rule.
_UNREAD_RULES = frozenset({"invalid-syntax", "syntax-error", "io-error", "E999", "E902", "E0001"})
_UNREAD = re.compile(
    r"syntax ?error|pars(e|ing) ?(error|fail)|partial ?pars|lexical error|out of memory", re.IGNORECASE
)
_TIMEOUT = re.compile(r"\btime(d )?out\b", re.IGNORECASE)
# Semgrep names the file only in its message.
_FILE_IN_TEXT = re.compile(r"(?:\bat line |\bwhen running \S+ on )([^\n]{1,4096}?):(?:\d+:?)?(?:\s|$)")
# CodeQL only warns of a file that it could not extract, and may name it only in its message.
_UNEXTRACTED = re.compile(r"Extracti(?:on|ng) failed in ([^\n]{1,4096}?)(?: with (?:error|warning)\b|\.?$)")
_UNEXTRACTED_ID = re.compile(r"/extraction-(?:warnings|errors)$")
# Semgrep's default --max-target-bytes. It leaves no trace of a larger file in its log.
SEMGREP_SKIPS_OVER = 1_000_000
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+:(?://(?![a-z]:)[^/]*|//|(?=/))", re.IGNORECASE)


class _Outline(msgspec.Struct):
    runs: msgspec.Raw = msgspec.Raw()


@dataclass
class SarifLog:
    rows: list[tuple[Any, ...]] = field(default_factory=list)  # as FIELDS
    failed: bool = False  # a run broke off, and did not say in which files
    suppressed: int = 0
    may_have_crashed: bool = False  # Slither writes the same empty log when it crashes as when it finds nothing
    skips_over: int | None = None

    def add(self, path: str | None, status: str) -> None:
        self.rows.append((path, status, None, None, None, None))

    def frame(self) -> pl.DataFrame:
        """As scoring.findings.SCHEMA."""
        frame = rows_frame(self.rows, {name: SCHEMA[name] for name in FIELDS}).with_row_index("row", 1)
        unsaid = pl.lit(None, pl.String)
        return frame.with_columns(is_path=True, solution=unsaid, solution_text=unsaid).select(SCHEMA.names())


def is_sarif(data: bytes, name: str) -> bool:
    if name.casefold().endswith((".sarif", ".sarif.json")):
        return True
    if not re.match(rb"\s*\{", data) or b'"runs"' not in data:
        return False
    try:
        return bytes(memoryview(msgspec.json.decode(data, type=_Outline).runs)[:1]) in (b"[", b"n")
    except (msgspec.MsgspecError, RecursionError, UnicodeError):
        # Either JSON Lines, or a broken log, of which the SARIF reader gives the better account.
        return bool(re.search(rb'"runs"\s*:\s*\[\s*\{', data)) and b'"verdict"' not in data


def read_sarif(data: bytes, name: str, method: Method = LATEST) -> SarifLog:
    with json_faults(name, _REMEDY):
        log = msgspec.json.decode(data, type=Log, strict=False)  # some tools quote their numbers
    if not log.version.startswith("2.1"):
        raise BadInputError(name, f"it is SARIF {log.version[:20]}, not 2.1.0", _REMEDY)
    found = SarifLog(failed=not log.runs)
    for run in log.runs or ():
        if "results" in (run.external_property_file_references or {}):
            raise BadInputError(name, "its results are kept in other files", "Have the tool write them inline.")
        _RunReader(run, name, found, method).read()
    if method.knows_quiet_failures:
        tools = {run.tool.driver.name.casefold().partition(" ")[0] for run in log.runs or ()}
        found.may_have_crashed = tools == {"slither"} and not any(run.results for run in log.runs or ())
        found.skips_over = SEMGREP_SKIPS_OVER if tools & {"semgrep", "opengrep"} else None
    return found


class _RunReader:
    def __init__(self, run: Run, name: str, found: SarifLog, method: Method) -> None:
        self._run, self._name, self._found, self._method = run, name, found, method
        self._rules = Rules(run)
        self._path = cache(self._resolve)

    def read(self) -> None:
        number = 0
        try:
            with json_faults(self._name, _REMEDY):
                for number, raw in enumerate(self._run.results or (), 1):  # noqa: B007 (the error names it)
                    self._result(_RESULT.decode(raw))
        except BadInputError as error:
            raise BadInputError(f"{self._name}, result {number}", error.cause, error.remedy) from None
        # 3.14.23: no `results` at all means that the tool never got as far as looking.
        broken = self._run.results is None
        for invocation in self._run.invocations or ():
            notes = invocation.tool_execution_notifications, invocation.tool_configuration_notifications
            failures = [note for group in notes for note in group or () if _is_failure(note) or self._unextracted(note)]
            unplaced = [note for note in failures if not self._failure(note)]
            # 3.20.21: an error means that the run failed. One that names files is taken to spoil only those.
            broken |= any(note.level == "error" or self._unextracted(note) for note in unplaced)
            broken |= not invocation.execution_successful and (bool(unplaced) or not failures)
        self._found.failed |= broken

    def _result(self, result: Result) -> None:
        if result.baseline_state == "absent" or result.kind in _NO_VERDICT:
            return
        if (status := _KINDS.get(result.kind or "fail")) is None:
            raise BadInputError(self._name, f"a result has the unknown kind {str(result.kind)[:40]!r}", _REMEDY)
        if result.suppressions and all(each.status in (None, "accepted") for each in result.suppressions):
            self._found.suppressed += 1
            return
        rule, aliases = self._rules.names(result)
        if rule in _UNREAD_RULES or (not rule and b"SyntaxError" in bytes(result.message)):
            status = "error"
        places = self._places(result.locations) or [(self._path(result.analysis_target), None, None)]
        for path, line, end_line in places:
            self._found.rows.append((path, status, rule, aliases, line, end_line))

    def _unextracted(self, note: Notification) -> bool:
        said = _UNEXTRACTED.match(note.message.text) or _UNEXTRACTED_ID.search(note.descriptor.id or "")
        return self._method.knows_quiet_failures and bool(said)

    def _failure(self, note: Notification) -> bool:
        """Mark the files that a notification is about, and say whether there were any."""
        paths = [path for path, _, _ in self._places(note.locations)] or _FILE_IN_TEXT.findall(note.message.text)[:1]
        if not paths and self._unextracted(note):
            paths = _UNEXTRACTED.findall(note.message.text)[:1]
        for path in paths:
            self._found.add(path, "timeout" if _TIMEOUT.search(_headline(note)) else "error")
        return bool(paths)

    def _places(self, locations: tuple[Location, ...] | None) -> list[tuple[str | None, int | None, int | None]]:
        places: list[tuple[str | None, int | None, int | None]] = []
        for location in locations or ():
            physical = location.physical_location
            if physical and (path := self._path(physical.artifact_location)):
                if (region := physical.region) and (start := region.start_line) and start > 0:
                    places.append((path, start, end if (end := region.end_line) and end > start else start))
                else:
                    places.append((path, None, None))
        return places

    def _resolve(self, location: ArtifactLocation | None) -> str | None:
        if location and not location.uri and (artifact := at_index(self._run.artifacts, location.index)):
            location = artifact.location
        if not location or not location.uri:
            return None
        uri, bases = location.uri, self._run.original_uri_base_ids or {}
        for _ in range(MAX_BASE_DEPTH + 1):  # 3.4.4, 3.14.14
            location = bases.get(location.uri_base_id or "")
            if not location or _SCHEME.match(uri):
                return unquote(uri[scheme.end() :] if (scheme := _SCHEME.match(uri)) else uri)
            if location.uri:
                uri = f"{location.uri.removesuffix('/')}/{uri}"
        raise BadInputError(self._name, f"its uriBaseIds loop, or are nested over {MAX_BASE_DEPTH} deep", _REMEDY)


def _headline(note: Notification) -> str:
    return f"{note.descriptor.id or ''} {note.message.text[:40]}"


def _is_failure(note: Notification) -> bool:
    if note.level != "warning":
        return note.level == "error"
    return note.exception is not None or any(pattern.search(_headline(note)) for pattern in (_UNREAD, _TIMEOUT))
