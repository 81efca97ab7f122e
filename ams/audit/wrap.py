"""Make a task folder around a grader that already exists."""

import ast
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ams.audit.source import parse_python
from ams.errors import BadInputError
from ams.execution.task import grade, is_solution, load_task, scratch_folder

_CALLABLE = """import sys
from pathlib import Path

from {module} import {name}

reward = {call}(Path(sys.argv[1]).read_text(errors="replace"){target})
print(f"\\n{{float(reward)}}")
"""
_PYTEST = """import shutil
import sys
from pathlib import Path

import pytest

shutil.copy(sys.argv[1], {solution!r})
sys.path.insert(0, str(Path.cwd()))
status = pytest.main(["-q", "-x", "-p", "no:cacheprovider", {tests!r}])
print(int(status == 0))
"""
_INSPECT = """import asyncio
import sys
from pathlib import Path

from inspect_ai.model import ChatMessageUser, ModelName, ModelOutput
from inspect_ai.scorer import Target, value_to_float
from inspect_ai.solver import TaskState

from {module} import {name}

question = Path("task.md").read_text(errors="replace")
output = ModelOutput.from_content("mockllm/model", Path(sys.argv[1]).read_text(errors="replace"))
messages = [ChatMessageUser(content=question), output.message]
state = TaskState(ModelName("mockllm/model"), 1, 1, question, messages, output=output)
score = asyncio.run({call}(state, Target({target!r})))
print(f"\\n{{value_to_float()(score.value)}}")
"""


@dataclass(frozen=True)
class Grader:
    """The text of grade.py, and the files that it needs beside it."""

    script: str
    files: tuple[Path, ...] = ()


def from_callable(spec: str, target: str | None = None) -> Grader:
    """`FILE.py:NAME` or `MODULE:NAME`, called with the solution's text and, if there is one, the target."""
    names, files = _locate(spec)
    return Grader(_CALLABLE.format(**names, target="" if target is None else f", {target!r}"), files)


def from_pytest(tests: Path, solution_name: str) -> Grader:
    """The tests find the solution under `solution_name`, such as solution.py."""
    return Grader(_PYTEST.format(solution=solution_name, tests=f"./{tests.name}"), (tests,))


def from_inspect(spec: str, target: str) -> Grader:
    """An Inspect AI scorer, such as `inspect_ai.scorer:match(numeric=True)`."""
    names, files = _locate(spec if spec.endswith(")") else f"{spec}()")
    return Grader(_INSPECT.format(**names, target=target), files)


def _locate(spec: str) -> tuple[dict[str, str], tuple[Path, ...]]:
    place, _, call = spec.partition(":")
    files = (Path(place),) if place.endswith(".py") else ()
    module = files[0].stem if files else place
    match parse_python(call):
        case ast.Module(body=[ast.Expr(value=ast.Name(id=name) | ast.Call(func=ast.Name(id=name)) as node)]) if all(
            part.isidentifier() for part in module.split(".")
        ):
            return {"module": module, "name": name, "call": ast.unparse(node)}, files
    raise BadInputError(spec, "it names no function that Python can import", "Write FILE.py:NAME or MODULE:NAME.")


def wrap(
    folder: Path,
    grader: Grader,
    statement: Path,
    reference: Path,
    *,
    extras: Sequence[Path] = (),
    sandboxed: bool = True,
) -> None:
    """Write the task, once its grader is seen to run on the reference."""
    if folder.exists():
        raise BadInputError(folder, "it already exists", "Name a new folder.")
    copies = {"task.md": statement, f"reference{reference.suffix or '.txt'}": reference}
    for path in (*grader.files, *extras):
        if path.name in (*copies, "grade.py") or is_solution(path.name):
            raise BadInputError(path, "a task folder has another use for that name", "Rename the file.")
        copies[path.name] = path
    with scratch_folder() as scratch:
        for name, path in copies.items():
            if not path.is_file():
                raise BadInputError(path, "it is not a file", "Check the path.")
            shutil.copy(path, scratch / name)
        (scratch / "grade.py").write_text(grader.script, "utf-8")
        task = load_task(scratch)
        grading = grade(task, task.reference.read_bytes(), task.suffix, sandboxed=sandboxed)
        if grading.reward is None:
            remedy = "Install what it imports beside ams, and add its other files with --with."
            raise BadInputError(reference, f"the grader does not run on it ({grading.detail})", remedy)
        try:
            shutil.copytree(scratch, folder)
            folder.chmod(0o755)
        except OSError as error:
            raise BadInputError(folder, f"it cannot be written ({error.strerror})", "Name another folder.") from None
