"""Git carries the ledger, and proves nothing about it."""

import os
import re
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ams.errors import UnavailableError
from ams.registry.journal import Journal, git_folder

if TYPE_CHECKING:
    from git import Git

FETCH_SECONDS = 30
_FALLBACK_USER = ("user.name=ams", "user.email=ams@localhost")
# Set by a hook or a wrapper, these would point git at some other repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


@contextmanager
def _git(root: Path, doing: str, remedy: str) -> Iterator["Git"]:
    try:
        from git import CommandError, Git
    except ImportError:
        raise UnavailableError(root, "git is not installed", "Install git; only verifying works without it.") from None
    for name in _REDIRECTS:
        os.environ.pop(name, None)
    git = Git(root)
    git.update_environment(GIT_TERMINAL_PROMPT="0", GIT_LITERAL_PATHSPECS="1")
    if os.environ.get("AMS_LOOPBACK_ONLY"):
        git.update_environment(GIT_ALLOW_PROTOCOL="file")
    try:
        yield git
    except CommandError as error:
        said = " ".join(f"{error.stderr or error.stdout}".split()).removeprefix("stderr: ")
        raise UnavailableError(root, f"git could not {doing} ({said})", remedy) from None


def create(root: Path) -> None:
    with _git(root, "make a repository", "Check the folder's permissions.") as git:
        git.init("--quiet", "--initial-branch=main")


def commit(root: Path, journal: Journal, message: str) -> None:
    """Commit what appends have changed, and nothing else that the user has staged. Call with the lock held."""
    if not (paths := journal.uncommitted()):
        return
    marker = journal.work / "committing"
    if marker.exists():
        _clear_stale_locks(journal.work.parent)
    remedy = "The ledger itself is recorded, and the next recording command commits it."
    with _git(root, "commit", remedy) as git, tempfile.NamedTemporaryFile("w") as listing:
        if gone := [path for path in paths if not (root / path).exists()]:
            tracked = git.ls_tree("-r", "--name-only", "HEAD", "--", *gone, with_exceptions=False).splitlines()
            git.update_index("--remove", "--", *gone)
            paths = sorted(set(paths).difference(gone).union(tracked))
        marker.touch()
        try:
            listing.write("\n".join(path for path in paths if path not in gone))
            listing.flush()
            git.add("--force", f"--pathspec-from-file={listing.name}")
            listing.write("".join(f"\n{path}" for path in paths if path in gone))
            listing.flush()
            known = git.config("--get-regexp", r"^user\.(name|email)$", with_exceptions=False)
            options = ["commit.gpgSign=false", *(pair for pair in _FALLBACK_USER if pair.split("=")[0] not in known)]
            only = f"--pathspec-from-file={listing.name}"
            git(c=options).commit("--quiet", "--no-verify", "--allow-empty", "-m", message, "--only", only)
        except Exception:
            marker.unlink()
            raise
    journal.note_committed()
    marker.unlink()


def _clear_stale_locks(folder: Path) -> None:
    """An earlier command died while git ran. Give that git time to end, then clear what it left."""
    deadline = time.monotonic() + 2
    while locks := [*folder.glob("*.lock"), *folder.glob("refs/heads/**/*.lock")]:
        if time.monotonic() > deadline:
            for lock in locks:
                lock.unlink(missing_ok=True)
        time.sleep(0.02)


def keep_out(root: Path, paths: Iterable[Path], warn: Callable[[str], None]) -> None:
    """Have git ignore secret files that lie in the work tree, so that `git add -A` does not publish them."""
    top, folder = root.resolve(), git_folder(root)
    inside = [real.relative_to(top).as_posix() for real in map(Path.resolve, paths) if real.is_relative_to(top)]
    if not (folder and inside):
        return
    (folder / "info").mkdir(exist_ok=True)
    with (folder / "info" / "exclude").open("a") as exclude:
        exclude.writelines("\n/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path).replace("\n", "?") for path in inside)
        exclude.write("\n")
    with _git(root, "list its files", "Check the repository.") as git:
        tracked = git.ls_files("--", inside[0])
    if tracked:
        warn(f"{inside[0]} is tracked by the registry's git repository: whoever can read that can read it.")
    else:
        warn(f"{inside[0]} is secret, and inside the registry. Git now ignores it in this clone.")


def remote_checkpoints(root: Path) -> dict[str, bytes]:
    """The checkpoint on this branch, and on the main one, of each remote, freshly fetched."""
    remedy = "Without it this clone might sign a fork. Go online, or if you know it is current, give --assume-current."
    found = {}
    with _git(root, "fetch", remedy) as git:
        for remote in git.remote().splitlines():
            git.fetch("--quiet", "--", remote, kill_after_timeout=FETCH_SECONDS)
            for branch in {"HEAD", "main", git.branch("--show-current") or "main"}:
                name = f"refs/remotes/{remote}/{branch}:ledger/checkpoint"
                if text := git.show(name, with_exceptions=False, stdout_as_string=False):
                    found[f"{remote}/{branch}"] = text + b"\n"
    return found
