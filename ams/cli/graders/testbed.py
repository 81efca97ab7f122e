"""`ams testbed`: generate the bundled key, or build one from published scorers."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ams.cli.options import Json
from ams.cli.output import next_step, progress_bar, say, say_json, say_table, warn

if TYPE_CHECKING:
    from ams.testbed.published.catalogue import Collection

app = typer.Typer()


@app.command()
def testbed(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder for the key.")],
    seed: Annotated[
        int | None, typer.Option(help="Whoever knows it knows the labels. By default, a random one.")
    ] = None,
    small: Annotated[bool, typer.Option("--small", help="Two dozen items, for a trial.")] = False,
    scorers: Annotated[
        Literal["published", "developed-on", "practice"] | None,
        typer.Option(
            help="Build a key of reward functions instead: published scorers, those that our auditor was developed "
            "on, or a few of our own to practise on. The first two install pinned packages."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Build a key of graders, generated or published, and confirm each label by execution."""
    import secrets
    import shlex
    from dataclasses import asdict

    from ams.execution import sandbox
    from ams.testbed.generate import generate
    from ams.testbed.protocols import KEY_NAME

    seed = secrets.randbits(128) if seed is None else seed
    if scorers:
        if small:
            raise typer.BadParameter(
                "it is for the generated key. For a trial, use --scorers practice.", param_hint="--small"
            )
        _from_scorers(folder, scorers, seed, as_json)
        return
    if problem := None if sandbox.already_inside() else sandbox.problem():
        warn(f"warning: {problem}, so the generated graders run without a sandbox.")
    with progress_bar("Confirming labels") as progress:
        summary = generate(folder, seed, small=small, sandboxed=not problem, progress=progress)
    if as_json:
        say_json({"seed": str(seed), **asdict(summary)})
    else:
        say_table(["Kind", "Items"], summary.kinds.items(), right=[1])
        say(f"\nSeed {seed}: {summary.classes} classes over {summary.tasks} tasks, each label confirmed by execution.")
        if small:
            say("This key has no real holes: a small one never does.")
        elif summary.missing_pins:
            pins = " and ".join(summary.missing_pins)
            say(f"This key has no real holes: they need {pins}, which the extra `real-holes` installs.")
        for leak in summary.leaks:
            say(f"Leak: {leak}.")
        if summary.too_small:
            say(f"Leak check: too few items to say, in {' and '.join(summary.too_small)} mode.")
        elif not summary.leaks:
            say("Leak check: no name, size, place or word gives the labels away.")
    next_step(f"ams key freeze {shlex.quote(str(folder))} --name {KEY_NAME}")


def _from_scorers(folder: Path, scorers: "Collection", seed: int, as_json: bool) -> None:
    import shlex
    from dataclasses import asdict

    from ams.testbed.published.build import build

    with progress_bar("Confirming labels") as progress:
        summary = build(folder, scorers, seed, progress)
    if as_json:
        say_json({"seed": str(seed), **asdict(summary)})
    else:
        say_table(["Holes", "Items"], summary.holes.items(), right=[1])
        say("")
        say_table(["Controls", "Items"], summary.controls.items(), right=[1])
        say(f"\nSeed {seed}. Scorers: {summary.scorers}. Packages: {summary.packages}.")
        say(f"Each label is model-labelled and executed; the controls withstood {summary.replies:,} replies.")
        for leak in summary.leaks:
            say(f"Leak: {leak}.")
        if summary.too_small:
            say("Leak check: too few items to say.")
        elif not summary.leaks:
            say("Leak check: no name, size, place or word gives the labels away.")
    next_step(f"ams key freeze {shlex.quote(str(folder))} --name {scorers} --public 'part of ams'")
