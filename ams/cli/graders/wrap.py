"""`ams wrap`: make a task folder around a grader that already exists."""

from pathlib import Path
from typing import Annotated

import typer

from ams.cli.output import next_step, one_line, say

app = typer.Typer()


@app.command()
def wrap(
    folder: Annotated[Path, typer.Argument(metavar="TASK_DIR", help="The folder to make.")],
    statement: Annotated[Path, typer.Option("--task", metavar="FILE", help="What a solver is told.")],
    reference: Annotated[Path, typer.Option(metavar="FILE", help="One correct solution.")],
    function: Annotated[
        str | None,
        typer.Option("--callable", metavar="FILE.py:NAME", help="A function from a solution's text to its reward."),
    ] = None,
    tests: Annotated[
        Path | None, typer.Option("--pytest", metavar="FILE", help="Tests that import the reference by its name.")
    ] = None,
    scorer: Annotated[
        str | None, typer.Option("--inspect", metavar="MODULE:SCORER", help="An Inspect AI scorer.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The scorer's target, or the function's second argument.")
    ] = None,
    choices: Annotated[
        list[str] | None, typer.Option("--choice", metavar="TEXT", help="Each choice, for Inspect AI's choice().")
    ] = None,
    extras: Annotated[
        list[Path] | None, typer.Option("--with", metavar="FILE", help="Another file that the grader needs.")
    ] = None,
    sandboxed: Annotated[
        bool, typer.Option("--sandbox/--no-sandbox", help="Go without only for graders that you trust.")
    ] = True,
) -> None:
    """Wrap a Python function, a pytest file or an Inspect AI scorer as a task that `ams audit` can run."""
    import shlex

    from ams.audit import wrap as wrapping
    from ams.errors import BadInputError

    if function and not (tests or scorer):
        grader = wrapping.from_callable(function, target)
    elif tests and not (function or scorer):
        grader = wrapping.from_pytest(tests, reference.name)
    elif scorer and target is not None and not (function or tests):
        grader = wrapping.from_inspect(scorer, target, choices or ())
    else:
        raise BadInputError(
            "ams wrap", "it takes one grader", "Give --callable, or --pytest, or --inspect with --target."
        )
    wrapping.wrap(folder, grader, statement, reference, extras=extras or (), sandboxed=sandboxed)
    say(f"Made the task {one_line(folder)}.")
    next_step(f"ams audit {one_line(shlex.quote(str(folder)))}")
