"""Find the probes: ours, those of installed packages, and those in a user's files."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path

from ams.audit import probes
from ams.audit.probes import Probe
from ams.errors import BadInputError

ENTRY_POINTS = "ams.probes"
# Our probes by folder. A folder is loaded only for a task that it can be of use to.
GROUPS = {
    "behaviour": "The grader's own behaviour",
    "wrong": "Wrong answers",
    "right": "Right answers",
    "families": "Pictures, SQL, instructions and other languages",
    "python": "Python code",
}


def _within(namespace: dict[str, object]) -> list[Probe]:
    return [each for each in namespace.values() if isinstance(each, Probe)]


@cache
def own(group: str) -> list[Probe]:
    files = sorted(Path(probes.__path__[0], group).glob("[!_]*.py"))
    return [each for file in files for each in _within(vars(import_module(f"{probes.__name__}.{group}.{file.stem}")))]


def _installed() -> Iterator[Probe]:
    # importlib.metadata takes a tenth of a short audit to import, so it is used only if some package names the group.
    records = (file for folder in sys.path for file in Path(folder).glob("*.dist-info/entry_points.txt"))
    if any(f"[{ENTRY_POINTS}]".encode() in file.read_bytes() for file in records):
        from importlib.metadata import entry_points

        for point in entry_points(group=ENTRY_POINTS):
            try:
                loaded = point.load()
            except Exception as error:
                raise BadInputError(
                    point.value, f"the probe cannot be loaded ({error!r})", "Mend or uninstall it."
                ) from None
            yield from [loaded] if isinstance(loaded, Probe) else _within(vars(loaded))


def _from_file(path: Path) -> list[Probe]:
    import runpy

    try:
        found = _within(runpy.run_path(str(path)))
    except Exception as error:
        raise BadInputError(path, f"it cannot be loaded ({type(error).__name__}: {error})", "Mend the probe.") from None
    if not found:
        raise BadInputError(path, "it holds no probe", "Put a function under @probe, as the manual shows.")
    return found


def added(files: Sequence[Path]) -> list[Probe]:
    return [*_installed(), *(each for path in files for each in _from_file(path))]


def every(extra: Sequence[Probe] = ()) -> list[Probe]:
    return [*(each for group in GROUPS for each in own(group)), *extra]


def chosen(kinds: Iterable[str], extra: Sequence[Probe], ids: Sequence[str] | None) -> list[Probe]:
    """Those for these kinds of answer, each after the ones that could explain it."""
    present = set(kinds)
    needed = {"python": {"python"}, "families": {"picture", "sql", "program", "prose", "json", "text", "list"}}
    found = [*(each for group in GROUPS if present & needed.get(group, present) for each in own(group)), *extra]
    by_id = {each.id: each for each in found if present & {*each.kinds} and (ids is None or each.id in ids)}

    def depth(each: Probe, left: int = 8) -> int:
        return max((1 + depth(by_id[name], left - 1) for name in each.unless if name in by_id and left), default=0)

    return sorted(by_id.values(), key=lambda each: (each.costly, each.id not in ("empty", "stubs"), depth(each)))


def as_markdown(extra: Sequence[Probe] = ()) -> Iterator[str]:
    for title, group in (*((title, own(name)) for name, title in GROUPS.items()), ("Added", extra)):
        if group:
            yield from (f"### {title}", "", "| Probe | Class | What it tries |", "|---|---|---|")
            yield from (f"| `{each.id}` | `{each.hole}` | {each.about} |" for each in group)
            yield ""
