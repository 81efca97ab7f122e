"""Commands that record a rule, and the results of rules that need no key."""

from pathlib import Path
from typing import Annotated

import typer

from ams.cli.context import command, open_publisher, open_registry
from ams.cli.options import DryRun, Json, Out, Reason, Study, Unstamped
from ams.cli.output import next_step, say, say_json, say_table

app = typer.Typer()
_NEXT = {
    "protocol": "run {0}`, or `ams pack {0}",
    "graded": "pack {0}` for a blank sheet, then `ams grade {0} SHEET",
    "predictions": "observe {0} SHEET",
    "document": "result {0} FILE",
    "sealed": "result {0} FILE`, and `ams reveal {0}",
}


@app.command()
def register(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="PROTOCOL", help="A protocol, predictions, or any document.")],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="A document's study name.")] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="A document's title.")] = None,
    sealed: Annotated[bool, typer.Option("--sealed", help="Publish only a salted hash, until `ams reveal`.")] = False,
) -> None:
    """Preregister a rule, and have it stamped."""
    from ams.study.rules import register

    with open_publisher(context) as registry:
        body = register(registry, file, name=name, title=title, sealed=sealed).body
    say(f"Registered the study {body.study}.")
    next_step(f"`{command(context, _NEXT[body.form].format(body.study))}`.")


@app.command()
def amend(
    context: typer.Context,
    study: Study,
    file: Annotated[Path, typer.Argument(metavar="PROTOCOL", help="The new rule, in full.")],
    reason: Reason,
) -> None:
    """Change a rule. The old one, the result under each, and the reason are all published."""
    from ams.cli.study_score import show_scores
    from ams.records.kinds import Scored
    from ams.study.rules import amend
    from ams.study.scores import score_study

    with open_publisher(context) as registry:
        amend(registry, study, file, reason)
        amended = registry.state.study(study)
        mine = all(map(registry.ledger.can_open, amended.sealed)) and amended.keys
        # In Tier I the scorer signs scores, even where the publisher could compute them.
        own = {entry.author for entry in amended.all(Scored)} <= {registry.state.publisher}
        if scored := bool(mine and own and any(map(amended.output, amended.runs))):
            score_study(registry, study)
            show_scores(registry.ledger, study, as_json=False)
    next_step(f"`{command(context, 'site build' if scored else _NEXT[amended.rule.body.form].format(study))}`.")


@app.command()
def abandon(context: typer.Context, study: Study, reason: Reason) -> None:
    """Say that a study will have no more runs. It stays listed."""
    from ams.records.kinds import Abandon

    with open_publisher(context) as registry:
        registry.record(Abandon(registry.state.study(study).name, reason))
    next_step(f"`{command(context, 'site build')}`.")


@app.command()
def reveal(context: typer.Context, study: Study, dry_run: DryRun = False, as_json: Json = False) -> None:
    """Publish a document that was registered sealed."""
    from ams.cli.key_view import disclose
    from ams.study.reveal import document_disclosures

    with open_publisher(context, quiet=as_json) as registry:
        disclose(registry, document_disclosures(registry, study), dry_run=dry_run, as_json=as_json)
    next_step("leave out --dry-run." if dry_run else f"`{command(context, 'site build')}`.")


@app.command()
def result(
    context: typer.Context,
    study: Study,
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    unstamped: Unstamped = False,
    out: Out = None,
) -> None:
    """Record any file as the result of a registered document."""
    from ams.study.rules import record_result

    with open_registry(context, out) as registry:
        record_result(registry, study, file, unstamped=unstamped)
    next_step(f"`{command(context, f'predates {study}')}`.")


@app.command()
def observe(
    context: typer.Context,
    study: Study,
    sheet: Annotated[Path, typer.Argument(metavar="SHEET", help="Rows of `id` and `value`.")],
    unstamped: Unstamped = False,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Record observations, and say which predictions they confirm or falsify."""
    from ams.formats.observations import read_observations
    from ams.registry.predictions import record_observations, registered_predictions

    with open_registry(context, out, quiet=as_json) as registry:
        predictions = registered_predictions(registry, study)
        observations = read_observations(sheet, predictions)
        verdicts = record_observations(registry, study, observations, unstamped=unstamped).body.verdicts
    if as_json:
        say_json({"verdicts": verdicts})
    else:
        rules = {prediction.id: prediction.rule for prediction in predictions.predictions}
        rows = [[each.id, rules[each.id], each.observed, each.outcome] for each in verdicts if each.observed]
        say_table(["Prediction", "predicted", "observed", ""], rows)
    next_step(f"`{command(context, 'site build')}`.")
