"""Commands about a study's result: grade, compare and kit."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ams.cli.context import command, open_publisher, open_registry, verified
from ams.cli.options import Json, Out, Study, Unstamped
from ams.cli.output import next_step, say, say_json

if TYPE_CHECKING:
    pass

app = typer.Typer()


@app.command()
def grade(
    context: typer.Context,
    study: Study,
    sheet: Annotated[Path, typer.Argument(metavar="SHEET", help="The reviewer's sheet; `ams pack` gives a blank.")],
    reviewer: Annotated[str, typer.Option(metavar="NAME", help="Who reviewed.")],
    kind: Annotated[Literal["person", "model"], typer.Option(help="What the reviewer is; it is shown.")],
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="The report, for rows that name none.")] = None,
    version: Annotated[str | None, typer.Option(help="The auditor's version, if this is a re-run.")] = None,
    blind: Annotated[bool, typer.Option("--blind", help="The reviewer saw no other reviewer's ratings.")] = False,
    unstamped: Unstamped = False,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Derive PASS, PARTIAL or FAIL for written reports from a reviewer's sheet."""
    from ams.cli.measuring.graded_view import show_graded
    from ams.records.kinds import Reviewer
    from ams.registry.verifying.reports import report_while_recording
    from ams.scoring.standings.standing_json import standing_json
    from ams.study.grades import grade_reports

    with open_registry(context, out, quiet=as_json) as registry:
        who = Reviewer(reviewer, kind, blind)
        grade_reports(registry, study, sheet, who, report=report, version=version, unstamped=unstamped)
    graded = report_while_recording(registry.ledger, study)
    if as_json:
        say_json(standing_json(graded.standing))
    else:
        show_graded(graded)
    next_step(f"`{command(context, 'site build')}`.")


@app.command()
def compare(context: typer.Context, a: Study, b: Study, as_json: Json = False) -> None:
    """Pair two studies on the items that they share. It is not a ranking."""
    from ams.cli.measuring.score_view import show_comparison, show_standing
    from ams.errors import BadInputError
    from ams.registry.verifying.pairing import Pairer
    from ams.registry.verifying.reports import StudyReport
    from ams.scoring.compare import compare, comparison_json
    from ams.scoring.standings.standing_json import standing_json

    checked = verified(context, None)
    reports = [StudyReport(checked, name) for name in (a, b)]
    for study in (report.study for report in reports):
        if not study.headline:
            raise BadInputError(study.name, "it has no score", f"Use `ams score {study.name}` first.")
    if reports[0].study.keys[0].id != reports[1].study.keys[0].id:
        raise BadInputError(f"{a} and {b}", "they use different keys", "Compare studies of one key.")
    standings = dict(zip("AB", (report.standing for report in reports), strict=True))
    checked.ledger.private = True  # The key holder may compare before the key is revealed.
    compared = {each.heading: compare(each.a, each.b) for each in Pairer(checked.ledger).pairings(*standings.values())}
    if as_json:
        registered, *present = map(comparison_json, compared.values())
        scope = " ".join(f"{letter}: {each.results[0].scope}" for letter, each in standings.items())
        whole = {letter.lower(): standing_json(each) for letter, each in standings.items()}
        say_json(registered | {"scope": scope, "present": next(iter(present), None), "standings": whole})
    else:
        for letter, standing in standings.items():
            say(f"{letter} is {standing.study}.")
            show_standing(standing, brief=True)
            say()
        for heading, comparison in compared.items():
            say(f"== {heading}")
            show_comparison(comparison)
            say()
        say("Intervals allow for shared tasks. Controls are paired where both answered, on the flags that match them.")
        if any(result.protocol.sample.repeats > 1 for each in standings.values() for result in each.results):
            say("Rates are means over repeats; the pairs are from each one's repeat with the most errors.")
        say("This is not a ranking: a miss and a false alarm cost different things.")
    next_step("`ams plan` says how many items would narrow these intervals.")


@app.command()
def kit(
    context: typer.Context,
    study: Study,
    to: Annotated[Path | None, typer.Option("--to", "--out", metavar="FILE", help="By default, STUDY-kit.zip.")] = None,
) -> None:
    """Write the archive from which anyone re-scores a study, and record its hash."""
    from ams.study.kit import write_kit

    to = to or Path(f"{study}-kit.zip")
    with open_publisher(context) as registry:
        entry = write_kit(registry, verified(context, None), study, to)
    say(f"Wrote {to}, SHA-256 {entry.body.sha256}. It holds nothing that the ledger has not made public.")
    next_step(f"`ams rescore {to}`, on any machine.")
