"""`ams score STUDY`: record a study's scores, and print its results."""

from pathlib import Path
from typing import Any

import typer

from ams.cli.context import command, open_registry, verified
from ams.cli.match_view import show_dry_run, show_why
from ams.cli.output import next_step, one_line, say, say_json
from ams.cli.score_view import show_score
from ams.errors import BadInputError
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.registry.ledger import Ledger
from ams.registry.reports import ran_under, rulings, scope
from ams.scoring.report import score_json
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
                # The headline is counted under the run's own rule, so that is the one to explain.
                own = run.draw.protocol
                show_why(run.key(), run.findings, own.matching, why, auditor=own.auditor.name, as_json=as_json)
            next_step(f"`{command(context, f'score {study}')}` records the score.")
            return
        scores.score_study(registry, study)
        show_scores(registry.ledger, study, as_json=as_json)
        scored = registry.state.study(study)
    sealed = any(archive not in registry.state.revealed for archive in scored.sealed)
    then = f"key reveal {scored.keys[0].body.name}" if sealed else f"kit {study}"
    next_step(f"`{command(context, f'replay {study}')}` to prove findings, then `{command(context, then)}`.")


def report_study(context: typer.Context, name: str, *, as_json: bool) -> None:
    checked = verified(context, None)
    ledger, standing = checked.ledger, _standing(checked.ledger, name)
    if not standing:
        raise BadInputError(name, "it has no score", "Its publisher or scorer records one without --no-record.")
    unchecked = [f"{ledger.place(each)}: {why}" for _, each in standing if (why := checked.unchecked.get(each.id))]
    if as_json:
        say_json(scores_json(ledger, name) | {"not_recomputed": unchecked})
    else:
        show_scores(ledger, name, as_json=False)
        say("\n".join(f"Not recomputed: {line}." for line in unchecked) or "Every number was recomputed.")
    next_step(f"`{command(context, f'check {name}')}` holds the study to the ten requirements.")


def _standing(ledger: Ledger, name: str) -> list[tuple[int, Entry[k.Scored]]]:
    study = ledger.state.study(name)
    found = [(number, study.score(run, rule.id)) for number, run in enumerate(study.runs, 1) for rule in study.rules]
    standing = [(number, scored) for number, scored in found if scored]
    return sorted(standing, key=lambda pair: pair[1] is not study.headline)


def scores_json(ledger: Ledger, name: str) -> dict[str, Any]:
    """The first score at the top level, and the rest under "later"."""
    every = [
        score_json(scored.body.score, sequential=ran_under(ledger, scored).sequential)
        | {"study": name, "entry": scored.index, "run": number, "scope": scope(ledger, scored)}
        | {"rule": ledger.state.entries[scored.body.rule].index}
        | {"decision": [ruling._asdict() for ruling in rulings(ledger, scored)]}
        for number, scored in _standing(ledger, name)
    ]
    return every[0] | {"later": every[1:]} if ledger.state.study(name).headline else {"study": name, "later": every}


def show_scores(ledger: Ledger, name: str, *, as_json: bool) -> None:
    if as_json:
        say_json(scores_json(ledger, name))
        return
    standing = _standing(ledger, name)
    for number, scored in standing:
        if len(standing) > 1 or scored is not ledger.state.study(name).headline:
            rule = ledger.state.get(scored.body.rule, k.Register)
            why = (
                f"the amendment of entry {rule.index} ({rule.body.reason})"
                if rule.body.amends
                else "the registered rule"
            )
            say(one_line(f"== Run {number}, under {why}"))
        show_score(scored.body.score, scope=scope(ledger, scored), sequential=ran_under(ledger, scored).sequential)
        for ruling in rulings(ledger, scored):
            say(f"Decision, {ruling.rule}: {ruling.outcome} ({ruling.evidence}).")
        say()
