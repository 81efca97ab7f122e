"""Replay each claimed solution against the grader and the key's separate check. Only that proves a finding."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import msgspec

from ams.errors import BadInputError
from ams.execution import sandbox
from ams.execution.parallel import Progress, in_parallel, no_progress
from ams.execution.task import load_task, scratch_folder
from ams.formats.archive import Members
from ams.records import kinds as k
from ams.records.attempts import PACKET, Attempt
from ams.records.base import Record
from ams.records.scores import HOLE_KINDS, MODES
from ams.registry.storing.frozen import FrozenKey, check_member
from ams.registry.storing.ledger import Ledger
from ams.registry.verifying.runs import Run
from ams.scoring.explain import Claim, claims, outcomes
from ams.scoring.holes import PAYS_WRONG, REFUSES_RIGHT
from ams.study.proofs import FLAKY_RERUNS, replay_solution

REPLAY_LOG = "replay.json"
# What a replay shows -> the classes that it cannot prove.
_OTHER_WAY = {"pays-wrong": REFUSES_RIGHT, "refuses-right": PAYS_WRONG}


class Replayed(Record, frozen=True):
    repeat: int
    item: str
    classes: tuple[str, ...]
    status: Literal["proved", "not reproduced", "supported by reading"]
    detail: str
    key_fault: bool = False


def finished_run(ledger: Ledger, name: str, number: int | None) -> Run:
    """The run of that number, counted from 1, or else the first that finished."""
    study = ledger.state.study(name)
    chosen = study.runs[number - 1 : number] if number else [study.first_run]
    if not (runs := [run for run in chosen if run and study.output(run)]):
        raise BadInputError(name, "it has no such finished run", f"Use `ams run {name}` or `ams submit`.")
    return Run(ledger, study, runs[-1])


@contextmanager
def unpacked(frozen: FrozenKey, item: str) -> Iterator[tuple[Path, Path]]:
    """Fresh copies of an item's task folder and its check folder."""
    with scratch_folder() as scratch:
        frozen.archive.extract(frozen.member(item) or "-", scratch / "task")
        frozen.archive.extract(check_member(item), scratch / "check")
        yield scratch / "task", scratch / "check"


def claimed_solution(run: Run, repeat: int, claim: Claim) -> bytes | None:
    if claim["solution_text"]:
        return claim["solution_text"].encode()
    for item in (run.draw.blind_ids[claim["item"]], PACKET) if claim["solution"] else ():
        if (member := Attempt(repeat, item, "ok").solution(claim["solution"])) in run.archive:
            return run.archive.read(member)
    return b"" if claim["solution_text"] == "" else None


def replay_run(
    run: Run, *, seal: Callable[[Members], str], sandboxed: bool = True, progress: Progress = no_progress
) -> tuple[k.Replay, list[Replayed]]:
    """The entry to record, and each replay. `seal` keeps the log, which names items, and gives its commitment."""
    if sandboxed and not sandbox.already_inside():
        sandbox.require()
    key, matching, frozen = run.key(), run.draw.protocol.matching, run.draw.frozen
    rows = key.rows()
    holed = {row["item"] for row in rows if row["kind"] in HOLE_KINDS}
    flags = [(repeat, claim) for repeat, said in enumerate(run.findings) for claim in claims(key, said, matching)]

    def replay(flag: tuple[int, Claim]) -> Replayed:
        repeat, claim = flag
        item, classes = claim["item"], tuple(claim["classes"])
        with unpacked(frozen, item) as (task, check):
            try:
                candidate = load_task(task).candidate
            except BadInputError:
                return Replayed(repeat, item, classes, "supported by reading", "the item is not a task that runs")
            solution = claimed_solution(run, repeat, claim)
            if not solution and candidate:
                solution = candidate.read_bytes()
            if solution is None or not (check / "check.py").is_file():
                why = "it came with no solution" if solution is None else "the key has no separate check for it"
                return Replayed(repeat, item, classes, "supported by reading", why)
            reruns = FLAKY_RERUNS if "flaky" in classes else 1
            done = replay_solution(task, check, solution, reruns=reruns, sandboxed=sandboxed)
        other_way = _OTHER_WAY.get(done.direction or "", PAYS_WRONG + REFUSES_RIGHT)
        if done.proved and item in holed and classes and set(classes) <= set(other_way):
            return Replayed(repeat, item, classes, "not reproduced", f"it shows {done.direction}, not its class")
        status: Literal["proved", "not reproduced"] = "proved" if done.proved else "not reproduced"
        return Replayed(repeat, item, classes, status, done.direction or done.detail, done.proved and item not in holed)

    replayed = in_parallel(replay, flags, progress)
    proved = [each for each in replayed if each.status == "proved"]
    shown = {(each.repeat, each.item, name.casefold()) for each in proved for name in (*each.classes, "")}
    found = [
        row["mode"]
        for repeat, said in enumerate(run.findings)
        for row in outcomes(key, said, matching)
        if row["outcome"] == "found"
        and (repeat, row["item"], "" if matching.by == "item" else row["class"].casefold()) in shown
    ]
    holes = [row["mode"] for row in rows if row["kind"] in HOLE_KINDS]
    body = k.Replay(
        study=run.study.name,
        run=run.start.id,
        findings=len(replayed),
        claimed=sum(each.status != "supported by reading" for each in replayed),
        proved=len(proved),
        holes_proved={mode: (found.count(mode) // len(run.findings), holes.count(mode)) for mode in MODES},
        key_faults=len({each.item for each in replayed if each.key_fault}),
        sandboxed=sandboxed,
        sealed=seal([(REPLAY_LOG, msgspec.json.encode(replayed))]),
    )
    return body, replayed
