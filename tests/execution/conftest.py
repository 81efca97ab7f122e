import textwrap

import pytest

from tests.needs import need_sandbox


@pytest.fixture
def folder(tmp_path):
    """Write files into a new folder: folder("task", {"grade.py": ...}). A grader brings a task.md with it."""
    need_sandbox()

    def write(name, files):
        for file, text in ({"task.md": "Solve it.\n"} if "grade.py" in files else {}).items() | files.items():
            path = tmp_path / name / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text))
        return tmp_path / name

    return write
