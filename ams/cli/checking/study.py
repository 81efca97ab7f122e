"""Commands that check one study: against the standard, and from its kit."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ams.cli.context import command, verified
from ams.cli.options import Json, Study, Trust
from ams.cli.output import next_step, one_line, say, say_json

if TYPE_CHECKING:
    pass

app = typer.Typer()


@app.command()
def check(context: typer.Context, study: Study, trust: Trust = None, as_json: Json = False) -> None:
    """Hold a study to the ten requirements of AMS-1. Exits 1 if any is not met."""
    from ams.registry.verifying.reports import StudyReport

    report = StudyReport(verified(context, trust), study)
    failing = [row for row in report.conformance if row.status == "not met"]
    if as_json:
        deviations = [deviation._asdict() for deviation in report.deviations]
        say_json({"ok": not failing, "requirements": report.conformance, "deviations": deviations})
    else:
        for row in report.conformance:
            say(f"{row.number:>2}  {row.name:<33}{row.status}")
            for line in row.evidence:
                say(f"      {one_line(line)}")
        for deviation in report.deviations:
            say(one_line(f"Deviation, entry {deviation.position}: {deviation.text}"))
        say('\n"declared" rests on somebody\'s word; "attested" is an execution that its signer reports.')
    next_step(f"see to requirement {failing[0].number}." if failing else f"`{command(context, 'site build')}`.")
    raise typer.Exit(bool(failing))


@app.command()
def rescore(file: Annotated[Path, typer.Argument(metavar="KIT")], trust: Trust = None, as_json: Json = False) -> None:
    """Recompute every number in a kit, offline. Exits 1 if anything differs."""
    from ams.cli.checking.verify import failing_as_json
    from ams.cli.measuring.graded_view import show_graded
    from ams.cli.measuring.score_view import show_standing
    from ams.registry.storing.settings import read_trust
    from ams.registry.verifying.reports import StudyReport
    from ams.scoring.standings.standing_json import standing_json
    from ams.study.kit import caution, rescore

    with failing_as_json(as_json):
        checked, digest = rescore(file, read_trust(trust))
    ledger, name = checked.ledger, next(iter(checked.ledger.state.studies))
    report, publisher = StudyReport(checked, name), ledger.state.opening.fingerprint
    if as_json:
        numbers = standing_json(report.standing) if report.protocol else {"study": name, "later": []}
        about = {"ok": True, "sha256": digest, "origin": ledger.state.origin, "publisher": publisher}
        say_json(
            about
            | numbers
            | {"verdicts": list(report.verdicts.values()), "attested": checked.attested, "caution": caution(checked)}
        )
    else:
        if report.dashboards:
            show_graded(report)
        elif report.protocol:
            show_standing(report.standing)
        for deviation in report.deviations:
            say(one_line(f"Deviation, entry {deviation.position}: {deviation.text}"))
        for verdict in report.verdicts.values():
            say(f"{verdict.id}: {verdict.outcome}")
        say(f"Every number of {name} comes back as signed by {publisher}, of {ledger.state.origin}.")
        for line in checked.attested:
            say(f"Attested, not run again: {line}.")
        say(f"The kit's SHA-256 is {digest}. {caution(checked)}")
    next_step("check that the publisher's verified ledger has a kit entry with this hash.")
