"""Gather the files and folders that a user names as a plan or a result, and the git commit that they come from."""

import os
import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from ams.errors import BadInputError
from ams.formats.archive import is_safe_name
from ams.formats.disk import read_file
from ams.formats.front_matter import MARKDOWN
from ams.records.kinds.registrations import MAX_FILES
from ams.registry.storing import home

if TYPE_CHECKING:
    from git import Git

MAX_TOTAL_BYTES, MAX_NAME_CHARACTERS = 512 << 20, 300
_CLUTTER = {".git", ".DS_Store", "__pycache__", "Thumbs.db", "desktop.ini"}
_MAIN_STEMS = ("plan", "preregistration", "result", "results", "report", "readme")
_PROSE = (*MARKDOWN, ".pdf", ".txt", ".docx", ".odt", ".tex")
_FULL_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True)
class Gathered:
    """`paths` and `contents` go by the name under which each file is recorded. `named` is what the user gave."""

    named: list[Path]
    paths: dict[str, Path]
    contents: dict[str, bytes]

    @property
    def first(self) -> Path:
        return self.named[0]

    def main(self, passing_over: Container[str] = ()) -> str:
        """The file that was named first, or in a folder the one likeliest to be read first.

        Files whose hash is in `passing_over` come last, so that a result is not led by its plan.
        """
        if not self.first.is_dir():
            return next(iter(self.paths))

        def rank(name: str) -> tuple[object, ...]:
            path = PurePosixPath(name.lower())
            stem = _MAIN_STEMS.index(path.stem) if path.stem in _MAIN_STEMS else len(_MAIN_STEMS)
            kind = _PROSE.index(path.suffix) if path.suffix in _PROSE else len(_PROSE)
            unfit = not self.contents[name] or home.file_hash(self.contents[name]) in passing_over
            return unfit, kind == len(_PROSE), len(path.parts), stem, kind, name

        return min(self.paths, key=rank)

    def hashes(self, leaving_out: str) -> dict[str, str]:
        return {name: home.file_hash(data) for name, data in sorted(self.contents.items()) if name != leaving_out}


def gather(given: Path | Sequence[Path], registry: Path, warn: Callable[[str], None]) -> Gathered:
    """A folder's hidden files, and those that git ignores, are left out unless they are named themselves."""
    named = [given] if isinstance(given, Path) else list(given)
    first = Path(os.path.abspath(named[0]))  # noqa: PTH100
    base = first if len(named) == 1 and first.is_dir() else first.parent
    paths: dict[str, Path] = {}
    left_out: list[Path] = []
    for path in named:
        whole = Path(os.path.abspath(path))  # noqa: PTH100
        top = whole.relative_to(base) if whole.is_relative_to(base) else Path(whole.name)
        for file in _files_in(path, registry, left_out) if path.is_dir() else [path]:
            name = (top / file.relative_to(path)).as_posix()
            _require_fit(name, file, paths)
            paths[name] = file
    if left_out:
        more = f" and {len(left_out) - 10:,} more" if left_out[10:] else ""
        warn(f"Left out, as hidden or ignored by git: {', '.join(map(str, left_out[:10]))}{more}. Name one to add it.")
    if not paths:
        raise BadInputError(named[0], "it holds no file to record", "Name another folder.")
    if len(paths) > 1 and sum(path.stat().st_size for path in paths.values() if path.is_file()) > MAX_TOTAL_BYTES:
        raise BadInputError(named[0], "the files hold more than 512 MiB, the limit", "Leave out the large data.")
    return Gathered(named, paths, {name: read_file(path) for name, path in paths.items()})


def _require_fit(name: str, file: Path, others: dict[str, Path]) -> None:
    if len(others) >= MAX_FILES:
        raise BadInputError(file, f"there are more than {MAX_FILES:,} files, the limit", "Name fewer, or zip some.")
    if name in others and others[name].resolve() != file.resolve():
        raise BadInputError(file, f"it and {others[name]} would both be recorded as {name}", "Rename one.")
    if len(name) > MAX_NAME_CHARACTERS or not is_safe_name(name):
        raise BadInputError(file, "its path has a backslash, or more than 300 characters", "Rename it.")


def _files_in(folder: Path, registry: Path, left_out: list[Path]) -> Iterator[Path]:
    for what, own in ("the registry's ledger", registry / "ledger"), ("the private home", home.home()):
        if own.resolve().is_relative_to(folder.resolve()):
            raise BadInputError(folder, f"it holds {what}", "Name the files, or a folder that holds only them.")
    ignored = _ignored(folder)
    for parent, folders, files in os.walk(folder, onerror=_unreadable):
        for name in sorted([*folders, *files]):
            path = Path(parent, name)
            if name in _CLUTTER or name.startswith((".", "~$")) or path.relative_to(folder) in ignored:
                left_out += [] if name in _CLUTTER else [path]
                folders[:] = [each for each in folders if each != name]
            elif path.is_symlink() or not (path.is_file() or path.is_dir()):
                raise BadInputError(path, "it is a link or a special file", "Put the file itself there.")
            elif path.is_file():
                yield path


def _unreadable(error: OSError) -> None:
    raise BadInputError(error.filename, f"it cannot be read ({error.strerror})", "Check its permissions.")


def _git(folder: Path) -> "Git":
    from git import Git

    git = Git(folder)
    git.update_environment(GIT_LITERAL_PATHSPECS="1")
    return git


def _ignored(folder: Path) -> set[Path]:
    """Where git ignores the folder itself, as it often does one of results, naming it overrules that."""
    options = "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    listed = {Path(name) for name in _git(folder).ls_files(*options, with_exceptions=False).split("\0") if name}
    return set() if Path() in listed else listed


def resolve_commit(revision: str, gathered: Gathered) -> str:
    """The commit's full name. Every gathered file that it holds must be as it has it.

    The code may be in a repository that is not at hand, so a full name that none here knows is taken as given.
    """
    folders = dict.fromkeys(path.absolute().parent for path in gathered.paths.values())
    for folder in folders:
        git = _git(folder)
        asked = "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
        if not (commit := str(git.rev_parse(*asked, with_exceptions=False))):
            continue
        top = Path(git.rev_parse("--show-toplevel"))
        differing = git.diff("-z", "--name-only", "--no-relative", "--diff-filter=MT", commit, "--").split("\0")
        changed = {top / name for name in differing}
        if stale := [path for path in gathered.paths.values() if path.resolve() in changed]:
            raise BadInputError(stale[0], f"it differs from commit {commit[:12]}", "Commit it, and name that commit.")
        return commit
    if _FULL_COMMIT.fullmatch(revision.lower()):
        return revision.lower()
    remedy = "Name files in that repository, or give all 40 digits of the commit."
    raise BadInputError("--commit", f"no git repository of these files has a commit {revision!r}", remedy)
