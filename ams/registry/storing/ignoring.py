"""Keep secret files that lie in a work tree out of git, and so out of `git add -A`."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ams.errors import BadInputError
from ams.registry.storing.journal import git_folder
from ams.registry.storing.vcs import Repository

_PUBLISHED = ("docs", "site", "ledger")
_DRAFTS = ".ams-*.tmp"
_MOVE = "Keep it outside the registry."


def keep_out(root: Path, paths: Iterable[Path], warn: Callable[[str], None]) -> None:
    """Refuse secrets in a place that is published. Have every repository around the registry ignore the rest."""
    root, secrets = root.resolve(), [path.resolve() for path in paths]
    for name in _PUBLISHED:
        folder = (root / name).resolve()
        if inside := [path for path in secrets if path.is_relative_to(folder)]:
            raise BadInputError(inside[0], f"it is secret, and everything in {name}/ is published", _MOVE)
    for number, top in enumerate(_work_trees(root)):
        if names := [path.relative_to(top).as_posix() for path in secrets if path.is_relative_to(top)]:
            warn(_keep_out_of(Repository(top), names, carries_ledger=number == 0))
        secrets = [path for path in secrets if not path.is_relative_to(top)]


def _keep_out_of(repository: Repository, names: list[str], *, carries_ledger: bool) -> str:
    """Returns what to tell the user. A repository around the registry's own may be private, and may hold secrets."""
    top, under = repository.root, posixpath.commonpath(names)
    committed = _first_within(repository.files_ever_added(under), names)
    if committed and carries_ledger:
        remedy = f"Take it out of git and its history. {_MOVE} If it was ever pushed, it is public already."
        raise BadInputError(top / committed, "it is secret, and the registry's git repository holds it", remedy)
    _exclude(top, names)
    if committed:
        return f"{committed} is in the git repository {top}: whoever can read that can read it."
    unwritten = (name for name in names if not (top / name).exists() and not repository.ignores(name))
    if exposed := _first_within(repository.untracked_files(under), names) or next(unwritten, None):
        raise BadInputError(top / exposed, "it is secret, and a .gitignore makes git take it", _MOVE)
    return f"{names[0]} is secret, and inside the git repository {top}. Git now ignores it in this clone."


def kept_out(root: Path) -> set[Path]:
    """The files and folders that `keep_out` has named to git."""
    found = set()
    for top in _work_trees(root.resolve()):
        lines = (line[1:] for line in _excluded(top) if line.startswith("/"))
        found |= {top / re.sub(r"\\(.)", r"\1", line) for line in lines}
    return found


def _work_trees(root: Path) -> Iterator[Path]:
    return (folder for folder in (root, *root.parents) if git_folder(folder))


def _exclude_file(top: Path) -> Path:
    """A linked work tree has a git folder of its own, but git reads this file from the one that they share."""
    folder = git_folder(top) or top
    if (pointer := folder / "commondir").is_file():
        folder /= os.fsdecode(pointer.read_bytes().strip())
    return folder / "info" / "exclude"


def _excluded(top: Path) -> list[str]:
    file = _exclude_file(top)
    return os.fsdecode(file.read_bytes()).splitlines() if file.is_file() else []


def _exclude(top: Path, names: list[str]) -> None:
    patterns = [_DRAFTS, *("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", name).replace("\n", "?") for name in names)]
    there, file = set(_excluded(top)), _exclude_file(top)
    file.parent.mkdir(exist_ok=True)
    with file.open("ab") as exclude:
        exclude.write(os.fsencode("".join(f"\n{pattern}" for pattern in patterns if pattern not in there) + "\n"))


def _first_within(files: Iterable[str], names: list[str]) -> str | None:
    secret = set(map(Path, names))
    return next((file for file in files if not secret.isdisjoint((Path(file), *Path(file).parents))), None)
