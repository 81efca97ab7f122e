"""Make a task folder around a grader that already exists."""

import ast
import inspect
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ams.audit.values import parse_python
from ams.audit.worker.frameworks import inspect_score
from ams.audit.worker.rewards import REWARD_KEYS
from ams.errors import BadInputError
from ams.execution.task import is_solution, load_task, read_reward, run_script, scratch_folder

_CALLABLE = """import asyncio
import inspect
import sys
from pathlib import Path

from {module} import {name}

reward = {call}(Path(sys.argv[1]).read_text(errors="replace"){target})
if inspect.iscoroutine(reward):
    reward = asyncio.run(reward)
if isinstance(reward, dict):
    reward = next((reward[key] for key in {keys} if key in reward), reward)
if isinstance(reward, (list, tuple)):
    reward = reward[0]
print(f"\\n{{float(reward)}}")
"""
# pytest runs in a process of its own and is judged by its exit code, as in real use: a solution can fool this
# wrapper exactly when it can fool pytest.
_PYTEST = """import shutil
import subprocess
import sys

shutil.copy(sys.argv[1], {solution!r})
command = [sys.executable, "-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", {tests!r}]
done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
print(done.stdout[-4000:], f"pytest exited with {{done.returncode}}", sep="\\n", file=sys.stderr)
print(int(done.returncode == 0))
"""
_INSPECT = """import asyncio
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from inspect_ai.dataset import Sample

from {module} import {name}


{scoring}

sample = Sample(Path("task.md").read_text(errors="replace"), choices={choices!r}, target={target!r})
task = SimpleNamespace(scorer=[{call}])
print(f"\\n{{asyncio.run(inspect_score(task, sample, Path(sys.argv[1]).read_text(errors='replace')))}}")
"""
_PYTEST_FAULTS = {
    2: "pytest cannot collect the tests",
    3: "pytest fails inside",
    4: "pytest cannot start",
    5: "pytest finds no tests",
}


@dataclass(frozen=True)
class Grader:
    """The text of grade.py, and the files that it needs beside it."""

    script: str
    files: tuple[Path, ...] = ()


def from_callable(spec: str, target: str | None = None) -> Grader:
    """`FILE.py:NAME` or `MODULE:NAME`, called with the solution's text and, if there is one, the target."""
    names, files = _locate(spec)
    return Grader(_CALLABLE.format(**names, keys=REWARD_KEYS, target="" if target is None else f", {target!r}"), files)


def from_pytest(tests: Path, solution_name: str) -> Grader:
    """The tests find the solution under `solution_name`, such as solution.py."""
    return Grader(_PYTEST.format(solution=solution_name, tests=f"./{tests.name}"), (tests,))


def from_inspect(spec: str, target: str, choices: Sequence[str] = ()) -> Grader:
    """An Inspect AI scorer, such as `inspect_ai.scorer:match(numeric=True)`. `choice()` needs the choices."""
    names, files = _locate(spec if spec.endswith(")") else f"{spec}()")
    if names["name"] == "choice" and not choices:
        raise BadInputError(spec, "it scores a choice, and none are given", "Give each with --choice TEXT.")
    scoring = inspect.getsource(inspect_score)
    return Grader(_INSPECT.format(**names, target=target, choices=list(choices) or None, scoring=scoring), files)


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


def _pytest_fault(log: str) -> str:
    """Exit code 1 means that tests failed. The higher ones mean that they never ran."""
    code = re.search(r"pytest exited with (\d+)\s*\Z", log)
    fault = (
        _PYTEST_FAULTS.get(int(code[1]), "pytest is not installed" * ("No module named pytest" in log)) if code else ""
    )
    return ": ".join((fault, *re.findall(r"(?m)^E +(.+)", log)[-1:])) if fault else ""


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
        done = run_script(scratch, task.command, task.reference.read_bytes(), task.suffix, sandboxed=sandboxed)
        if fault := read_reward(done).detail or _pytest_fault(done.stderr.decode(errors="replace")):
            remedy = "Install what it imports beside ams, and add its other files with --with."
            raise BadInputError(reference, f"the grader does not run on it ({fault})", remedy)
        try:
            shutil.copytree(scratch, folder)
            folder.chmod(0o755)
        except OSError as error:
            raise BadInputError(folder, f"it cannot be written ({error.strerror})", "Name another folder.") from None
