"""Where a ledger's bytes come from, a folder or a URL, and how they are laid out.

checkpoint          the signed head
entries/000000      256 entries to a file
files/ab/cdef...    every other file, named by its SHA-256
"""

import os
from pathlib import Path
from typing import Protocol

from ams.errors import BadInputError, CheckFailedError, UnavailableError
from ams.formats.disk import MAX_FILE_BYTES, read_file

CHECKPOINT = "checkpoint"
ENTRIES_PER_FILE = 256
DOWNLOAD_SECONDS = 300
RESTORE = "Restore the ledger from the publisher's copy."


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
        found, folders = set(), [str(self.ledger)]
        while folders:
            with os.scandir(folders.pop()) as entries:
                for each in entries:
                    if each.is_symlink():
                        raise CheckFailedError(each.path, "it is a link", RESTORE)
                    if each.is_dir():
                        folders.append(each.path)
                    else:
                        found.add(each.path[len(str(self.ledger)) + 1 :])
        return found


class Site:
    def __init__(self, url: str) -> None:
        self.url = (
            url.partition("#")[0]
            .partition("/generated/")[0]
            .removesuffix("index.html")
            .rstrip("/")
            .removesuffix("/ledger")
        )

    def where(self, path: str) -> str:
        return f"{self.url}/ledger/{path}"

    def read(self, path: str) -> bytes:
        from ams.tlog.web import fetch

        status, body = fetch(self.where(path), timeout=DOWNLOAD_SECONDS, limit=MAX_FILE_BYTES)
        if status in (404, 410):
            raise CheckFailedError(self.where(path), "it is missing", "Give the address of the site's home page.")
        if status != 200:
            raise UnavailableError(self.where(path), f"the server answered with HTTP status {status}", "Try again.")
        return body


def open_source(location: str | Path) -> Folder | Site:
    if is_url(location):
        return Site(str(location))
    path = Path(location)
    return Folder(path.parent if path.name == "ledger" and (path / CHECKPOINT).is_file() else path)
