"""Write a public key out as a key folder of ours."""

import os
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import polars as pl
import tomli_w

from ams.errors import BadInputError
from ams.formats.disk import read_file
from ams.formats.keys import write_key
from ams.formats.label_comments import SYNTAXES, strip_labels
from ams.formats.public_keys import PublicKey
from ams.scoring.findings import shown
from ams.scoring.key import Key
from ams.scoring.paths import segments

_SETTINGS = ("by", "silence", "classes")
_PREFACE = """\
# A start. Add the auditor's rule ids under [matching.classes]; `ams score --dry-run` lists those that are left.
# silence = "clean" suits a tool that reads every file and reports only what it finds.
"""


def item_files(key: Key, checkout: Path, *, strip: bool) -> tuple[Key, dict[str, bytes]]:
    """The key with each item's path, and each item's source. An item with no path is the source file of its name."""
    by_stem = defaultdict(list)
    for file in checkout.rglob("*") if len(key.paths) < len(key.items) else ():
        if file.suffix in SYNTAXES:
            by_stem[file.stem].append(file.relative_to(checkout).as_posix())
    paths, files = {}, {}
    for item in key.items:
        found = ["/".join(segments(key.paths[item]))] if item in key.paths else by_stem[item]
        if len(found) != 1:
            cause = f"it has {len(found)} source files named {shown(item)}"
            raise BadInputError(checkout, cause, "Name the top folder of the benchmark, at the version of its key.")
        path = paths[item] = found[0]
        file = checkout / path
        if file.suffix not in SYNTAXES or not Path(os.path.realpath(file)).is_relative_to(checkout.resolve()):
            raise BadInputError(file, "it is not a source file inside the benchmark", "Use the published key.")
        files[path] = strip_labels(read_file(file), file.suffix) if strip else read_file(file)
    return replace(key, frame=key.frame.with_columns(path=pl.col("item").replace_strict(paths))), files


def naming_their_class(key: Key, files: dict[str, bytes]) -> int:
    """How many items still spell out their own class, as in `contract Reentrancy` or a route "/sqli-00/"."""
    rows = key.frame.select("path", "class").drop_nulls().iter_rows()
    return len({path for path, name in rows if name.lower().encode() in files[path].lower()}) if files else 0


def write_key_folder(public: PublicKey, files: dict[str, bytes], folder: Path) -> None:
    """All of it or nothing."""
    matching = tomli_w.dumps({"matching": {name: getattr(public.matching, name) for name in _SETTINGS}})
    files = files | {"key.csv": write_key(public.key), "matching.toml": (_PREFACE + matching).encode()}
    try:
        if folder.exists() and any(folder.iterdir()):
            raise BadInputError(folder, "it is not empty", "Name a new folder with --out.")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.resolve().parent) as scratch:
            for path, data in files.items():
                (file := Path(scratch, "key", path)).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
            Path(scratch, "key").rename(folder.resolve())
    except OSError as error:
        raise BadInputError(folder, f"it cannot be written ({error.strerror})", "Name another with --out.") from None
