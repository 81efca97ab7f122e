"""A score, row by row: how each row of the key counted, and which flags there were."""

from collections import defaultdict
from typing import Literal, TypedDict

import polars as pl

from ams.records.matching import Matching
from ams.records.scores import HOLE_KINDS
from ams.scoring.findings import STATUSES, Findings
from ams.scoring.key import Key
from ams.scoring.match import HIT, WRONG_CLASS, WRONG_LINE, built_by, judge, pairs
from ams.scoring.resolve import resolve

Verdict = Literal["found", "missed", "false-alarm", "passed", "unanswered", "left-out"]
Outcome = TypedDict(
    "Outcome",
    {
        "item": str,
        "kind": str,
        "class": str,
        "mode": str,
        "task": str,
        "lines": str,
        "status": str,
        "outcome": Verdict,
        "why": str,
    },
)


class Claim(TypedDict):
    item: str
    classes: list[str]
    solution: str
    solution_text: str | None


_SILENCES = {
    "missing": "the findings say nothing of it",
    "abstained": "the auditor abstained",
    "timeout": "the auditor ran out of time",
    "error": "the auditor failed on it",
}


def outcomes(key: Key, findings: Findings, matching: Matching, *, auditor: str = "", item: str = "") -> list[Outcome]:
    """One for each row of the key, or of `item`. An unanswered hole is a miss; an unanswered control is not in n."""
    run = judge(key, findings, matching)
    rows = key.frame.with_columns(status=run.status, nearness=run.nearness, own=built_by(key, auditor))
    rows = (rows.filter(pl.col("item") == item) if item else rows).with_row_index("at")
    nearest = pairs(key, rows, run.resolved.flags, matching, run.method)
    nearest = nearest.filter(pl.col("nearness") == pl.max("nearness").over("at"))
    said: dict[int, dict[str, None]] = defaultdict(dict)
    ordered = nearest.sort("row", "class").select("at", "rule", "class", "mapped", "line", "end_line").collect()
    for at, *flag in ordered.iter_rows():
        said[at][_flag_text(*flag)] = None
    spoken = set(run.resolved.said.filter(pl.col("status") != "silent")["item_no"])
    results: list[Outcome] = []
    for row in rows.iter_rows(named=True):
        status, flags = STATUSES[row["status"]], [*said.get(row["at"], ())]
        outcome, why = _verdict(row["kind"] in HOLE_KINDS, status, row["nearness"], flags, row["item_no"] in spoken)
        if row["own"]:
            outcome, why = "left-out", "the auditor helped to build it, so it is in no false-alarm rate"
        results.append(
            {
                "item": row["item"],
                "kind": row["kind"],
                "class": row["class"] or "",
                "mode": row["mode"],
                "task": row["task"],
                "lines": row["lines"] or "",
                "status": status,
                "outcome": outcome,
                "why": why,
            }
        )
    return results


def _verdict(hole: bool, status: str, nearness: int, flags: list[str], spoken: bool) -> tuple[Verdict, str]:
    flagged = "flagged as " + "; ".join(flags[:8]) + (f"; and {len(flags) - 8:,} more" if len(flags) > 8 else "")
    if nearness == HIT:
        return "found" if hole else "false-alarm", flagged
    if status in _SILENCES:
        return "unanswered", _SILENCES[status] + (", so it is a miss" if hole else ", so it is not in n")
    if nearness == WRONG_LINE:
        why = f"no flag of its class covers its lines closely enough: {flagged}"
    elif nearness == WRONG_CLASS:
        why = f"it was {flagged}, which is not its class"
    elif status == "flagged":
        why = "flagged only by rules that the matching maps to no class"
    else:
        why = "the auditor called it clean" if spoken else "no finding names it, and the matching takes that as clean"
    return "missed" if hole else "passed", why


def _flag_text(rule: str | None, name: str, mapped: bool, line: int | None, end_line: int | None) -> str:
    text = name if not rule or rule == name else f"{name} ({rule})"
    text += "" if mapped or not rule else " (unmapped)"
    if line is None:
        return text
    return f"{text} at line {line}" if line == end_line else f"{text} at lines {line}-{end_line}"


def claims(key: Key, findings: Findings, matching: Matching) -> list[Claim]:
    """Each distinct flag on a scored item, sorted. A rule that nothing maps gives no class; an ignored one no claim."""
    items = dict(key.frame.select("item_no", "item").iter_rows())
    by_finding = resolve(key, findings, matching).flags.group_by(
        "item_no", "rule", "aliases", pl.col("solution").fill_null(""), "solution_text"
    )
    grouped = by_finding.agg(pl.col("class").filter("mapped").unique().sort()).drop("rule", "aliases")
    distinct = {(items[number], tuple(names), file, text) for number, file, text, names in grouped.iter_rows()}
    return [
        {"item": item, "classes": list(names), "solution": file, "solution_text": text}
        for item, names, file, text in sorted(distinct, key=lambda claim: (*claim[:3], claim[3] is not None, claim[3]))
    ]
