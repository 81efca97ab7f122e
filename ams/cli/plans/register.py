"""Commands that record a plan, and the results of plans that need no key."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ams.cli.context import command, open_publisher, open_registry, verified
from ams.cli.options import DryRun, Json, Out, Reason, Study, Unstamped
from ams.cli.output import next_step, one_line, say, say_json, say_table

if TYPE_CHECKING:
    from ams.registry.recording.registry import Registry
    from ams.study.rules import Draft, Given

app = typer.Typer()
_NEXT = {
    "protocol": "run {0}`, or `ams pack {0}",
    "graded": "pack {0}` for a blank sheet, then `ams grade {0} SHEET",
    "predictions": "observe {0} SHEET",
    "document": "site build` makes its page. Later, record what you found with `result {0} FILE",
    "sealed": "result {0} FILE`, and `ams reveal {0}",
}
LISTED = 20

Title = Annotated[str | None, typer.Option(metavar="TEXT", help="A document's title. It is public even if sealed.")]
Authors = Annotated[
    list[str] | None,
    typer.Option("--author", metavar="'NAME; AFFILIATION; ORCID'", help="Once for each; the name alone will do."),
]
Abstract = Annotated[str | None, typer.Option(metavar="TEXT", help="A summary, in plain text.")]
Commit = Annotated[str | None, typer.Option(metavar="REVISION", help="Name a git commit of the code, such as HEAD.")]
RevealBy = Annotated[
    datetime | None,
    typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="The day by which a sealed plan is to be revealed."),
]


def _given(
    title: str | None, authors: list[str] | None, abstract: str | None, commit: str | None, reveal_by: datetime | None
) -> "Given":
    from ams.formats.front_matter import parse_author
    from ams.study.rules import Given

    return Given(
        title, tuple(map(parse_author, authors or ())), abstract, commit, reveal_by.date() if reveal_by else None
    )


@contextmanager
def _recording(registry: "Registry", draft: "Draft[Any]", dry_run: bool) -> Iterator[None]:
    """A dry run meets every refusal that the real one would, and ends the command."""
    from ams.registry.storing.batch import DryRunEnded

    registry.dry_run = dry_run
    with suppress(DryRunEnded):
        yield
    if dry_run:
        _describe(draft, dry_run=True)
        next_step("leave out --dry-run.")
        raise typer.Exit
    _describe(draft, dry_run=False)


def _describe(draft: "Draft[Any]", *, dry_run: bool) -> None:
    """A dry run lists every file. Otherwise one file, which the user has just named, needs no list."""
    from ams.records.kinds import Register

    cover, contents, plan = draft.cover, draft.gathered.contents, isinstance(draft.body, Register)
    if dry_run:
        sealed = plan and draft.body.form == "sealed"
        say(f"This would be {'sealed, with only a salted hash made public' if sealed else 'made public, for good'}:")
    if plan and (dry_run or cover.authors):
        say(one_line(f"Title: {cover.title}"))
        say(one_line(f"Authors: {'; '.join(author.name for author in cover.authors) or 'none given'}"))
    if cover.commit:
        say(f"Commit: {cover.commit}")
    if dry_run or len(contents) > 1:
        names = list(dict.fromkeys([cover.file_name, *sorted(contents)]))
        shown = names if dry_run else names[:LISTED]
        rows = [[name, f"{len(contents[name]):,}", "main file" * (name == cover.file_name)] for name in shown]
        say_table(["File", "bytes", ""], rows, right=[1])
        if len(shown) < len(names):
            say(f"and {len(names) - len(shown):,} more.")


@app.command()
def register(
    context: typer.Context,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PLAN...", help="A folder, or files with the main one first; or a protocol.")
    ],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="A document's study name.")] = None,
    title: Title = None,
    author: Authors = None,
    abstract: Abstract = None,
    commit: Commit = None,
    sealed: Annotated[bool, typer.Option("--sealed", help="Publish only a salted hash, until `ams reveal`.")] = False,
    reveal_by: RevealBy = None,
    template: Annotated[
        Literal["analysis", "evaluation"] | None,
        typer.Option(help="Register nothing; write PLAN as questions to answer."),
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Preregister a plan, and have it stamped.

    A Markdown plan gives its title, authors and abstract in YAML at its head, unless the options do.
    """
    import shlex

    from ams.errors import BadInputError
    from ams.study.plan_templates import write_template
    from ams.study.rules import draft_plan, record_plan

    if template:
        if paths[1:] or any((name, title, author, abstract, commit, sealed, reveal_by, dry_run)):
            raise BadInputError("--template", "it takes one path and no other option", "Give those when you register.")
        say(one_line(f"Wrote {write_template(template, paths[0])}. Nothing is registered yet."))
        next_step(f"answer its questions, then `{command(context, f'register {shlex.quote(str(paths[0]))}')}`.")
        return
    given = _given(title, author, abstract, commit, reveal_by)
    with open_publisher(context) as registry:
        draft = draft_plan(registry, paths, given, name=name, sealed=sealed)
        with _recording(registry, draft, dry_run):
            body = record_plan(registry, draft).body
    say(f"Registered the study {body.study}.")
    next_step(f"`{command(context, _NEXT[body.form].format(body.study))}`.")


