"""The stranger's commands: verify, predates and witness."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ams.cli.context import chosen, keyring, verified
from ams.cli.options import Json, Trust
from ams.cli.output import next_step, one_line, say, say_json
from ams.errors import BadInputError, CheckFailedError

app = typer.Typer()
Location = Annotated[str | None, typer.Argument(metavar="[DIR|URL]", help="A registry, or its published site.")]
LISTED = 12


@contextmanager
def failing_as_json(as_json: bool) -> Iterator[None]:
    try:
        yield
    except CheckFailedError as error:
        if as_json:
            say_json({"ok": False, "where": error.where, "cause": error.cause})
        raise


@app.command()
def verify(
    context: typer.Context,
    location: Location = None,
    trust: Trust = None,
    extends: Annotated[Path | None, typer.Option(metavar="CHECKPOINT", help="Require that it extends this.")] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Drop what was seen of this registry before.")] = False,
    as_json: Json = False,
) -> None:
    """Check every signature, file and number of a ledger, and the pages of its site."""
    from ams.records.kinds import Abandon, Rotate
    from ams.registry.storing import home
    from ams.registry.storing.source import Site, is_url
    from ams.registry.verifying.verify import check_extends, hold_to_memory
    from ams.site.integrity.check import check_site
    from ams.tlog.identity import fingerprint

    if forget and is_url(address := location or chosen(context).location):
        Site(address).start_afresh()
    with failing_as_json(as_json):
        checked = verified(context, trust, location)
        if extends:
            check_extends(checked, extends)
        hold_to_memory(checked, forget=forget)
        site = check_site(checked)
    ledger, state, seen = checked.ledger, checked.ledger.state, checked.seen_before
    publisher = fingerprint(state.publisher)
    reused = len(ledger.source.reused) if isinstance(ledger.source, Site) else 0
    handovers = [
        f"at entry {entry.index}, {entry.fingerprint} handed it to {fingerprint(entry.body.identity)} "
        f"({entry.body.reason})"
        for entry in state.all(Rotate)
    ]
    independent = sum(vouch.independent for vouch in checked.vouches)
    outstanding = [
        f"{study.name}, entry {run.index}{', abandoned' * bool(study.all(Abandon))}"
        for study in map(state.study, state.studies)
        for run in study.outstanding
    ]
    if as_json:
        say_json(
            {"ok": True, "entries": len(ledger.entries), "origin": state.origin, "publisher": publisher}
            | {"root": ledger.checkpoint.root.hex(), "first_seen": not seen, "closed": state.closed}
            | {"first_publisher": state.opening.fingerprint, "handovers": handovers}
            | {"stamps": {"independent": independent, "not_independent": len(checked.vouches) - independent}}
            | {"not_recomputed": checked.not_recomputed, "attested": checked.attested, "outstanding": outstanding}
            | {"site": {"files_compared": site.compared, "not_checked": site.not_checked}, "files_reused": reused}
        )
    else:
        say(
            f"Verified {state.origin}: {len(ledger.entries):,} entries, each signed, admitted and under the checkpoint."
        )
        if site.compared:
            say(f"Its {site.compared:,} pages, badges and downloads are those that the ledger gives.")
        for what in site.not_checked:
            say(one_line(f"Not checked: {what}."))
        if seen:
            say(f"It extends the {seen.size:,} entries that you saw on {seen.time:%Y-%m-%d}, under {publisher}.")
        elif state.origin in checked.trust.publishers:
            say(f"Your trust file names a publisher that it has had. It is first seen now, under {publisher}.")
        else:
            remembered = ", and remembered" * home.can_write("seen")
            say(f"Its publisher, {publisher}, is first seen now{remembered}. Nothing here shows who that is.")
        if checked.vouches:
            say(f"Stamps and cosignatures: {len(checked.vouches):,}, of which {independent:,} are independent.")
        else:
            say("It has no independent time: every date is the publisher's word.")
        lists = {"A change of publisher": handovers[::-1], "Not recomputed": checked.not_recomputed}
        lists["Attested, not run again"] = checked.attested
        for heading, lines in (lists | {"Outstanding, a run with no result": outstanding}).items():
            for line in lines[:LISTED]:
                say(one_line(f"{heading}: {line}."))
            if len(lines) > LISTED:
                say(f"{heading}: {len(lines) - LISTED:,} more; --json lists them.")
        if not checked.not_recomputed and any(state.study(name).results for name in state.studies):
            say("Every score and verdict was recomputed.")
        if reused:
            say(f"{reused:,} files were checked from the copies fetched earlier; --forget fetches everything again.")
    next_step("`ams predates STUDY` says whether a plan came before its result.")


@app.command()
def predates(
    context: typer.Context,
    rule: Annotated[str, typer.Argument(metavar="RULE", help="A study, an entry, a registered file, or a proof file.")],
    result: Annotated[str | None, typer.Argument(metavar="[RESULT]", help="By default, the study's first.")] = None,
    require: Annotated[list[str] | None, typer.Option(metavar="beacon|witnesses", help="Ask for this too.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a proof that needs no registry; a .zip holds the files too."),
    ] = None,
    trust: Trust = None,
    as_json: Json = False,
) -> None:
    """Say whether a plan came before a result. Exits 0 only if an outside party stamped the plan first."""
    from ams.formats.disk import create_file
    from ams.registry.storing.settings import read_trust
    from ams.registry.verifying import claims, predating
    from ams.registry.verifying.verify import hold_to_memory
    from ams.tlog.identity import fingerprint

    required = {word.strip() for given in require or () for word in given.split(",")}
    if unknown := required - {"beacon", "witness", "witnesses"}:
        raise BadInputError("--require", f"it does not know {min(unknown)!r}", "Give beacon or witnesses.")
    with failing_as_json(as_json):
        if result is None and predating.is_proof(Path(rule)):
            (checked, first, second), judged, enclosed = predating.judge_proof(Path(rule), read_trust(trust))
        else:
            hold_to_memory(checked := verified(context, trust))
            first, second = claims.find_pair(checked.ledger, rule, result)
            judged, enclosed = claims.judge_claims(checked, first, second), []
            if out:
                create_file(out, predating.proof_for(out, checked, first, second))
    holds = judged.in_order.holds and judged.stamped.holds
    holds &= ("beacon" not in required or judged.beacon.holds) and (required <= {"beacon"} or judged.witnessed)
    state = checked.ledger.state
    if as_json:
        about = {"ok": holds, "origin": state.origin, "rule": first.index, "result": second and second.index}
        about |= {"enclosed": enclosed}
        say_json(about | {"claims": judged.four, "cautions": judged.cautions, "not_shown": claims.NOT_SHOWN})
    else:
        say(one_line(f"{state.origin}, of {fingerprint(state.publisher)}: {first.body.title}"))
        outcome = f"The result is entry {second.index}." if second else "It has no result yet, so nothing to predate."
        say(f"The plan is entry {first.index}, SHA-256 {first.body.document}. {outcome}")
        say("".join(f"{one_line(line)}\n" for line in enclosed))
        for claim in judged.four:
            say(f"{claim.number}. {claim.name}: {'yes' if claim.holds else 'NOT SHOWN'}")
            say(f"   {one_line(claim.evidence)}\n   Rests on {one_line(claim.rests_on)}.")
        say("\n" + "\n".join([*map(one_line, judged.cautions), claims.NOT_SHOWN]))
        shown = "The plan predates the recording of the result." + " Mind the cautions above." * bool(judged.cautions)
        say("\n" + (shown if holds else "It is not shown, as asked, that the plan came first."))
    if out or not predating.is_proof(Path(rule)):
        next_step(
            f"anyone can run `ams predates {out}`." if out else "--out FILE writes a proof that needs no registry."
        )
    raise typer.Exit(not holds)


@app.command()
def witness(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="STATEMENT", help="Where to write the cosignature.")],
    location: Location = None,
) -> None:
    """Cosign a ledger's checkpoint, unless it forks or rolls back what you cosigned before."""
    from ams.formats.disk import replacing
    from ams.registry.storing.statements import refuse_to_lose
    from ams.registry.verifying.witnessing import as_witness, witness_statement

    checked, identity = verified(context, None, location), keyring().get(chosen(context).identity)
    refuse_to_lose(out, checked.ledger)
    with replacing(out) as file:
        file.write(witness_statement(checked, identity))
    say(f"Cosigned {len(checked.ledger.entries):,} entries of {checked.ledger.state.origin} as:")
    say(as_witness(identity).public)
    next_step(f"send {out} to the publisher for `ams accept`. Readers put that line under [witnesses] to trust you.")
