"""Compare an audit with an earlier report: what a fix closed, and what it broke."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from ams.audit.findings import Audit
from ams.errors import BadInputError
from ams.formats.text import as_utf8, json_faults


class Change(msgspec.Struct):
    """A finding by its task and id. In `still_open` the counts are today's, and `before` is the earlier count."""

    task: str
    note: str
    proved: bool
    id: str
    rows: int = 1
    rows_tried: int = 1
    before: int | None = None


class _Task(msgspec.Struct):
    task: str


class Earlier(msgspec.Struct):
    findings: list[Change]
    leads: list[Change]
    tasks: list[_Task]
    accepted: list[Change] = []


class Changes(msgspec.Struct):
    """`not_retried` were found before, and today had no conclusion or lie behind a wider finding. They are not
    closed.
    """

    closed: list[Change] = []
    new: list[Change] = []
    still_open: list[Change] = []
    not_retried: list[Change] = []


def read_earlier(path: Path) -> Earlier:
    remedy = "Name what `ams audit --json` printed, in this release or a later one."
    if not path.is_file():
        raise BadInputError(path, "it is not a file", remedy)
    with json_faults(str(path), remedy):
        return msgspec.json.decode(as_utf8(path.read_bytes(), str(path)), type=Earlier)


def compare(earlier: Earlier, audit: Audit, *, every_probe: bool = True) -> Changes:
    """Two audits of one task each are compared whatever their names, since a mended copy has another."""
    alone = audit.reports[0].name if len(audit.reports) == 1 == len(earlier.tasks) else None
    before = {(alone or each.task, each.id): each for each in (*earlier.findings, *earlier.leads, *earlier.accepted)}
    changes = Changes()
    for report in audit.reports:
        for found in report.found:
            old = before.pop((report.name, found.id), None)
            change = Change(
                report.name, found.note, found.proved, found.id, found.rows, found.rows_tried, old.rows if old else None
            )
            (changes.still_open if old else changes.new).append(change)
    searched = {
        report.name: report.passed_over
        for report in audit.reports
        if report.spec and report.complete and not report.confirming
    }
    for (task, _), old in before.items():
        (changes.closed if every_probe and old.id not in searched.get(task, [old.id]) else changes.not_retried).append(
            old
        )
    return changes


def in_words(changes: Changes) -> Iterator[str]:
    groups = {
        "Closed": changes.closed,
        "New": changes.new,
        "Still open": changes.still_open,
        "Not tried again": changes.not_retried,
    }
    yield (
        "Since the earlier report: " + ", ".join(f"{len(group)} {name.lower()}" for name, group in groups.items()) + "."
    )
    for name, each in ((name, each) for name, group in groups.items() for each in group):
        rows = f" ({each.rows} of {each.rows_tried} rows{f', before {each.before}' * (each.before is not None)})" * (
            each.rows_tried > 1
        )
        yield f"  {name}: {each.task}, {each.id} ({'proved' if each.proved else 'likely'}): {each.note}{rows}"
