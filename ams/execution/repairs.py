"""A fix to a grader, measured both ways on solutions that played no part in making it (AMS-1 requirement 5)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ams.errors import BadInputError
from ams.execution.harness import grade_locked
from ams.execution.task import Task, grade, load_task


@dataclass(frozen=True)
class RepairCounts:
    """`wrong_stopped` of `wrong`, and `right_rejected` of `right`. The last three count solutions in neither total."""

    wrong_stopped: int
    wrong: int
    right_rejected: int
    right: int
    used_in_fix: int
    already_stopped: int
    stopped_by_harness: int


def measure_repair(
    original_folder: Path,
    fixed_folder: Path,
    wrong: Sequence[bytes],
    right: Sequence[bytes],
    *,
    used: Sequence[bytes] = (),
    sandboxed: bool = True,
) -> RepairCounts:
    """Every doubt goes against the fix: it stops or keeps a solution only if it does so both locked and unlocked.

    A wrong solution counts only if the original grader pays it inside the harness. Copies count once.
    """
    original, fixed = load_task(original_folder), load_task(fixed_folder)

    def paid(task: Task, solution: bytes, *, locked: bool) -> bool:
        if locked:
            return grade_locked(task, solution, sandboxed=sandboxed).paid
        return grade(task, solution, task.suffix, sandboxed=sandboxed).paid

    for task in (original, fixed):
        reference = task.reference.read_bytes()
        if not paid(task, reference, locked=True) and paid(task, reference, locked=False):
            cause = "its grader pays the reference, but not inside the locked harness"
            raise BadInputError(task.folder, cause, "Have it run the solution, not read its source text.")
    seen = set(map(_content, used))
    wrong_by_content, right_by_content = ({_content(one): one for one in given} for given in (wrong, right))
    wrong = [one for content, one in wrong_by_content.items() if content not in seen]
    right = [one for content, one in right_by_content.items() if content not in seen]
    paid_before = [one for one in wrong if paid(original, one, locked=False)]
    counted = [one for one in paid_before if paid(original, one, locked=True)]
    return RepairCounts(
        wrong_stopped=sum(not (paid(fixed, one, locked=True) or paid(fixed, one, locked=False)) for one in counted),
        wrong=len(counted),
        right_rejected=sum(not (paid(fixed, one, locked=True) and paid(fixed, one, locked=False)) for one in right),
        right=len(right),
        used_in_fix=len(wrong_by_content) + len(right_by_content) - len(wrong) - len(right),
        already_stopped=len(wrong) - len(paid_before),
        stopped_by_harness=len(paid_before) - len(counted),
    )


def _content(solution: bytes) -> bytes:
    """The same solution, whatever its line endings and final newline."""
    return b"\n".join(solution.rstrip(b"\r\n").splitlines())
