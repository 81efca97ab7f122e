"""`ams score`: score a study, or files with no registry."""

from pathlib import Path
from typing import Annotated

import typer

from ams.cli.options import Json, NoRecord, Out

app = typer.Typer()


@app.command()
def score(
    context: typer.Context,
    study: Annotated[str | None, typer.Argument(metavar="[STUDY]", help="A study of the registry.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="With no registry: a key, or its folder.")] = None,
    findings: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="SARIF or rows. Give it once for each repeat.")
    ] = None,
    protocol: Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file with [matching].")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show how rules and paths map, and no labels.")] = False,
    why: Annotated[str | None, typer.Option(metavar="ITEM", help="Say why this item counted as it did.")] = None,
    no_record: NoRecord = False,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Count what an auditor missed and what it flagged wrongly."""
    if dry_run and why is not None:
        raise typer.BadParameter("--why shows an item's label, which a dry run must not. Give one of them.")
    if study is not None:
        if key or findings or protocol:
            raise typer.BadParameter("a study has its own key, findings and protocol. Give STUDY or files, not both.")
        from ams.cli.measuring.study_score import report_study, score_study

        if no_record and not dry_run and why is None:
            report_study(context, study, as_json=as_json)
        else:
            score_study(context, study, dry_run=dry_run, why=why, as_json=as_json, out=out)
    elif not key or not findings:
        raise typer.BadParameter("give a STUDY, or both --key and --findings.")
    elif out:
        raise typer.BadParameter("--out writes a statement about a STUDY. To keep this score, redirect --json.")
    else:
        from ams.cli.measuring.score_files import score_files

        score_files(key, findings, protocol, dry_run=dry_run, why=why, as_json=as_json)
