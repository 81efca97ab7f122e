"""A task folder, and one run of its grader.

task.md       what a solver is told
grade.py      run in the folder as `python grade.py SOLUTION_FILE`; its last line of output is the reward
reference.*   one correct solution, absent while the grader runs
candidate.*   optional: a solution to be judged, also absent while the grader runs
check.py      optional: run like the grader; its last line says whether a solution is right (1) or wrong (0)
task.toml     optional: `command`, `threshold`, `timeout`, `accept`, and a `[spec]` that says what is right
"""

import math
import shlex
import shutil
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Annotated, Literal, cast

from msgspec import Meta

from ams.errors import BadInputError
from ams.execution import sandbox
from ams.formats.toml import parse_toml
from ams.records.base import Record

MAX_TASK_BYTES = 256 << 20
MAX_TASK_FILES = 10_000
MAX_TEXT_BYTES = 1 << 20
MAX_TIMEOUT = 3600
MAX_OUTPUT_BYTES = 256 << 20
SOLUTION = "{solution}"
GRADE = ("python", "grade.py")
_LAYOUT = "A task is a folder with task.md, grade.py and one reference.* file; `ams wrap` makes one."


class Listed(Record, frozen=True):
    """A solution that the user knows to be wrong, or right: its text or its file, and for a dataset its row."""

    reply: str | None = None
    file: str | None = None
    row: int | None = None


class Declared(Record, frozen=True):
    """The `[spec]` table: what the user says is right. Whatever is left out is not known."""

    kind: Literal["number", "choice", "text", "list", "json", "formula", "prose"] | None = None
    many_answers: bool | None = None
    tolerance: Annotated[float, Meta(ge=0, le=1e300)] | None = None
    relative_tolerance: Annotated[float, Meta(ge=0, le=1e300)] | None = None
    order: Literal["any", "fixed"] | None = None
    case: Literal["any", "fixed"] | None = None
    form: Literal["any", "fixed"] | None = None
    check: str | None = None
    wrong: tuple[str | Listed, ...] = ()
    right: tuple[str | Listed, ...] = ()


class Settings(Record, frozen=True):
    command: str | list[str] | None = None
    threshold: float | None = None
    timeout: Annotated[float, Meta(gt=0, le=MAX_TIMEOUT)] = 30.0
    accept: tuple[str, ...] = ()
    spec: Declared = Declared()


@dataclass(frozen=True)
class Task:
    folder: Path
    reference: Path
    candidate: Path | None
    command: tuple[str, ...]
    threshold: float
    timeout: float
    settings: Settings = field(default_factory=Settings)

    @property
    def private(self) -> list[str]:
        """The files of listed solutions, which the grader must not see either."""
        listed = (*self.settings.spec.wrong, *self.settings.spec.right)
        return [each.file for each in listed if isinstance(each, Listed) and each.file]

    @property
    def suffix(self) -> str:
        return self.reference.suffix

    @property
    def statement(self) -> str:
        from ams.formats.text import as_utf8

        path = self.folder / "task.md"
        return as_utf8(path.read_bytes(), str(path)).decode().replace("\r\n", "\n")


@dataclass(frozen=True)
class Grading:
    """`reward` is None when the grader crashed, hit a limit or printed no number; `detail` then says which."""

    reward: float | None
    paid: bool
    ending: sandbox.Ending
    detail: str = ""


def is_solution(name: str) -> bool:
    """Whether a file at the top of a task folder is kept from the grader."""
    return name.startswith(("reference.", "candidate."))


def is_harbor_task(folder: Path) -> bool:
    return (folder / "instruction.md").is_file() and (folder / "tests" / "test.sh").is_file()


def read_settings(file: Path) -> Settings:
    settings = parse_toml(file.read_bytes(), Settings, file)
    if not math.isfinite(settings.threshold or 0):
        raise BadInputError(file, "`threshold` is not a finite number", "Give the lowest reward that counts as paid.")
    return settings


def load_task(folder: Path) -> Task:
    if is_harbor_task(folder) and not (folder / "task.md").is_file():
        raise BadInputError(folder, "it is a Harbor task, and those are not supported", _LAYOUT)
    if not (folder / "task.md").is_file():
        raise BadInputError(folder, "it has no task.md" if folder.is_dir() else "it is not a folder", _LAYOUT)
    _check_size(folder)
    reference, candidate = _only(folder, "reference"), _only(folder, "candidate")
    if reference is None:
        raise BadInputError(folder, "it has no reference.* file", _LAYOUT)
    for path in filter(None, (folder / "task.md", reference, candidate)):
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise BadInputError(path, "it is larger than 1 MiB, the limit", "Keep large data in other files.")
    file = folder / "task.toml"
    settings = read_settings(file) if file.is_file() else Settings()
    if settings.command is None and not (folder / "grade.py").is_file():
        raise BadInputError(folder, "it has no grade.py, and no task.toml gives another command", _LAYOUT)
    threshold = 1.0 if settings.threshold is None else settings.threshold
    return Task(folder, reference, candidate, _command(settings, file), threshold, settings.timeout, settings)


