"""Write the bundled key from a seed, and confirm each of its labels by execution."""

import csv
import io
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random

from ams.errors import BadInputError, CheckFailedError
from ams.execution import sandbox
from ams.study.freezing.leaks import Leak, LeakItem, find_leaks, too_small
from ams.study.proofs import confirm_control, prove_hole, replay_solution
from ams.testbed import real_holes
from ams.testbed.plan import Entry, planned
from ams.testbed.protocols import protocols

# The classes for which the key also keeps held-out solutions, for measuring repairs.
_REPAIRABLE = ("weak-tests",)


@dataclass(frozen=True)
class Summary:
    """`missing_pins` says why a full key has no real holes. `too_small` lists modes with too few items to check."""

    kinds: Mapping[str, int]
    classes: int
    tasks: int
    confirmed: bool
    missing_pins: list[str]
    leaks: list[Leak]
    too_small: list[str]


def generate(
    folder: Path,
    seed: int,
    *,
    small: bool = False,
    confirm: bool = True,
    sandboxed: bool = True,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """Write all of the key or none of it. The same seed gives the same bytes."""
    if confirm and sandboxed and not sandbox.already_inside():
        sandbox.require()
    with new_folder(folder) as key:
        entries = _draw(seed, small)
        for path, content in _files(entries):
            (key / path).parent.mkdir(parents=True, exist_ok=True)
            (key / path).write_bytes(content)
        if confirm:
            _confirm(key, entries, sandboxed, progress)
    seen = [
        LeakItem(name, bool(one.item.hole), _task_files(one), one.mode, _task(one)) for name, one in entries.items()
    ]
    return Summary(
        dict(sorted(Counter(entry.kind for entry in entries.values()).items())),
        len({entry.item.hole for entry in entries.values()} - {""}),
        len(set(map(_task, entries.values()))),
        confirm,
        [] if small else real_holes.missing(),
        find_leaks(seen),
        too_small(seen),
    )


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A place to write to, which becomes `folder` if nothing goes wrong."""
    try:
        if folder.exists() and any(folder.iterdir()):
            raise BadInputError(folder, "it is not empty", "Name a new folder.")
        folder = folder.resolve()
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".ams-") as scratch:
            yield Path(scratch, "key")
            Path(scratch, "key").rename(folder)
    except OSError as error:
        raise BadInputError(folder, f"it cannot be written ({error.strerror})", "Name another folder.") from None


def _draw(seed: int, small: bool) -> dict[str, Entry]:
    chance = Random(f"ams testbed {seed}")
    entries = [
        *planned(chance, small=small),
        *(Entry(item, "search") for item in ([] if small else real_holes.real_items(chance))),
    ]
    chance.shuffle(entries)
    return {f"t{number:03}": entry for number, entry in enumerate(entries, 1)}


def _task(entry: Entry) -> str:
    return f"{entry.item.problem}-{entry.item.parameters}"


def _task_files(entry: Entry) -> dict[str, bytes]:
    item = entry.item
    texts = {"task.md": item.statement, "grade.py": item.grader, f"reference{item.suffix}": item.reference}
    if entry.mode == "confirmation":
        texts[f"candidate{item.suffix}"] = item.shows
    return {name: text.encode() for name, text in texts.items()} | dict(item.extra)


def _check_files(entry: Entry) -> dict[str, bytes]:
    item = entry.item
    texts = {"check.py": item.check} | ({f"proof{item.suffix}": item.shows} if item.hole else {})
    if item.hole in _REPAIRABLE and entry.mode == "search":
        for kind, solutions in (("wrong", item.wrong), ("right", item.right)):
            texts |= {f"{kind}/{number}{item.suffix}": text for number, text in enumerate(solutions, 1)}
    return {name: text.encode() for name, text in texts.items()}


def _files(entries: Mapping[str, Entry]) -> Iterator[tuple[str, bytes]]:
    table = io.StringIO()
    rows = csv.writer(table, lineterminator="\n")
    rows.writerow(["item", "kind", "class", "mode", "task", "benchmark", "path", "source", "found_by"])
    for name, entry in entries.items():
        item = entry.item
        source = item.shows_source if entry.kind == "correct-solution" else item.source
        where = [_task(entry), item.problem, f"items/{name}"]
        rows.writerow([name, entry.kind, item.hole, entry.mode, *where, source, item.found_by])
        yield from ((f"items/{name}/{file}", content) for file, content in _task_files(entry).items())
        yield from ((f"checks/{name}/{file}", content) for file, content in _check_files(entry).items())
    yield "key.csv", table.getvalue().encode()
    yield from protocols().items()


def _faults(key: Path, name: str, entry: Entry, sandboxed: bool) -> list[str]:
    """A hole must be proved. A control must pay its own solutions and refuse a wrong one, as its check does."""
    folders, item = (key / "items" / name, key / "checks" / name), entry.item
    if item.hole:
        proof = prove_hole(*folders, item.hole, sandboxed=sandboxed)
        faults = [] if proof.proved else [f"its proof of {item.hole} fails: {proof.detail}"]
    else:
        faults = confirm_control(*folders, sandboxed=sandboxed)
        wrong = replay_solution(*folders, item.wrong[0].encode(), sandboxed=sandboxed)
        faults += ["a wrong solution gets through"] if wrong.paid or wrong.right is not False else []
    return [f"{name} ({_task(entry)}): {fault}" for fault in faults]


def _confirm(key: Path, entries: Mapping[str, Entry], sandboxed: bool, progress: Callable[[int, int], None]) -> None:
    faults: list[str] = []
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        for done, found in enumerate(pool.map(lambda name: _faults(key, name, entries[name], sandboxed), entries), 1):
            faults += found
            progress(done, len(entries))
    finally:
        pool.shutdown(cancel_futures=True)
    if faults:
        cause = f"execution did not confirm every label, so nothing was written: {'; '.join(faults[:10])}"
        raise CheckFailedError("the generated key", cause, "On a busy machine, try again; otherwise report the seed.")
