"""Print a trial: what the auditor said, what ams read in it, and how each rule maps."""

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

from ams.cli.measuring.match_view import show_dry_run
from ams.cli.output import one_line, say, say_table
from ams.records.attempts import PACKET, Attempt
from ams.registry.verifying.effort import dollars, duration
from ams.scoring.display import counted
from ams.scoring.explain import outcomes

if TYPE_CHECKING:
    from ams.study.running.trial import Trial

ATTEMPTS_SHOWN, LINES_SHOWN, ITEMS_SHOWN = 3, 4, 20


def show_trial(trial: "Trial") -> bool:
    """Returns whether the auditor answered on every item."""
    if trial.pins:
        say(f"Python {trial.pins.python}, with {counted(len(trial.pins.versions), 'pinned package')}.")
    rows = {row["item"]: row for row in outcomes(trial.key, trial.findings, trial.protocol.matching)}
    failed = {item for item, row in rows.items() if row["status"] in ("error", "timeout")}
    for made in sorted(trial.attempts, key=lambda made: trial.names.get(made.item) not in failed)[:ATTEMPTS_SHOWN]:
        _show_attempt(trial, made)
    say(f"All that it printed is in {trial.output}.\n")

    listed = sorted(rows.values(), key=lambda row: row["item"] not in failed)[:ITEMS_SHOWN]
    columns = ("item", "status", "outcome") if trial.labelled else ("item", "status")
    say_table([name.capitalize() for name in columns], [[dict(row)[name] for name in columns] for row in listed])
    statuses = Counter(row["status"] for row in rows.values())
    say(f"{counted(len(rows), 'item')}: " + ", ".join(f"{n:,} {status}" for status, n in statuses.most_common()) + ".")
    if failed and all(made.status == "ok" for made in trial.attempts):
        say("An error after a good exit means that the output cannot be read, or that it reports a failure itself.")
    say()
    show_dry_run(trial.key, [replace(trial.findings, name="The auditor")], trial.protocol.matching, as_json=False)
    return not failed and "missing" not in statuses


def _show_attempt(trial: "Trial", made: Attempt) -> None:
    facts = [duration(made.milliseconds or 0)]
    if made.usage and made.usage.tokens is not None:
        facts.append(f"{made.usage.tokens:,} tokens")
    if made.usage and made.usage.micro_usd is not None:
        facts.append(dollars(made.usage.micro_usd))
    name = "The whole packet" if made.item == PACKET else f"{trial.names[made.item]}, shown as {made.item}"
    say(one_line(f"{name}: {made.detail or 'it exited well'} ({', '.join(facts)})."))
    for stream, mark in ("stdout", "|"), ("stderr", "!"):
        if (file := trial.output / made.member(stream)).is_file():
            lines = file.read_bytes().decode(errors="replace").splitlines()
            if (left_out := len(lines) - 2 * LINES_SHOWN) > 1:
                lines[LINES_SHOWN:-LINES_SHOWN] = [f"({left_out:,} more lines)"]
            for line in lines:
                say(f"  {mark} {one_line(line[:200])}")
