"""`ams demo`: see everything once, offline."""

from pathlib import Path
from typing import Annotated

import typer

from ams.cli.context import keyring
from ams.cli.output import next_step, say, warn

app = typer.Typer()


@app.command()
def demo(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Run a whole study offline. It leaves a registry in DIR and its site in DIR/site."""
    import shlex

    from ams.cli.measuring.score_view import show_standing
    from ams.demo import NOTICE, STUDY, run_demo
    from ams.registry.verifying.reports import StudyReport
    from ams.registry.verifying.verify import verify

    run_demo(folder, keyring(), warn)
    checked = verify(folder)
    say()
    show_standing(StudyReport(checked, STUDY).standing, brief=True)
    say(f"Verified {len(checked.ledger.entries)} entries; {len(checked.not_recomputed)} were not recomputed. {NOTICE}")
    here = shlex.quote(str(folder))
    next_step(f"open {folder.resolve() / 'site' / 'index.html'}, or try `ams -C {here} check {STUDY}`.")
