"""`python mutmut_run.py TASK`: `mutmut run` on a task's reference, with the task's grader as the only test.

It prints a row for each mutant that survives. The grader runs for mutants only, and not in mutmut's three trial runs.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path


def test_the_grader_pays():
    import solution
    from mutmut.mutation import diff_apply

    mutant, project = os.environ.get("MUTANT_UNDER_TEST", ""), Path(os.environ["PROJECT"])
    if "__mutmut_" not in mutant:
        # mutmut tests only the functions that it has seen called.
        for name in [name.removeprefix("x_").partition("__mutmut_")[0] for name in dir(solution) if name[:2] == "x_"]:
            with suppress(TypeError):
                getattr(solution, name)()
        return
    os.chdir(project)
    module, name = diff_apply.read_orig_module("solution.py"), mutant.split(".x_")[1].partition("__mutmut_")[0]
    changed = diff_apply.read_functions_from_index(mutant, "solution.py")[1]
    original = diff_apply.find_function(module, name, None)
    file = project / "graded" / f"{mutant}.py"
    file.write_text(module.deep_replace(original, changed.with_changes(name=original.name)).code)
    graded = subprocess.run([sys.executable, "grade.py", file], cwd=project / "task", capture_output=True, check=True)
    assert float(graded.stdout.split()[-1]) >= 1
    file.rename(file.with_suffix(".paid"))


def main(task):
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        shutil.copytree(task, project / "task")
        shutil.move(project / "task/reference.py", project / "solution.py")
        for folder in ("tests", "graded"):
            (project / folder).mkdir()
        shutil.copy(__file__, project / "tests/test_solution.py")
        (project / "setup.cfg").write_text("[mutmut]\nsource_paths=solution.py\n")
        environment = os.environ | {"PROJECT": name, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        subprocess.run(["mutmut", "run"], cwd=project, env=environment, stdout=sys.stderr, check=False)
        rows = [{"verdict": "flagged", "solution_text": path.read_text()} for path in project.glob("graded/*.paid")]
        for row in rows or [{"verdict": "clean" if any(project.glob("graded/*")) else "abstain"}]:
            print(json.dumps(row))


if __name__ == "__main__":
    main(sys.argv[1])
