"""`ams correct`: log a correction, take one further, or list them."""

from typing import TYPE_CHECKING, Annotated

import typer

from ams.cli.options import Json, Out
from ams.cli.output import next_step, say, say_json, say_table, warn

if TYPE_CHECKING:
    from ams.registry.recording.corrections import Case

app = typer.Typer()
_WHEN = "A date or time such as 2027-01-04T09:30, in the registry's time zone, or `now`."


@app.command()
def correct(
    context: typer.Context,
    subject: Annotated[str | None, typer.Argument(help="What was wrong, in one line.")] = None,
    reason: Annotated[str | None, typer.Option(help="Why it needs correcting.")] = None,
    about: Annotated[str | None, typer.Option(metavar="ENTRY", help="The entry in error, or a study.")] = None,
    old: Annotated[str | None, typer.Option(help="The value that was published.")] = None,
    new: Annotated[str | None, typer.Option(help="The value that replaces it. With it, the error is fixed.")] = None,
    reported: Annotated[str | None, typer.Option(metavar="WHEN", help=_WHEN)] = None,
    confirmed: Annotated[str | None, typer.Option(metavar="WHEN", help="The deadline runs from here.")] = None,
    fixed: Annotated[str | None, typer.Option(metavar="WHEN", help="With --new, now by default.")] = None,
    cause: Annotated[str | None, typer.Option(help="The traced cause.")] = None,
    pattern: Annotated[str | None, typer.Option(help="The kind of mistake that it was.")] = None,
    introduced_by: Annotated[str | None, typer.Option(help="Who or what introduced it.")] = None,
    update: Annotated[str | None, typer.Option(metavar="ENTRY", help="Take an open correction further.")] = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Log an error in something published, and its fix. Alone, list the corrections and their deadlines."""
    from ams.cli.context import chosen, command, open_registry
    from ams.records.kinds import Scored
    from ams.registry.recording.corrections import cases, record_correction
    from ams.registry.recording.registry import read_whole

    given = {"subject": subject, "reason": reason, "old": old, "new": new, "cause": cause, "pattern": pattern}
    said = {name: text for name, text in (given | {"introduced_by": introduced_by}).items() if text is not None}
    if not (said or about or reported or confirmed or fixed or update or out):
        _show(cases(read_whole(chosen(context).location).state), as_json)
        next_step(f"`{command(context, 'correct SUBJECT --reason WHY')}` logs an error.")
        return
    with open_registry(context, out, quiet=as_json) as registry:
        case = record_correction(
            registry, said, about=about, update=update, reported=reported, confirmed=confirmed, fixed=fixed
        )
        in_error = registry.state.entries.get(case.body.about or "")
    if not (update or reported):
        warn("It is logged as reported just now, since --reported was not given.")
    if case.body.fixed and in_error and isinstance(in_error.body, Scored):
        warn("The signed score stays as it is, with this beside it. `ams key correct` and `ams score` replace a score.")
    _show([case], as_json)
    if case.body.fixed or out:
        next_step(f"`{command(context, 'site build')}` shows it, once it is recorded.")
    else:
        more = "--old OLD --new NEW" if case.body.confirmed else "--confirmed now"
        next_step(f"`{command(context, f'correct --update {case.number} {more}')}`")


def _show(cases: list["Case"], as_json: bool) -> None:
    from ams.registry.storing.batch import now

    if as_json:
        say_json([case.summary(now()) for case in cases])
    elif cases:
        rows = (
            [each.number, each.standing(now()), each.local(each.due) if each.due else "", each.body.subject]
            for each in cases
        )
        say_table(["entry", "standing", "due", "subject"], rows)
    else:
        say("No correction is logged.")
