"""Git carries the ledger, and proves nothing about it."""

import os
import shlex
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ams.errors import CheckFailedError, UnavailableError
from ams.formats.disk import LITTER, write_file
from ams.registry.storing.journal import Journal, git_folder

FETCH_SECONDS = 30
OLDEST_GIT = (2, 28)
# The last commit that ams made in this clone. No reset or rebase moves it.
RECORDED = "refs/ams/recorded"
# Git must neither change a byte of the ledger nor write conflict markers into it.
ATTRIBUTES = ("/ledger/** -text -filter -ident", "/ledger/** -merge")
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_FALLBACK_USER = ("user.name=ams", "user.email=ams@localhost")
# Set by a hook or a wrapper, these would point git at some other repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_LEDGER = ("ledger", *(f":(exclude)*/{name}" for name in LITTER))


def add_lines(path: Path, lines: Iterable[str]) -> None:
    """To a file, such as .gitignore, that may have lines of the user's."""
    before = path.read_bytes().splitlines() if path.exists() else []
    if missing := [line for line in map(str.encode, lines) if line not in before]:
        write_file(path, b"\n".join([*before, *missing, b""]))


class Repository:
    def __init__(self, root: Path) -> None:
        try:
            from git import Git
        except ImportError:
            remedy = "Install git; only verifying works without it."
            raise UnavailableError(root, "git is not installed", remedy) from None
        for name in _REDIRECTS:
            os.environ.pop(name, None)
        self.root, self._git = root, Git(root)
        self._git.update_environment(GIT_TERMINAL_PROMPT="0", GIT_LITERAL_PATHSPECS="0", LC_ALL="C", GIT_EDITOR="true")
        if os.environ.get("AMS_LOOPBACK_ONLY"):
            self._git.update_environment(GIT_ALLOW_PROTOCOL="file")

    def run(self, *words: str, remedy: str = "Mend that, and use `ams doctor`.", timeout: float | None = None) -> str:
        status, output, said = self._execute(words, timeout)
        if status:
            doing = next(word for word in words if word != "-c" and "=" not in word)
            said = " ".join((said or os.fsdecode(output)).split())
            raise UnavailableError(self.root, f"`git {doing}` failed ({said})", remedy)
        return os.fsdecode(output).removesuffix("\n")

    def ask(self, *words: str) -> str | None:
        """The answer to a question to which git may say no."""
        status, output, _ = self._execute(words)
        return None if status else os.fsdecode(output).removesuffix("\n")

    def _execute(self, words: Iterable[str], timeout: float | None = None) -> tuple[int, bytes, str]:
        options = {"with_extended_output": True, "with_exceptions": False, "stdout_as_string": False}
        done: tuple[int, bytes, str] = self._git.execute(  # type: ignore[call-overload]
            ["git", *words], kill_after_timeout=timeout, strip_newline_in_stdout=False, **options
        )
        if done[0] and ("dubious ownership" in done[2] or "unsafe repository" in done[2]):
            trust = f"git config --global --add safe.directory {shlex.quote(str(self.root.resolve()))}"
            remedy = f"Work as its owner or, if you trust them, run `{trust}`."
            raise UnavailableError(self.root, "git refuses it, because another user owns it", remedy)
        return done

    def version(self) -> tuple[int, ...]:
        return self._git.version_info

    def create(self) -> None:
        remedy = "Check the folder's permissions, and that git is {}.{} or newer.".format(*OLDEST_GIT)
        self.run("init", "--quiet", "--initial-branch=main", remedy=remedy)

    def branch(self) -> str:
        """Empty on a detached HEAD."""
        return self.run("branch", "--show-current")

    def operation(self) -> str | None:
        """The merge, rebase or the like that git is in the middle of."""
        folder = git_folder(self.root) or self.root
        return next((name for marker, name in _OPERATIONS.items() if (folder / marker).exists()), None)

    def obstacle(self) -> str | None:
        """Why a commit made now could be dropped."""
        if operation := self.operation():
            return f"git is in the middle of `git {operation}`"
        return None if self.branch() else "git is on no branch (a detached HEAD)"

    def names(self, command: str, *words: str) -> list[str]:
        return [name for name in self.run(command, "-z", *words).split("\0") if name]

    def files_ever_added(self, under: str) -> list[str]:
        """Those that are staged, or in a commit of any branch."""
        paths = ("--", f":(literal){under or '.'}", ":(exclude)ledger")
        history = self.names("log", "--branches", "--remotes", "--format=", "--name-only", "--no-renames", *paths)
        return [*self.names("ls-files", *paths), *history]

    def untracked_files(self, under: str) -> list[str]:
        return self.names("ls-files", "--others", "--exclude-standard", "--", f":(literal){under or '.'}")

    def ignores(self, name: str) -> bool:
        return self.ask("check-ignore", "--quiet", "--", f"./{name}") is not None

    def read(self, revision: str, path: str) -> bytes | None:
        status, output, _ = self._execute(("cat-file", "blob", f"{revision}:{path}"))
        return None if status else output

    def fetch(self, remedy: str) -> None:
        for remote in self.run("remote").splitlines():
            self.run("fetch", "--quiet", "--", remote, remedy=remedy, timeout=FETCH_SECONDS)

    def published(self) -> list[str]:
        """The main branch of each remote, and the one named like this branch, as they were last fetched."""
        branches = self.run("for-each-ref", "--format=%(refname)", "refs/remotes").splitlines()
        wanted = ("main", "master", "HEAD", self.branch()) if branches else ()
        return [name for branch in dict.fromkeys(wanted) for name in branches if name.split("/", 3)[-1] == branch]

    def has_uncommitted_ledger(self) -> bool:
        return bool(self.run("status", "--porcelain", "--ignored", "--untracked-files=all", "--", *_LEDGER))

    def as_author(self, *words: str, remedy: str = "Mend that, and use `ams doctor`.") -> None:
        """Run a command that commits, even where git knows no user."""
        known = self.ask("config", "--get-regexp", r"^user\.(name|email)$") or ""
        options = ["commit.gpgSign=false", *(pair for pair in _FALLBACK_USER if pair.split("=")[0] not in known)]
        self.run(*(word for option in options for word in ("-c", option)), *words, remedy=remedy)

    def commit(self, journal: Journal, message: str) -> None:
        """Commit all of ledger/ as it stands, and nothing else that the user has staged. Call with the lock held."""
        remedy = "The ledger itself is recorded, and `ams doctor` or the next recording command commits it."
        add_lines(self.root / ".gitattributes", ATTRIBUTES)
        others = [
            path for path in journal.uncommitted() if not path.startswith("ledger") and (self.root / path).exists()
        ]
        paths = ("--", ".gitattributes", *others, *_LEDGER)
        with self.changing(journal):
            self.run("add", "--all", "--force", *paths, remedy=remedy)
            only = () if self.operation() == "merge" else ("--only", *paths)
            self.as_author("commit", "--quiet", "--no-verify", "--allow-empty", "-m", message, *only, remedy=remedy)
            self.run("update-ref", RECORDED, "HEAD", remedy=remedy)
        journal.note_committed()

    @contextmanager
    def changing(self, journal: Journal) -> Iterator[None]:
        """Leaves a mark if the process dies meanwhile, by which the next knows that git's locks are stale."""
        if (marker := journal.work / "committing").exists():
            _clear_stale_locks(journal.work.parent)
        marker.touch()
        try:
            yield
        except Exception:
            marker.unlink(missing_ok=True)
            raise
        marker.unlink(missing_ok=True)

    def close(self) -> None:
        self._git.clear_cache()

    def source(self, revision: str) -> "Commit":
        return Commit(revision, lambda name: self._git.get_object_data(name)[3])


def _clear_stale_locks(folder: Path) -> None:
    """Give the git of a killed command time to end, then clear what it left."""
    deadline = time.monotonic() + 2
    while locks := [*folder.glob("*.lock"), *folder.glob("refs/heads/**/*.lock"), *folder.glob("refs/ams/*.lock")]:
        if time.monotonic() > deadline:
            for lock in locks:
                lock.unlink(missing_ok=True)
        time.sleep(0.02)


class Commit:
    """The ledger as one commit holds it. Close its repository afterwards."""

    def __init__(self, revision: str, read_object: Callable[[str], bytes]) -> None:
        self.revision, self._read_object = revision, read_object

    def where(self, path: str) -> str:
        return f"{self.revision}:ledger/{path}"

    def read(self, path: str) -> bytes:
        try:
            return self._read_object(self.where(path))
        except ValueError:
            raise CheckFailedError(self.where(path), "it is missing") from None
