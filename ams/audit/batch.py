"""Audit a task, or every task under a folder."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ams.audit.auditor import audit
from ams.audit.findings import Report
from ams.errors import BadInputError
from ams.execution.task import Task, load_task


def _task_folders(folder: Path) -> Iterator[Path]:
    for inside, folders, files in os.walk(folder):
        folders[:] = [] if "task.md" in files else sorted(name for name in folders if not name.startswith("."))
        if "task.md" in files:
            yield Path(inside)


def find_tasks(folder: Path) -> list[Task]:
    if not folder.is_dir():
        raise BadInputError(folder, "it is not a folder", "Name a task's folder, or a folder of tasks.")
    tasks = [load_task(each) for each in list(_task_folders(folder)) or [folder]]
    for task in tasks:
        if not task.reference.read_bytes().strip():
            raise BadInputError(task.reference, "it is empty", "Put one correct solution in it.")
    return tasks


def audit_all(
    tasks: list[Task],
    *,
    candidate: Path | None = None,
    trivial_only: bool = False,
    sandboxed: bool = True,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Report]:
    def audit_one(task: Task) -> Report:
        return audit(task, candidate=candidate, trivial_only=trivial_only, sandboxed=sandboxed)

    reports: list[Report] = []
    pool = ThreadPoolExecutor(jobs or os.cpu_count())
    try:
        for report in pool.map(audit_one, tasks):
            reports.append(report)
            progress(len(reports), len(tasks))
    finally:
        pool.shutdown(cancel_futures=True)
    return reports
