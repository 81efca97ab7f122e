"""Where a ledger's bytes come from, a folder or a URL, and how they are laid out.

checkpoint          the signed head
entries/000000      256 entries to a file
files/ab/cdef...    every other file, named by its SHA-256
"""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Protocol

from ams.errors import BadInputError, CheckFailedError, UnavailableError
from ams.formats.disk import LITTER, MAX_FILE_BYTES, read_file
from ams.registry.storing import home

CHECKPOINT = "checkpoint"
ENTRIES_PER_FILE = 256
DOWNLOAD_SECONDS = 300
DOWNLOAD_RETRIES = 4
RESTORE = "Restore the ledger from the publisher's copy; the publisher does that with `ams doctor`."
UPDATING = "Try again in ten minutes, when caches have caught up. If it stays so, tell the publisher."


def entries_path(number: int) -> str:
    return f"entries/{number:06}"


def entries_paths(size: int) -> list[str]:
    return [entries_path(number) for number in range(-(-size // ENTRIES_PER_FILE))]


def file_path(digest: str) -> str:
    return f"files/{digest[:2]}/{digest[2:]}"


def is_url(location: object) -> bool:
    return str(location).startswith(("http://", "https://"))


class Source(Protocol):
    def where(self, path: str) -> str: ...

    def read(self, path: str) -> bytes: ...


class Folder:
    def __init__(self, registry: Path) -> None:
        self.ledger = registry / "ledger"
        if not self.ledger.is_dir() and not (registry / "ams.toml").is_file():
            remedy = "Name the folder that holds ledger/ (with -C for most commands), or make one with `ams init`."
            raise BadInputError(registry, "it is not a registry", remedy)

    def where(self, path: str) -> str:
        return f"{self.ledger!s}/{path}"

    def read(self, path: str) -> bytes:
        file = self.where(path)
        # Plain strings, since a large ledger has tens of thousands of small files.
        if not os.path.isfile(file):  # noqa: PTH113
            raise CheckFailedError(file, "it is missing", RESTORE)
        try:
            return read_file(file)
        except BadInputError as error:
            raise CheckFailedError(file, error.cause, RESTORE) from None

    def listing(self) -> set[str]:
        """Every file there is. A link is refused, since what it shows is not in the ledger."""
        found, folders = set(), [""]
        while folders:
            with os.scandir(self.where(folder := folders.pop())) as entries:
                for each in entries:
                    if each.is_symlink():
                        raise CheckFailedError(each.path, "it is a link", RESTORE)
                    if each.is_dir():
                        folders.append(f"{folder}{each.name}/")
                    elif each.name not in LITTER:
                        found.add(folder + each.name)
        return found


class Site:
    """A published site. Files of its ledger that can never change are kept in the private home, and fetched once.

    `reused` are those that came from there. They are checked like any other.
    """

    def __init__(self, url: str) -> None:
        self.url = (
            url.partition("#")[0]
            .partition("/generated/")[0]
            .removesuffix("index.html")
            .rstrip("/")
            .removesuffix("/ledger")
        )
        self.reused: set[str] = set()
        self._coming: dict[str, Future[bytes | None]] = {}
        self._past_caches = False

    def where(self, path: str) -> str:
        return f"{self.url}/ledger/{path}"

    def fetch(self, path: str, *, past_caches: bool = False) -> bytes | None:
        """Any file, by its path from the site's root. None if the site says that it has no such file."""
        from ams.tlog.web import fetch

        url, fresh = f"{self.url}/{path}", past_caches or self._past_caches
        status, body = fetch(url, timeout=DOWNLOAD_SECONDS, limit=MAX_FILE_BYTES, retries=DOWNLOAD_RETRIES, fresh=fresh)
        if status not in (200, 404, 410):
            raise UnavailableError(url, f"the server answered with HTTP status {status}", "Try again later.")
        return body if status == 200 else None

    def fetch_all(self, paths: Iterable[str]) -> Iterator[bytes | None]:
        """`fetch` for each path, side by side. The answers come in the order asked."""
        with _downloads() as pool:
            yield from pool.map(self.fetch, paths)

    def read(self, path: str) -> bytes:
        coming = self._coming.pop(path, None)
        return (coming.result() if coming else None) or self._kept(path) or self._download(path)

    @contextmanager
    def fetching_ahead(self, paths: Sequence[str]) -> Iterator[None]:
        """Fetch files that will be read, and will never change, side by side while the body of the `with` runs."""

        def bring(path: str) -> bytes | None:
            data = self._download(path)
            return None if self._keep(path, data) else data  # Only what cannot wait on disk waits in memory.

        kept = {path for path in paths if self._copy(path).is_file()}
        self.reused |= kept
        with _downloads() as pool:
            self._coming |= {path: pool.submit(bring, path) for path in paths if path not in kept}
            try:
                yield
            finally:
                self._coming.clear()

    def start_afresh(self) -> None:
        """Drop what was fetched before, and ask caches on the way to do the same."""
        shutil.rmtree(self._copies, ignore_errors=True)
        self.reused.clear()
        self._past_caches = True

    def _download(self, path: str) -> bytes:
        """A missing or wrong file is believed only when it comes back the same, since a download can be cut off."""
        data = self.fetch(f"ledger/{path}")
        for _ in range(DOWNLOAD_RETRIES):
            if data is not None and _fits(path, data):
                return data
            before, data = data, self.fetch(f"ledger/{path}", past_caches=True)
            if data == before:
                break
        else:
            raise UnavailableError(self.where(path), "it came with other bytes each time", "Try again later.")
        if data is None:
            remedy = "Give the address of the site's home page." if path == CHECKPOINT else "Tell the publisher."
            raise CheckFailedError(self.where(path), "it is missing", remedy)
        return data

    @cached_property
    def _copies(self) -> Path:
        return home.home() / "fetched" / home.file_hash(self.url.encode(errors="replace"))

    def _copy(self, path: str) -> Path:
        return self._copies / path.replace("/", "-")

    def _kept(self, path: str) -> bytes | None:
        with suppress(OSError):
            if _fits(path, data := self._copy(path).read_bytes()):
                return data
        self.reused.discard(path)
        return None

    def _keep(self, path: str, data: bytes) -> bool:
        with suppress(OSError):
            (home.folder("fetched") / self._copies.name).mkdir(exist_ok=True)
            self._copy(path).write_bytes(data)
            return _fits(path, data)
        return False


def _fits(path: str, data: bytes) -> bool:
    """Whether these could be the bytes of that file. Entries and checkpoints are whole lines."""
    return path == file_path(home.file_hash(data)) if path.startswith("files/") else data.endswith(b"\n")


@contextmanager
def _downloads() -> Iterator[ThreadPoolExecutor]:
    from ams.tlog.web import CONNECTIONS

    pool = ThreadPoolExecutor(CONNECTIONS)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def open_source(location: str | Path) -> Folder | Site:
    if is_url(location):
        return Site(str(location))
    path = Path(location)
    inside = (path.name == "ledger" and (path / CHECKPOINT).is_file()) or (path.name == "index.html" and path.is_file())
    return Folder(path.parent if inside else path)
