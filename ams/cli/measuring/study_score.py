"""`ams score STUDY`: record a study's scores, and print its results."""

from pathlib import Path

import typer

from ams.cli.context import command, open_registry, verified
from ams.cli.measuring.match_view import Explained, explain, show_dry_run, show_why
from ams.cli.measuring.score_view import show_standing
from ams.cli.output import next_step, say, say_json
from ams.errors import BadInputError
from ams.records import kinds as k
from ams.registry.storing.ledger import Ledger
from ams.registry.verifying.reports import StudyReport, report_while_recording
from ams.registry.verifying.runs import Run
from ams.scoring.standings.standing import Standing
from ams.scoring.standings.standing_json import standing_json
from ams.study import scores
from ams.study.replay import finished_run


def score_study(
    context: typer.Context, study: str, *, dry_run: bool, why: str | None, as_json: bool, out: Path | None
) -> None:
    with open_registry(context, out, quiet=as_json) as registry:
        if dry_run or why is not None:
            run = finished_run(registry.ledger, study, None)
            if why is None:
                latest = registry.ledger.protocol(run.study.rule)
                show_dry_run(run.key(), run.findings, latest.matching, as_json=as_json)
            else:
                standing = report_while_recording(registry.ledger, study).standing
                show_why(_explained(run, standing, why), why, as_json=as_json)
            next_step(f"`{command(context, f'score {study}')}` records the score.")
            return
        scores.score_study(registry, study)
        show_scores(registry.ledger, study, as_json=as_json)
        scored = registry.state.study(study)
    sealed = any(archive not in registry.state.revealed for archive in scored.sealed)
    then = f"key reveal {scored.keys[0].body.name}" if sealed else f"kit {study}"
    next_step(f"`{command(context, f'replay {study}')}` to prove findings, then `{command(context, then)}`.")


def _explained(first: Run, standing: Standing, item: str) -> list[Explained]:
    """How the item counted as registered and, if that has changed, how it counts now."""
    ledger, state, protocol = first.ledger, first.ledger.state, first.draw.protocol
    labels = first.key(first.study.key_at(first.start))
    first = Run.behind(ledger, standing.registered.entry) if standing.registered else first
    found = [explain("As registered", labels, first.findings, protocol.matching, item, protocol.auditor.name)]
    if present := standing.present:
        run, body = Run.behind(ledger, present.entry), present.entry.body
        labels, matching = (
            run.key(state.get(body.key, k.Freeze)),
            ledger.protocol(state.get(body.rule, k.Register)).matching,
        )
        if item in labels.items:
            found.append(explain(present.heading, labels, run.findings, matching, item, present.protocol.auditor.name))
    return found


def report_study(context: typer.Context, name: str, *, as_json: bool) -> None:
    checked = verified(context, None)
    if not checked.ledger.state.study(name).all(k.Scored):
        raise BadInputError(name, "it has no score", "Its publisher or scorer records one without --no-record.")
    standing = StudyReport(checked, name).standing
    unchecked = [f"{checked.ledger.place(each.entry)}: {each.unchecked}" for each in standing.results if each.unchecked]
    if as_json:
        say_json(standing_json(standing) | {"not_recomputed": unchecked})
    else:
        show_standing(standing)
        say("\n".join(f"Not recomputed: {line}." for line in unchecked) or "Every number was recomputed.")
    next_step(f"`{command(context, f'check {name}')}` holds the study to the ten requirements.")


def show_scores(ledger: Ledger, name: str, *, as_json: bool) -> None:
    """For a command that has just recorded them."""
    standing = report_while_recording(ledger, name).standing
    if as_json:
        say_json(standing_json(standing))
    else:
        show_standing(standing)
