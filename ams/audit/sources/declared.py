"""The solutions that a `[spec]` lists as wrong or right."""

from pathlib import Path

from ams.errors import BadInputError
from ams.execution.task import MAX_TEXT_BYTES, Declared


def read_solution(path: Path) -> str:
    """A solution is bytes, and may be an image; those that are not UTF-8 are carried through unchanged."""
    if not path.is_file() or path.stat().st_size > MAX_TEXT_BYTES:
        raise BadInputError(path, "it is not a file of at most 1 MiB", "Name the file that holds the solution.")
    return path.read_bytes().decode(errors="surrogateescape")


def listed_solutions(declared: Declared, file: Path) -> list[tuple[bool, str, int | None]]:
    """Whether each is right, its text, and its row if it has one."""
    found: list[tuple[bool, str, int | None]] = []
    for right, entries in ((False, declared.wrong), (True, declared.right)):
        for entry in entries:
            if isinstance(entry, str):
                found.append((right, entry, None))
            elif (entry.reply is None) == (entry.file is None):
                raise BadInputError(file, "a listed solution needs one of `reply` and `file`", "Give exactly one.")
            else:
                text = read_solution(file.parent / entry.file) if entry.file else entry.reply or ""
                found.append((right, text, entry.row))
    return found
