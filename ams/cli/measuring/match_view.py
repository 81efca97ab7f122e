"""Print how findings were matched: the dry run, what was left unmapped, and the reasons for one item."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ams.cli.output import one_line, say, say_json, say_table
from ams.errors import BadInputError
from ams.records.matching import Matching
from ams.scoring.display import counted
from ams.scoring.explain import Outcome, outcomes
from ams.scoring.findings import Findings, shown
from ams.scoring.key import Key
from ams.scoring.resolve import Resolved, RuleUse, resolve, unmapped

BRIEF = 12


def unmapped_json(runs: Sequence[Resolved]) -> dict[str, Any]:
    rules, paths = unmapped(runs)
    return {"rules": dict(rules), "paths": dict(paths), "classes_not_in_key": runs[0].strangers}


def show_unmapped(runs: Sequence[Resolved], *, limit: int | None = BRIEF) -> None:
    for heading, counts in zip(("Unmapped rule", "Outside the key, not counted"), unmapped(runs), strict=True):
        if counts:
            say()
            say_table([heading, "findings"], [(name, f"{n:,}") for name, n in counts.most_common(limit)], right=[1])
            if limit and len(counts) > limit:
                say(f"and {len(counts) - limit:,} more; --dry-run lists them all.")
    if runs[0].strangers:
        say(f"\n[matching.classes] names classes that the key lacks: {one_line(', '.join(runs[0].strangers))}.")


def show_dry_run(key: Key, repeats: Sequence[Findings], matching: Matching, *, as_json: bool) -> None:
    """Show what maps to what, and nothing that depends on an item's label. Then fail if scoring would."""
    runs = [resolve(key, findings, matching) for findings in repeats]
    summaries = [
        {"name": findings.name, "items_named": run.said["item_no"].n_unique(), "rules": run.rules}
        | {"suppressed": run.suppressed, "unread_items": run.unread, "other_items": run.others}
        for findings, run in zip(repeats, runs, strict=True)
    ]
    if as_json:
        say_json({"items": len(key.items), "runs": summaries, "unmapped": unmapped_json(runs)})
    else:
        for run, summary in zip(runs, summaries, strict=True):
            others = matching.silence if run.others == "silent" else f"unanswered ({run.others})"
            say(
                f"{one_line(summary['name'])} speaks of {summary['items_named']:,} of {counted(len(key.items), 'item')}"
                f" and failed on {run.unread:,} of those; any others are {others}. Suppressed: {run.suppressed:,}.\n"
            )
            rows = [(use.rule, " ".join(use.cwes), f"{use.findings:,}", _meaning(use, matching)) for use in run.rules]
            say_table(["Rule", "CWE", "findings", "counts as"], rows, right=[2])
        show_unmapped(runs, limit=None)
    for run in runs:
        if run.problem:
            raise run.problem


def _meaning(use: RuleUse, matching: Matching) -> str:
    if not use.classes and not use.unmapped:
        return "(ignored)"
    return "a flag on its item" if matching.by == "item" else ", ".join(use.classes) or "(unmapped)"


class Explained(NamedTuple):
    heading: str
    by: str
    repeats: list[list[Outcome]]


def explain(
    heading: str, key: Key, repeats: Sequence[Findings], matching: Matching, item: str, auditor: str
) -> Explained:
    runs = [outcomes(key, findings, matching, auditor=auditor, item=item) if item else [] for findings in repeats]
    if not runs[0]:
        raise BadInputError("--why", f"{shown(item)} is not among the scored items", "Use its id in the key.")
    return Explained(heading, matching.by, runs)


def show_why(versions: Sequence[Explained], item: str, *, as_json: bool) -> None:
    """`versions` is the result as registered, then the present one if that differs."""
    if as_json:
        rows = [[{**row, "repeat": at} for at, run in enumerate(each.repeats, 1) for row in run] for each in versions]
        say_json({"item": item} | dict(zip(("rows", "present"), rows, strict=False)))
        return
    for heading, by, runs in versions:
        say(f"{one_line(item)}, matched by {by}{f', {heading.lower()}' * (len(versions) > 1)}:")
        for number, run in enumerate(runs, 1):
            for row in run:
                label = ", ".join(filter(None, (row["kind"], row["class"], row["lines"] and f"lines {row['lines']}")))
                repeat = f"run {number}: " if len(runs) > 1 else ""
                say(one_line(f"  {repeat}{row['outcome']} ({label}): {row['why']}."))
