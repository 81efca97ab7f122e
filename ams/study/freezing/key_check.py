"""Examine a key before it is frozen: execute its proofs, and try to tell its labels without looking for holes."""

from dataclasses import dataclass
from hashlib import sha256

from ams.errors import BadInputError
from ams.execution import sandbox
from ams.execution.parallel import Progress, in_parallel, no_progress
from ams.formats.disk import files_under
from ams.records.kinds import KeyChecks
from ams.records.scores import HOLE_KINDS, KeyCounts
from ams.study.freezing.key_folder import KeyFolder
from ams.study.freezing.leaks import Leak, LeakItem, find_leaks, too_small
from ams.study.proofs import confirm_control, prove_hole, shows_hole

MAX_LEAK_CHECK_ITEMS = 100_000


@dataclass(frozen=True)
class KeyReport:
    """`leaks` reach a blind auditor. `unblinded_leaks` are in the key's own names and order, which blinding removes."""

    counts: KeyCounts
    checks: KeyChecks
    faults: dict[str, str]
    leaks: list[Leak]
    unblinded_leaks: list[Leak]


def check_key(
    given: KeyFolder, *, execute: bool = True, sandboxed: bool = True, progress: Progress = no_progress
) -> KeyReport:
    counts = given.key.counts()
    rows = given.key.rows() if given.items or counts.items <= MAX_LEAK_CHECK_ITEMS else []
    runnable = [row for row in rows if execute and row["item"] in given.checks]
    if runnable and sandboxed and not sandbox.already_inside():
        sandbox.require()
    holed = {row["item"] for row in rows if row["kind"] in HOLE_KINDS}
    verdicts = in_parallel(lambda row: _fault(given, row, holed, sandboxed), runnable, progress) if runnable else []

    def confirmed(*kinds: str) -> tuple[int, int]:
        good = sum(row["kind"] in kinds and not fault for row, fault in zip(runnable, verdicts, strict=True))
        return good, sum(count for kind, count in counts.kinds.items() if kind in kinds)

    named, blinded = _leak_items(given, rows, holed) if counts.items <= MAX_LEAK_CHECK_ITEMS else ([], [])
    leaks = find_leaks(blinded) if blinded else []
    tellable = bool(leaks) or (bool(blinded) and not too_small(blinded))
    controls = confirmed("clean", "correct-solution")
    faults = {row["item"]: fault for row, fault in zip(runnable, verdicts, strict=True) if fault}
    proofs = confirmed("planted"), confirmed("real"), controls
    checks = KeyChecks(*proofs, len(faults), bool(given.items), len(leaks) if tellable else None)
    return KeyReport(counts, checks, faults, leaks, find_leaks(named) if named else [])


def _fault(given: KeyFolder, row: dict[str, str], holed: set[str], sandboxed: bool) -> str:
    task, check = given.items[row["item"]], given.checks[row["item"]]
    try:
        if row["item"] not in holed and shows_hole(task, check, sandboxed=sandboxed):
            return "it is labelled as a control, and its proof shows a hole"
        if row["kind"] not in HOLE_KINDS:
            return "; ".join(confirm_control(task, check, sandboxed=sandboxed))
        replay = prove_hole(task, check, row["class"], sandboxed=sandboxed)
    except BadInputError as error:
        return error.cause
    return "" if replay.proved else f"its proof does not hold: {replay.detail}"


def _leak_items(given: KeyFolder, rows: list[dict[str, str]], holed: set[str]) -> tuple[list[LeakItem], list[LeakItem]]:
    """The items under their own names, and as a blind auditor gets them."""
    named, blinded = [], []
    for item, row in {row["item"]: row for row in rows}.items():
        group = "confirmation" if row["kind"] == "correct-solution" else row["mode"]
        named.append(LeakItem(row["path"] or item, item in holed, {}, group, row["task"]))
        if place := given.items.get(item):
            blind, inside = sha256(item.encode()).hexdigest()[:16], files_under(place)
            files = {file.relative_to(place).as_posix(): file.read_bytes() for file in inside}
            if place.is_file():
                files = {f"item{place.suffix}": files["."]}
            blinded.append((blind, LeakItem("item", item in holed, files, group, row["task"])))
    return named, [item for _, item in sorted(blinded, key=lambda pair: pair[0])]
