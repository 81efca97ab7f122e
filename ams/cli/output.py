"""Printing. Everything passes through `plain`, so users' text cannot drive the terminal."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_steps_shown: list[str] = []


def plain(text: object) -> str:
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def one_line(text: object) -> str:
    return plain(text).replace("\n", "\\n")


def _print(text: str) -> None:
    """A reader that has had enough, such as `head`, must not turn the exit code into a verdict."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def say(text: object = "") -> None:
    _print(plain(text))


def warn(text: object) -> None:
    with suppress(BrokenPipeError):
        print(plain(text), file=sys.stderr)


def next_step(text: str) -> None:
    """Only the first is shown, so that a command that wrote a statement gives that step in place of its usual one."""
    if not _steps_shown:
        _steps_shown.append(text)
        warn(f"Next: {text}")


def say_json(value: object) -> None:
    import json

    import msgspec

    _print(json.dumps(msgspec.to_builtins(value), indent=2, allow_nan=False))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, right: Sequence[int] = ()) -> None:
    """Print aligned columns; those whose positions are in `right` are aligned right."""
    from rich.cells import cell_len

    lines = [[one_line(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [gaps[at] + cell if at in right else cell + gaps[at] for at, cell in enumerate(line)]
        _print("  ".join(cells).rstrip())


def _progress_lines(label: str) -> Callable[[int, int], None]:
    """For a log: a line for each tenth of the work or each half minute, and none for work that is quick."""
    shown, last = 0, time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal shown, last
        waited = time.monotonic() - last
        if waited >= 30 or (waited >= 2 and 10 * (done - shown) >= total):
            shown, last = done, time.monotonic()
            warn(f"{one_line(label)}: {done:,} of {total:,} done.")

    return report


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total) that shows progress on standard error: a bar, or lines in a log."""
    if not sys.stderr.isatty():
        yield _progress_lines(label)
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(one_line(label)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
