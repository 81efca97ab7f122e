"""`ams key import`: turn a public key into a key folder."""

from pathlib import Path
from typing import Annotated

import typer

from ams.cli.output import next_step, say, warn


def import_key(
    file: Annotated[Path, typer.Argument(help="OWASP's expectedresults-*.csv, or SmartBugs' vulnerabilities.json.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new key folder.")] = Path("key"),
    items: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The benchmark's checkout, to copy the items from.")
    ] = None,
    strip_labels: Annotated[
        bool, typer.Option("--strip-labels/--keep-labels", help="Take comments out of the copies; lines stay put.")
    ] = True,
) -> None:
    """Import an OWASP Benchmark or SmartBugs key, with a starting [matching] table."""
    from dataclasses import replace

    from ams.formats.disk import read_file
    from ams.formats.key_folder import item_files, naming_their_class, write_key_folder
    from ams.formats.public_keys import read_public_key
    from ams.scoring.display import counted

    public = read_public_key(read_file(file), str(file))
    key, files = item_files(public.key, items, strip=strip_labels) if items else (public.key, {})
    write_key_folder(replace(public, key=key), files, out)
    counts = key.counts()
    kinds = ", ".join(f"{rows:,} {kind}" for kind, rows in counts.kinds.items() if rows)
    say(f"{public.title}: {counted(counts.items, 'item')}, {counted(len(key.classes), 'class', 'classes')}; {kinds}.")
    say(f"Wrote {out / 'key.csv'} and {out / 'matching.toml'}.")
    say("Its `source` column declares it public: anyone can look its labels up, so no run on it is called blind.")
    if files:
        say(f"Copied {counted(len(files), 'item')}, {'without' if strip_labels else 'with'} their comments.")
    else:
        say("No items were copied; --items DIR copies them without their label comments.")
    if telling := naming_their_class(key, files):
        warn(f"{counted(telling, 'item')} of {len(files):,} still name their class in their text.")
    next_step(f"ams score --key {out} --findings FILE --protocol {out / 'matching.toml'} --dry-run")
