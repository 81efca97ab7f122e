"""`ams site`: build the public site, and preview it."""

from pathlib import Path
from typing import Annotated

import typer

from ams.cli.options import DryRun
from ams.cli.output import next_step, say
from ams.cli.publishing import show_files
from ams.cli.sections import Summarised

app, site = typer.Typer(), typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(site, name="site", cls=Summarised, help="Build the public site, or preview it.")


def _root(context: typer.Context) -> Path:
    from ams.cli.context import chosen
    from ams.errors import BadInputError
    from ams.registry.storing.source import is_url

    if is_url(location := chosen(context).location):
        raise BadInputError(location, "a site is built from a folder", "Clone the registry, and name it with -C.")
    return Path(location)


def _built(context: typer.Context) -> Path:
    from ams.site.build import build_site

    built = build_site(_root(context))
    say(f"Verified the ledger and built {built / 'index.html'}")
    return built


@site.command()
def build(context: typer.Context, dry_run: DryRun = False) -> None:
    """Verify the ledger, and build the site into site/. A ledger that fails is not built."""
    from ams.cli.context import command
    from ams.site.build import would_publish

    if dry_run:
        show_files(would_publish(_root(context)))
        next_step("leave out --dry-run.")
        return
    _built(context)
    next_step(f"`{command(context, 'site serve')}` to preview it, or push to publish it.")


@site.command()
def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
) -> None:
    """Build the site, and serve it to this machine alone."""
    from contextlib import suppress

    from ams.site.serve import preview_server

    with preview_server(_built(context), port) as server, suppress(KeyboardInterrupt):
        say(f"Serving http://127.0.0.1:{server.server_port}/")
        next_step("open that address. Ctrl-C stops the preview.")
        server.serve_forever()
