import io
import sys
from contextlib import redirect_stdout

import pytest

from ams.execution import sandbox
from ams.execution.task import grade, load_task


@pytest.fixture
def last_line(tmp_path, monkeypatch):
    """What a grader or check of text prints last, run in this process because tests try thousands of answers."""

    def run(program, solution):
        (file := tmp_path / "solution.txt").write_text(solution, "utf-8")
        monkeypatch.setattr(sys, "argv", ["grade.py", str(file)])
        with redirect_stdout(io.StringIO()) as output:
            exec(program, {"__name__": "__main__"})
        return float(output.getvalue().split("\n")[-2])

    return run


@pytest.fixture
def written(tmp_path_factory):
    """An item's task and check folders."""

    def write(item):
        task, check = tmp_path_factory.mktemp("task"), tmp_path_factory.mktemp("check")
        texts = {"task.md": item.statement, "grade.py": item.grader, f"reference{item.suffix}": item.reference}
        for name, content in {**{name: text.encode() for name, text in texts.items()}, **item.extra}.items():
            (task / name).write_bytes(content)
        (check / "check.py").write_text(item.check)
        (check / f"proof{item.suffix}").write_text(item.shows)
        return task, check

    return write


@pytest.fixture(scope="session")
def sandboxed():
    return sandbox.problem() is None


@pytest.fixture
def pays(sandboxed):
    def run(folder, solution):
        task = load_task(folder)
        return grade(task, solution.encode(), task.suffix, sandboxed=sandboxed).paid

    return run
