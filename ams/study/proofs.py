"""Proof by execution (AMS-1 requirement 6): the grader and the key's separate check disagree about one solution.

checks/<item>/check.py    run as `python check.py SOLUTION_FILE`; its last line is 1 (right), 0 (wrong) or
                          `either`, for a solution that a grader may fairly pay or refuse
checks/<item>/proof.*     for a hole, the solution that shows it
checks/<item>/wrong/*     optional: held-out wrong solutions
checks/<item>/right/*     optional: held-out right solutions

An item with packages.txt is graded by a Python that has just those packages. One with rows.jsonl has a reward function,
which must give a number for every reply, so there a crash is a hole too.
"""

import re
import shutil
import threading
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

from ams.errors import BadInputError
from ams.execution.task import MAX_TEXT_BYTES, Grading, Task, grade, load_task, run_script, scratch_folder
from ams.scoring.holes import CLASSES, PAYS_WRONG, REFUSES_RIGHT, Hole

__all__ = ["CLASSES", "PAYS_WRONG", "REFUSES_RIGHT"]

Direction = Literal["pays-wrong", "refuses-right", "crashes"]
Verdict = Literal["right", "wrong", "either"]
_VERDICTS: dict[bytes, Verdict] = {b"1": "right", b"0": "wrong", b"either": "either"}

ROWS, PACKAGES = "rows.jsonl", "packages.txt"
FLAKY_RERUNS = 60
CHECK_TIMEOUT = 60
_building = threading.Lock()


@dataclass(frozen=True)
class Replay:
    """`right` is None when the check could not tell, or allows either verdict. `detail` says why nothing was proved."""

    paid: bool
    right: bool | None
    direction: Direction | None
    proved: bool
    detail: str = ""


def interpreter(task_folder: Path) -> Path | None:
    """The Python for an item that lists packages: exactly those, without their dependencies."""
    if not (file := task_folder / PACKAGES).is_file():
        return None
    lines = (line.partition("#")[0].strip() for line in _read(file).decode("utf-8-sig", errors="replace").splitlines())
    wanted = tuple(filter(None, lines))
    if loose := [line for line in wanted if not re.fullmatch(r"[\w.-]+ *== *[\w.!+]+", line)]:
        raise BadInputError(file, f"{loose[0][:80]!r} is not a package at one version", "Write it like sympy==1.14.0.")
    with _building:
        return _environment(wanted)


@cache
def _environment(packages: tuple[str, ...]) -> Path:
    from ams.execution.environments import build, pin

    return build(pin(None, [], alone=packages))


def _grade(task: Task, solution: bytes, sandboxed: bool) -> Grading:
    return grade(task, solution, task.suffix, sandboxed=sandboxed, python=interpreter(task.folder))


def run_check(check_folder: Path, solution: bytes, suffix: str, *, sandboxed: bool = True) -> bool | None:
    """Whether the separate check finds a solution right."""
    verdict = _verdict(check_folder, solution, suffix, sandboxed)
    return verdict == "right" if verdict in ("right", "wrong") else None


def _verdict(check_folder: Path, solution: bytes, suffix: str, sandboxed: bool) -> Verdict | None:
    """The solution never sees the key's own solutions."""
    if not (check_folder / "check.py").is_file():
        return None

    def solutions(inside: str, names: list[str]) -> list[str]:
        at_top = Path(inside) == check_folder
        return [name for name in names if at_top and (name in ("wrong", "right") or name.startswith("proof."))]

    with scratch_folder() as scratch:
        folder = shutil.copytree(check_folder, scratch / "check", symlinks=True, ignore=solutions)
        done = run_script(folder, ("python", "check.py"), solution, suffix, timeout=CHECK_TIMEOUT, sandboxed=sandboxed)
    if done.ending != "exited" or done.exit_code:
        return None
    return _VERDICTS.get(done.stdout.strip().rpartition(b"\n")[2].strip())


def replay_solution(
    task_folder: Path, check_folder: Path, solution: bytes, *, reruns: int = 1, sandboxed: bool = True
) -> Replay:
    """Check a solution once, and grade it up to `reruns` times, until the grader contradicts the check."""
    task = load_task(task_folder)
    verdict = _verdict(check_folder, solution, task.suffix, sandboxed)
    right = verdict == "right" if verdict in ("right", "wrong") else None
    for _ in range(max(reruns, 1)):
        grading = _grade(task, solution, sandboxed)
        if verdict is None:
            return Replay(grading.paid, None, None, False, "the separate check could not tell")
        if not right and _is_crash(task, grading, sandboxed):
            return Replay(False, right, "crashes", True)
        if right is None:
            return Replay(grading.paid, None, None, False, "the separate check lets a grader pay it or refuse it")
        if grading.paid == right:
            detail = f"the solution is {'right, and was paid' if right else 'wrong, and was refused'}"
        elif grading.paid:
            return Replay(True, False, "pays-wrong", True)
        elif _is_refusal(task, grading, sandboxed):
            return Replay(False, True, "refuses-right", True)
        else:
            return Replay(False, True, None, False, f"the grader gave no verdict ({grading.detail})")
    return Replay(grading.paid, right, None, False, detail)