@app.command()
def amend(
    context: typer.Context,
    study: Study,
    paths: Annotated[list[Path], typer.Argument(metavar="PLAN...", help="The new plan, in full.")],
    reason: Reason,
    title: Title = None,
    author: Authors = None,
    abstract: Abstract = None,
    commit: Commit = None,
    reveal_by: RevealBy = None,
    dry_run: DryRun = False,
) -> None:
    """Change a plan. The old one, the result under each, and the reason are all published."""
    from ams.cli.measuring.study_score import show_scores
    from ams.records.kinds import Scored
    from ams.study.rules import draft_amendment, record_plan
    from ams.study.scores import score_study

    given = _given(title, author, abstract, commit, reveal_by)
    with open_publisher(context) as registry:
        draft = draft_amendment(registry, study, paths, reason, given)
        with _recording(registry, draft, dry_run):
            record_plan(registry, draft)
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
def reveal(
    context: typer.Context,
    study: Study,
    to: Annotated[
        Path | None,
        typer.Option(metavar="FILE.zip", help="Publish nothing; write one file for a reviewer to read and check."),
    ] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Publish a plan that was registered sealed, or with --to show it to a reviewer alone."""
    from ams.cli.measuring.key_view import disclose
    from ams.errors import BadInputError
    from ams.study.reveal import document_disclosures
    from ams.study.reviewing import write_for_reviewer

    if to:
        if dry_run or as_json:
            raise BadInputError("--to", "it publishes nothing, so it takes neither --dry-run nor --json")
        with open_publisher(context) as registry:
            write_for_reviewer(registry, verified(context, None), study, to)
        say(one_line(f"Wrote {to}. Whoever has it can read the plan, which stays sealed in the registry."))
        next_step(f"send it to the reviewer, who unzips it to read and runs `ams predates {to.name}` to check.")
        return
    with open_publisher(context, quiet=as_json) as registry:
        disclose(registry, document_disclosures(registry, study), dry_run=dry_run, as_json=as_json)
    next_step("leave out --dry-run." if dry_run else f"`{command(context, 'site build')}`.")


@app.command()
def result(
    context: typer.Context,
    study: Study,
    paths: Annotated[
        list[Path], typer.Argument(metavar="RESULT...", help="A folder, or files with the main one first.")
    ],
    commit: Commit = None,
    unstamped: Unstamped = False,
    dry_run: DryRun = False,
    out: Out = None,
) -> None:
    """Record any files as the result of a registered document."""
    from ams.study.rules import draft_result, record_drafted_result

    with open_registry(context, out) as registry:
        draft = draft_result(registry, study, paths, commit)
        with _recording(registry, draft, dry_run):
            record_drafted_result(registry, draft, unstamped=unstamped)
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
    from ams.registry.recording.predictions import record_observations, registered_predictions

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
