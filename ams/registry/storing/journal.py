"""Change several files of a ledger at once, or none, whenever the process dies.

New files are written to `draft/` inside the git folder. Renaming that to `pending/` is the moment at which the change
happens; whoever holds the lock next moves what is left in it into place.
"""

import os
import re
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ams.errors import UnavailableError
from ams.formats.archive import Content
from ams.formats.disk import write_file
from ams.registry.storing.source import CHECKPOINT

LOCK_SECONDS = 120
_STAGED = re.compile(r"(remove-)?(checkpoint|entries-[0-9]{6}|files-[0-9a-f]{2}-[0-9a-f]{62})")


def git_folder(registry: Path) -> Path | None:
    marker = registry / ".git"
    if marker.is_file():
        marker = registry / marker.read_text(errors="replace").removeprefix("gitdir:").strip()
    return marker if marker.is_dir() else None


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Journal:
    def __init__(self, registry: Path, git: Path) -> None:
        self.ledger, self.work = registry / "ledger", git / "ams"
        self._uncommitted = self.work / "uncommitted"

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.work.mkdir(exist_ok=True)
        try:
            with FileLock(self.work / "lock", timeout=LOCK_SECONDS):
                self._finish()
                yield
        except Timeout:
            cause = f"another ams command has held the lock for {LOCK_SECONDS} s"
            raise UnavailableError(self.ledger, cause, "Wait for it to end, and try again.") from None

    def write(
        self, files: Mapping[str, Content], remove: Collection[str] = (), first: Callable[[], None] = lambda: None
    ) -> None:
        """Call with the lock held. `first` runs once the draft is whole, and the change happens only if it succeeds."""
        draft = self.work / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        try:
            draft.mkdir()
            for path, content in files.items():
                staged = draft / path.replace("/", "-")
                if isinstance(content, bytes):
                    staged.write_bytes(content)
                else:
                    shutil.copyfile(content, staged)
                _sync(staged)
                (self.ledger / path).parent.mkdir(parents=True, exist_ok=True)
            for path in remove:
                (draft / f"remove-{path.replace('/', '-')}").touch()
            self.note_uncommitted([f"ledger/{path}" for path in (*files, *remove)])
            _sync(draft)
            first()
            draft.rename(self.work / "pending")
        except OSError as error:
            shutil.rmtree(draft, ignore_errors=True)
            remedy = "Nothing was recorded. Free some space or mend the permissions, and try again."
            raise UnavailableError(self.ledger, f"it cannot be written ({error.strerror})", remedy) from None
        _sync(self.work)
        self._finish()

    def drafted(self) -> bytes | None:
        """The checkpoint of a change that a killed command had drafted."""
        path = self.work / "draft" / CHECKPOINT
        return path.read_bytes() if path.is_file() else None

    def settle_draft(self, *, adopt: bool) -> None:
        if adopt:
            (self.work / "draft").rename(self.work / "pending")
            self._finish()
        else:
            shutil.rmtree(self.work / "draft")

    def _finish(self) -> None:
        pending = self.work / "pending"
        if not pending.is_dir():
            return
        folders = set()
        for staged in sorted(pending.iterdir(), key=lambda staged: staged.name == CHECKPOINT):
            if name := _STAGED.fullmatch(staged.name):
                target = self.ledger / name[2].replace("-", "/")
                target.parent.mkdir(parents=True, exist_ok=True)
                folders.add(target.parent)
                if name[1]:
                    target.unlink(missing_ok=True)
                else:
                    staged.replace(target)
        for folder in folders:
            _sync(folder)
        shutil.rmtree(pending)

    def uncommitted(self) -> list[str]:
        return self._uncommitted.read_text().splitlines() if self._uncommitted.is_file() else []

    def note_uncommitted(self, paths: Collection[str]) -> None:
        write_file(self._uncommitted, "\n".join(sorted({*self.uncommitted(), *paths})).encode())

    def note_committed(self) -> None:
        self._uncommitted.unlink(missing_ok=True)


@contextmanager
def at_rest(registry: Path) -> Iterator[None]:
    """Keep writers out while a ledger is read. A copy that is never written to, or cannot be, needs no lock."""
    git = git_folder(registry)
    with ExitStack() as held:
        if git and (git / "ams").is_dir():
            with suppress(OSError):
                held.enter_context(Journal(registry, git).locked())
        yield
