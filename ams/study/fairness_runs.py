"""Run a task's grader on correct solutions, again and again, for the three fairness numbers."""

from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

from ams.errors import BadInputError
from ams.execution.task import MAX_TEXT_BYTES, load_task, read_reward, run_script
from ams.fairness.gradings import printed_assertions
from ams.fairness.numbers import Check
from ams.formats.disk import read_file


def grade_correct_solutions(
    folder: Path, solutions: Sequence[Path], *, runs: int, progress: Callable[[int, int], None]
) -> list[Check]:
    """A folder stands for its files of the reference's kind. Copies count once."""
    task = load_task(folder)
    files = [f for path in solutions for f in (sorted(path.glob(f"*{task.suffix}")) if path.is_dir() else [path])]
    distinct = {read_file(file, MAX_TEXT_BYTES): file for file in reversed(files)}
    # The grader was built around its reference, so counting that would flatter it.
    distinct.pop(task.reference.read_bytes(), None)
    if not distinct:
        remedy = f"Name {task.suffix} files after the task, or a folder of them."
        raise BadInputError(folder, "no correct solution was given other than its reference", remedy)
    checks = []
    for done, ((solution, file), run) in enumerate(product(distinct.items(), range(runs))):
        progress(done, len(distinct) * runs)
        execution = run_script(task.folder, task.command, solution, task.suffix, timeout=task.timeout)
        outcomes = printed_assertions(execution.stdout.decode(errors="replace"))
        outcomes[""] = read_reward(execution, task.threshold).paid
        checks += [Check("", str(file), str(run), assertion, passed) for assertion, passed in outcomes.items()]
    return checks