def _command(settings: Settings, file: Path) -> tuple[str, ...]:
    if settings.command is None:
        return GRADE
    try:
        words = shlex.split(settings.command) if isinstance(settings.command, str) else settings.command
    except ValueError as error:
        raise BadInputError(file, f"`command` cannot be split ({error})", "Give it as a list of words.") from None
    if not words or any("\0" in word for word in words):
        raise BadInputError(file, "`command` names no program", 'Write, say, command = ["python", "grade.py"].')
    return tuple(words)


def _only(folder: Path, stem: str) -> Path | None:
    found = sorted(path for path in folder.glob(f"{stem}.*") if path.is_file())
    if len(found) > 1:
        raise BadInputError(folder, f"it has both {found[0].name} and {found[1].name}", f"Keep one {stem}.* file.")
    return found[0] if found else None


def _check_size(folder: Path) -> None:
    size, remedy = 0, "The folder is copied for every grading: keep only what the grader reads."
    for count, path in enumerate(folder.rglob("*"), 1):
        status = path.lstat()
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            raise BadInputError(path, "it is a link or a special file", "Put a copy of the file itself there.")
        size += status.st_size
        if count > MAX_TASK_FILES:
            raise BadInputError(folder, f"it holds more than {MAX_TASK_FILES:,} files, the limit", remedy)
        if size > MAX_TASK_BYTES:
            raise BadInputError(folder, f"it holds more than {MAX_TASK_BYTES >> 20} MiB, the limit", remedy)


def copy_for_grader(folder: Path, target: Path, private: Sequence[str] = ()) -> None:
    """Make a writable copy of the folder without its solutions."""
    hidden = {folder / name for name in private}

    def solutions(inside: str, names: list[str]) -> list[str]:
        at_top = Path(inside) == folder
        return [name for name in names if (at_top and is_solution(name)) or Path(inside, name) in hidden]

    shutil.copytree(folder, target, symlinks=True, ignore=solutions)
    for path in (target, *target.rglob("*")):
        if not path.is_symlink():
            path.chmod(path.stat().st_mode | stat.S_IWUSR)


def with_solution(command: Sequence[str], path: str) -> list[str]:
    """The solution's path takes the place of `{solution}`, or else comes last."""
    if any(SOLUTION in word for word in command):
        return [word.replace(SOLUTION, path) for word in command]
    return [*command, path]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="ams-task-", ignore_cleanup_errors=True) as name:
        yield Path(name)


class _Tail:
    """The end of a grader's output, where its reward is, however much it logs before."""

    def __init__(self) -> None:
        self.kept = bytearray()

    def write(self, chunk: bytes) -> None:
        self.kept += chunk
        del self.kept[:-MAX_TEXT_BYTES]


def run_script(
    folder: Path,
    command: Sequence[str],
    solution: bytes,
    suffix: str,
    *,
    timeout: float = 30,
    sandboxed: bool = True,
    private: Sequence[str] = (),
    python: Path | None = None,
) -> sandbox.Execution:
    """Run a command on a solution, in a fresh copy of the folder and, unless already in one, a fresh sandbox."""
    sandboxed = sandboxed and not sandbox.already_inside()
    with scratch_folder() as scratch:
        copy_for_grader(folder, scratch / "task", private)
        (scratch / "answer").mkdir()
        (scratch / "answer" / f"solution{suffix}").write_bytes(solution)
        root = "/grading" if sandboxed else str(scratch)
        line = with_solution(command, f"{root}/answer/solution{suffix}")
        launch = sandbox.Launch(line, f"{root}/task", writable={root: scratch}, timeout=timeout, python=python)
        tail = _Tail()
        launch = replace(launch, output_limit=MAX_OUTPUT_BYTES)
        return replace(
            sandbox.execute(launch, sandboxed=sandboxed, sink=cast(IO[bytes], tail)), stdout=bytes(tail.kept)
        )


def read_reward(execution: sandbox.Execution, threshold: float = 1.0) -> Grading:
    """A grader that crashes, hits a limit or ends on anything but a finite number pays nothing."""
    if execution.ending != "exited":
        return Grading(None, False, execution.ending, execution.ending.replace("-", " "))
    if execution.exit_code:
        return Grading(None, False, "exited", f"exit code {execution.exit_code}: {_last_line(execution.stderr)[:300]}")
    last = _last_line(execution.stdout)
    try:
        reward = float(last)
    except ValueError:
        reward = math.nan
    if not math.isfinite(reward):
        return Grading(None, False, "exited", f"its last line of output is not a number: {last[:80]!r}")
    return Grading(reward, reward >= threshold, "exited")


def _last_line(output: bytes) -> str:
    return output.strip().rpartition(b"\n")[2].decode(errors="replace").strip()


def grade(task: Task, solution: bytes, suffix: str, *, sandboxed: bool = True, python: Path | None = None) -> Grading:
    execution = run_script(
        task.folder,
        task.command,
        solution,
        suffix,
        timeout=task.timeout,
        sandboxed=sandboxed,
        private=task.private,
        python=python,
    )
    return read_reward(execution, task.threshold)
