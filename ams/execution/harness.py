"""The locked harness of AMS-1 requirement 5: a solution cannot touch the tests, their settings or the result."""

import ast
import re
import shutil
import subprocess
import symtable
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ams.errors import BadInputError, UnavailableError
from ams.execution import harness_text, harness_wire, sandbox
from ams.execution.harness_host import READY
from ams.execution.task import Grading, Task, copy_for_grader, read_reward, scratch_folder, with_solution

LOCKING = (
    "Each grading starts from a fresh copy of the task; a Python solution runs in a separate sandbox that cannot see "
    "the task, reached through a stub that carries only plain data, and a text solution is never run as code."
)
_LINE = "/line"
_OTHER_PROGRAMS = (".sh", ".bash", ".js", ".mjs", ".ts", ".rb", ".pl", ".lua", ".c", ".cpp", ".rs", ".go", ".java")


def grade_locked(task: Task, solution: bytes, *, sandboxed: bool = True) -> Grading:
    """Grade one solution. With `sandboxed=False` the processes are still apart, but the files are not hidden."""
    if task.suffix in _OTHER_PROGRAMS:
        cause = f"the locked harness takes Python and text solutions, not {task.suffix}"
        raise BadInputError(task.reference, cause, "Leave this task out of the repairs.")
    sandboxed = sandboxed and not sandbox.already_inside()
    if sandboxed:
        sandbox.require()
    with scratch_folder() as scratch, scratch_folder() as sockets:
        root, line = ("/grading", _LINE) if sandboxed else (str(scratch), str(sockets))
        copy_for_grader(task.folder, scratch / "task")
        (scratch / "answer").mkdir()
        answer = f"answer/solution{task.suffix}"
        python = task.suffix == ".py"
        (scratch / answer).write_bytes(_stub(task, f"{line}/socket") if python else solution)
        env = {} if python else {"PYTHONPATH": f"{root}/{_guard_text(scratch, solution)}"}
        command = with_solution(task.command, f"{root}/{answer}")
        launch = sandbox.Launch(
            command, f"{root}/task", {line: sockets}, {root: scratch}, env=env, timeout=task.timeout
        )
        with _hosting(task, solution, sockets, sandboxed) if python else nullcontext():
            return read_reward(sandbox.execute(launch, sandboxed=sandboxed), task.threshold)


def _guard_text(scratch: Path, solution: bytes) -> str:
    folder = scratch / "guard"
    folder.mkdir()
    shutil.copy(harness_text.__file__, folder / "sitecustomize.py")
    words = re.findall(r"[^\W\d]\w*", unicodedata.normalize("NFKC", solution.decode(errors="replace")))
    (folder / harness_text.WORDS_FILE).write_text(" ".join(set(words)), "utf-8")
    return folder.name


def _parse_reference(task: Task) -> ast.Module:
    try:
        return ast.parse(task.reference.read_bytes())
    except (SyntaxError, ValueError):
        cause = "it is not a whole Python file, so the harness cannot run solutions apart from the grader"
        raise BadInputError(task.reference, cause, "Have the task ask for the whole function.") from None


def _imports(reference: ast.Module) -> list[ast.Import | ast.ImportFrom]:
    return [node for node in reference.body if isinstance(node, ast.Import | ast.ImportFrom)]


def _stub(task: Task, address: str) -> bytes:
    """One line of Python. The reference says what a solution may define, so none can replace `print` or a test."""
    reference = _parse_reference(task)
    text = ast.unparse(reference)
    symbols = symtable.symtable(text, "reference", "exec").get_symbols()
    names = [symbol.get_name() for symbol in symbols if symbol.is_assigned() and symbol.get_name()[:2] != "__"]
    imports = "\n".join(map(ast.unparse, _imports(reference)))
    prints = bool(re.search(r"\b(print|stdout)\b", text))
    reads = bool(re.search(r"\b(input|fileinput|stdin|(open|read)\(0)\b", text))
    settings = ", ".join(map(repr, (address, names, imports, prints, reads)))
    program = f"{Path(harness_wire.__file__).read_text('utf-8')}\nstand_in(sys._getframe(1), {settings})\n"
    # In hex, so that a grader which searches the solution's text finds none of the stub's words.
    return f"exec(bytes.fromhex('{program.encode().hex()}'), {{'__name__': 'stub'}})\n".encode()


@contextmanager
def _hosting(task: Task, solution: bytes, sockets: Path, sandboxed: bool) -> Iterator[None]:
    """Keep the real solution running, with only those modules of the task that the reference itself imports."""
    with scratch_folder() as folder:
        for node in _imports(_parse_reference(task)):
            for name in [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]:
                if (helper := task.folder / f"{name}.py").is_file():
                    shutil.copy(helper, folder)
        (folder / "solution.py").write_bytes(solution)
        inside, line = ("/solution", _LINE) if sandboxed else (str(folder), str(sockets))
        command = ["python", "-m", "ams.execution.harness_host", f"{inside}/solution.py", f"{line}/socket"]
        launch = sandbox.Launch(command, inside, writable={inside: folder, line: sockets})
        with sandbox.start(launch, sandboxed=sandboxed, stderr=subprocess.STDOUT) as host:
            assert host.process.stdout
            if (said := host.process.stdout.readline()) != READY:
                cause = f"the solution's side did not start ({said.decode(errors='replace').strip()})"
                raise UnavailableError("the locked harness", cause, "Mend that, and try again.")
            yield
