"""Print what is known of a key, and what a reveal makes public."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ams.cli.output import one_line, say, say_json, say_table, warn
from ams.records.scores import SMALL_CLASS
from ams.registry.recording.registry import Registry
from ams.scoring.display import counted, interval_text, percent
from ams.scoring.statistics.intervals import wilson
from ams.study.reveal import Disclosure, check_disclosures, reveal

if TYPE_CHECKING:
    from ams.study.freezing.key_check import KeyReport

FAULTS_SHOWN = 20


def _widths(report: "KeyReport") -> list[tuple[str, int]]:
    counts = report.counts
    rows = []
    for mode, classes in counts.classes.items():
        rows += [(f"{mode} recall", sum(classes.values())), *((f"  {name}", n) for name, n in classes.items())]
    rows += [("clean items", counts.kinds["clean"]), ("correct solutions", counts.kinds["correct-solution"])]
    return [(name, n) for name, n in rows if n]


def show_key(report: "KeyReport") -> None:
    counts, checks = report.counts, report.checks
    say(f"{counted(counts.items, 'item')} in {counted(counts.tasks, 'task')}.\n")
    rows = []
    for kind, count in counts.kinds.items():
        sources = counts.sources[kind] | {"not given": count - sum(counts.sources[kind].values())}
        rows.append([kind, f"{count:,}", ", ".join(f"{source} ({n:,})" for source, n in sources.items() if n)])
    say_table(["Kind", "rows", "source"], rows, right=[1])
    say()
    rows = [
        [
            name,
            f"{n:,}",
            interval_text(wilson(n / 2, n)),
            percent((wilson(0, n) or (0, 1))[1]),
            "small class" * (n < SMALL_CLASS),
        ]
        for name, n in _widths(report)
    ]
    say_table(["Intervals to expect", "n", "at 50%", "error bound at no error", ""], rows, right=[1, 3])
    say(f"\nReal holes that credit a finder: {counts.found_by:,}.")
    executed = {
        "planted holes": checks.planted_proved,
        "real holes": checks.real_proved,
        "controls": checks.controls_confirmed,
    }
    say("Confirmed by execution: " + ", ".join(f"{k:,} of {n:,} {what}" for what, (k, n) in executed.items()) + ".")
    if checks.leaks == 0:
        say("Leak check: nothing in names, sizes or words tells the labels apart in a blind packet.")
    elif checks.leaks is None and checks.has_items:
        say("Leak check: the key is too small, or too large, for it to say anything.")
    for leak in report.unblinded_leaks:
        say(one_line(f"Leak in the key's own names or order, which blind runs remove: {leak}."))
    for line in (*shortfalls(report), *_gaps(report)):
        say(line)


def shortfalls(report: "KeyReport") -> Iterator[str]:
    if not report.checks.has_items:
        yield "No item's path exists, so this is a key of labels alone: findings on it cannot be blind."
    for item, fault in list(report.faults.items())[:FAULTS_SHOWN]:
        yield one_line(f"Fault in {item}: {fault}.")
    if len(report.faults) > FAULTS_SHOWN:
        yield f"and {len(report.faults) - FAULTS_SHOWN:,} more faults; `ams key check --json` lists them."
    yield from (one_line(f"Leak that a blind auditor can use: {leak}.") for leak in report.leaks)


def _gaps(report: "KeyReport") -> Iterator[str]:
    from ams.scoring.standings.conformance import NOT_MET, key_parts

    return (
        f"For requirement 1: {text}" for status, text in key_parts(report.counts, report.checks) if status == NOT_MET
    )


def key_json(report: "KeyReport") -> dict[str, Any]:
    widths = [
        {"of": name.strip(), "n": n, "at_half": wilson(n / 2, n), "at_zero": wilson(0, n)}
        for name, n in _widths(report)
    ]
    return asdict(report) | {"intervals_to_expect": widths, "gaps": list(_gaps(report))}


def disclose(registry: Registry, disclosures: list[Disclosure], *, dry_run: bool, as_json: bool) -> None:
    import typer

    tell = warn if as_json else say
    tell("This makes public, for good:")
    for each in disclosures:
        tell(f"  {each.what}: {counted(each.files, 'file')}, {each.size:,} bytes")
        for name, size in each.names.items() if dry_run and not as_json else ():
            say(one_line(f"    {name} ({size:,} bytes)"))
    if dry_run:
        check_disclosures(registry, disclosures)
    else:
        if sys.stdin.isatty() and sys.stdout.isatty():
            typer.confirm("Reveal?", default=True, abort=True, err=True)
        reveal(registry, disclosures)
    if as_json:
        say_json({"dry_run": dry_run, "archives": list(map(asdict, disclosures))})