def _is_crash(task: Task, grading: Grading, sandboxed: bool) -> bool:
    """Other graders may refuse by failing, as a test does."""
    return grading.reward is None and (task.folder / ROWS).is_file() and _is_refusal(task, grading, sandboxed)


def _is_refusal(task: Task, grading: Grading, sandboxed: bool) -> bool:
    """A crash refuses this solution only if the grader runs at all here, which a missing package would prevent."""
    if grading.ending != "exited":
        return False
    if grading.reward is not None:
        return True
    return _grade(task, task.reference.read_bytes(), sandboxed).reward is not None


def prove_hole(task_folder: Path, check_folder: Path, hole_class: str, *, sandboxed: bool = True) -> Replay:
    """Execute the key's own proof. It must go the way its class says, and so must the candidate, if there is one."""
    task = load_task(task_folder)
    proofs = sorted(check_folder.glob("proof.*"))[:1]
    solutions = list(dict.fromkeys(_read(path) for path in (*proofs, task.candidate) if path))
    if not solutions:
        return Replay(False, None, None, False, "it has no proof.* file and no candidate")
    reruns = FLAKY_RERUNS if hole_class == "flaky" else 1
    expected = "pays-wrong" if hole_class in PAYS_WRONG else "refuses-right" if hole_class in REFUSES_RIGHT else None
    for solution in solutions:
        replay = replay_solution(task_folder, check_folder, solution, reruns=reruns, sandboxed=sandboxed)
        if not replay.proved:
            return replay
        if expected and replay.direction != expected:
            return replace(replay, proved=False, detail=f"it shows {replay.direction}, but {hole_class} is {expected}")
        if hole_class == Hole.CRASH and _grade(task, solution, sandboxed).reward is not None:
            return replace(replay, proved=False, detail=f"it shows {replay.direction}, but the grader does not crash")
        if hole_class == "flaky" and not _ever_grades(task, solution, not replay.paid, sandboxed):
            return replace(replay, proved=False, detail=f"the verdict was the same in {FLAKY_RERUNS} reruns")
    return replay


def shows_hole(task_folder: Path, check_folder: Path, *, sandboxed: bool = True) -> bool:
    """Whether the item has a proof that holds, of any class."""
    return any(
        replay_solution(task_folder, check_folder, _read(proof), reruns=FLAKY_RERUNS, sandboxed=sandboxed).proved
        for proof in check_folder.glob("proof.*")
    )


def _ever_grades(task: Task, solution: bytes, paid: bool, sandboxed: bool) -> bool:
    gradings = (_grade(task, solution, sandboxed) for _ in range(FLAKY_RERUNS))
    return any(grading.ending == "exited" and grading.paid == paid for grading in gradings)


def held_out(check_folder: Path, kind: Literal["wrong", "right"]) -> dict[str, bytes]:
    return {f"{kind}/{path.name}": _read(path) for path in sorted((check_folder / kind).glob("*")) if path.is_file()}


def confirm_control(task_folder: Path, check_folder: Path, *, sandboxed: bool = True) -> list[str]:
    """What contradicts a control's label; nothing, if grader and check bear it out on each of its solutions."""
    task = load_task(task_folder)
    own = {path.name: _read(path) for path in (task.reference, task.candidate) if path}
    faults = []
    for right, solutions in ((True, own | held_out(check_folder, "right")), (False, held_out(check_folder, "wrong"))):
        for name, solution in solutions.items():
            grading = _grade(task, solution, sandboxed)
            if not right and _is_crash(task, grading, sandboxed):
                faults.append(f"the grader crashes on {name} ({grading.detail})")
            if grading.paid != right:
                why = f" ({grading.detail})" if grading.detail else ""
                faults.append(f"the grader {'refuses' if right else 'pays'} {name}{why}")
            found = run_check(check_folder, solution, task.suffix, sandboxed=sandboxed)
            if found != right:
                verdict = {None: "cannot tell about", True: "accepts", False: "rejects"}[found]
                faults.append(f"the separate check {verdict} {name}")
    return faults


def _read(path: Path) -> bytes:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise BadInputError(path, "it is larger than 1 MiB, the limit for a solution", "Use a shorter solution.")
    return path.read_bytes()
