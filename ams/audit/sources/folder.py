"""A task folder as a subject of one row."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ams.audit.findings import Report
from ams.audit.grader_source import GraderSource
from ams.audit.grading import TIMEOUT, Call, Graded, Grader, Row, Subject
from ams.audit.sources.declared import listed_solutions, read_solution
from ams.audit.sources.workers import START_SECONDS, Confinement, Worker, WorkerError
from ams.errors import BadInputError
from ams.execution import sandbox
from ams.execution import task as tasks
from ams.execution.task import Task

CHECK = "check.py"
_PATIENCE, _LEAST_SECONDS = 10, 3
_SCRIPT = '''"""Grade one solution. Run this in a copy of the task's folder."""

import subprocess
from pathlib import Path

Path({name!r}).write_bytes({solution!r})
subprocess.run({command!r})
'''


def is_dataset_folder(folder: Path) -> bool:
    return (folder / "rows.jsonl").is_file() and (folder / "reward.py").is_file()


def find_folders(folder: Path) -> list[Path]:
    """Each task and each dataset at or under a folder."""
    if not folder.is_dir():
        raise BadInputError(folder, "it is not a folder", "Name a task's folder, or a folder of tasks.")
    found = []
    for inside, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if "task.md" in files or is_dataset_folder(Path(inside)) or tasks.is_harbor_task(Path(inside)):
            found.append(Path(inside))
            folders.clear()
    return found or [folder]


def _graded(execution: sandbox.Execution, notes: str = "") -> Graded:
    grading = tasks.read_reward(execution)
    output = (execution.stdout[-4096:] + execution.stderr[-4096:]).decode(errors="replace")
    # Some graders refuse by a failed `assert`, or by exiting with 1 on purpose.
    on_purpose = execution.exit_code == 1 and not re.search(
        r"(?<!Assertion)Error\b|Exception|StopIter|Expired", grading.detail
    )
    reward = 0 if on_purpose and grading.ending == "exited" else grading.reward
    return Graded(reward, TIMEOUT if grading.ending == "timeout" else grading.detail, output, notes)


class FolderGrader(Grader):
    has_own_files = True

    def __init__(self, task: Task, copy: Path, confinement: Confinement) -> None:
        self.task, self.confinement = task, confinement
        self._source = GraderSource.of_folder(copy)
        self._timeout, self._forked = task.timeout, True
        self.worker = Worker(confinement, {"/pristine": copy})
        self.worker.setup["open_script"] = {
            "folder": "/pristine" if confinement.starts_sandboxes else str(copy),
            "command": tasks.with_solution(task.command, tasks.SOLUTION),
            "suffix": task.suffix,
            "preload": self._source.imports,
            "confined": confinement.starts_sandboxes or sandbox.already_inside(),
        }

    @property
    def source(self) -> GraderSource:
        return self._source

    def warm_up(self, reference: str) -> None:
        """Give up forks for a grader that works only in a process of its own, and learn how long a grading takes."""
        self.worker.start()
        started = time.monotonic()
        [launched] = self.confirm([Call(0, reference)])
        self._timeout = min(self.task.timeout, _LEAST_SECONDS + _PATIENCE * (time.monotonic() - started))
        self._forked = self._run(reference, self._timeout, forked=True).reward == launched.reward

    def _run(self, reply: str, timeout: float, *, forked: bool, tables: bool = False) -> Graded:
        request = {"replies": [reply], "timeout": timeout, "forked": forked, "tables": tables}
        try:
            [done] = self.worker.ask("run_script", request, timeout + START_SECONDS)
        except WorkerError as error:
            return Graded(None, str(error))
        ending: sandbox.Ending = "exited" if done["ended"] else "timeout"
        return _graded(
            sandbox.Execution(ending, done["code"], done["stdout"].encode(), done["stderr"].encode()), done["notes"]
        )

    def grade(self, calls: Sequence[Call]) -> list[Graded]:
        return [self._run(call.reply, self._timeout, forked=self._forked) for call in calls]

    def confirm(self, calls: Sequence[Call], *, new_interpreter: bool = False) -> list[Graded]:
        if not self.confinement.starts_sandboxes:
            return [self._run(call.reply, self.task.timeout, forked=False) for call in calls]
        return [
            _graded(launch(self.task, self.task.command, call.reply, self.confinement, self.task.private))
            for call in calls
        ]

    def tables(self, call: Call) -> list[str]:
        return self._run(call.reply, self.task.timeout, forked=True, tables=True).notes.splitlines()

    def script(self, call: Call) -> str:
        name, solution = f"tried{self.task.suffix}", call.reply.encode(errors="surrogateescape")
        return _SCRIPT.format(name=name, solution=solution, command=tasks.with_solution(self.task.command, name))


def launch(
    task: Task, command: Sequence[str], reply: str, confinement: Confinement, private: Sequence[str] = ()
) -> sandbox.Execution:
    """As anyone else would run it, in a fresh sandbox."""
    confinement.clock.check()
    return tasks.run_script(
        task.folder,
        command,
        reply.encode(errors="surrogateescape"),
        task.suffix,
        timeout=task.timeout,
        sandboxed=confinement.sandboxed,
        private=private,
        python=confinement.python,
    )


def _check_file(task: Task, source: GraderSource) -> str | None:
    """A check.py that the grader itself uses is part of the grader."""
    if named := task.settings.spec.check:
        if not (task.folder / named).is_file():
            raise BadInputError(task.folder / "task.toml", f"its check, {named}, is not a file", "Correct the name.")
        return named
    others = [*task.command, *(data.decode(errors="replace") for name, data in source.files.items() if name != CHECK)]
    used = any(re.search(r"""check\.py|(import|from|-m) +check\b|["']check["']|^check$""", text) for text in others)
    return CHECK if (task.folder / CHECK).is_file() and not used else None


@contextmanager
def open_folder(folder: Path, confinement: Confinement, candidate: Path | None = None) -> Iterator[Subject]:
    task = tasks.load_task(folder)
    reference, candidate = read_solution(task.reference), candidate or task.candidate
    if not reference.strip():
        raise BadInputError(task.reference, "it is empty", "Put one correct solution in it.")
    listed = listed_solutions(task.settings.spec, folder / "task.toml")
    grader_file = folder / ("grade.py" if (folder / "grade.py").exists() else "task.md")
    report = Report(str(folder), folder, grader_file, task.suffix, confirming=bool(candidate))
    with ExitStack() as stack:
        copy = stack.enter_context(tasks.scratch_folder()) / "task"
        tasks.copy_for_grader(folder, copy, task.private)
        if check := _check_file(task, GraderSource.of_folder(copy)):
            (copy / check).unlink(missing_ok=True)
        grader = FolderGrader(task, copy, confinement)
        stack.callback(grader.worker.close)
        runner = stack.enter_context(closing(Worker(confinement)))
        rows = [Row(0, task.statement, None, reference)]
        subject = Subject(report, rows, grader, runner.run_code, task.settings, listed)
        subject.candidate = read_solution(candidate) if candidate else None

        def own_check(_: int, reply: str) -> bool | None:
            said = tasks.read_reward(launch(task, ("python", str(check)), reply, confinement)).reward
            return {0.0: False, 1.0: True}.get(said) if said is not None else None

        subject.own_check = own_check if check else None
        grader.warm_up(reference)
        yield subject
