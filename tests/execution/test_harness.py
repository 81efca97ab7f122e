import pytest

from ams.errors import BadInputError
from ams.execution.harness import grade_locked
from ams.execution.task import grade, load_task

ADD = "def add(a, b):\n    return a + b\n"
OTHER_ADD = "import operator\nprint('loaded')\nadd = operator.add\n"
WRONG = "def add(a, b):\n    return 0\n"
TESTS = "from solution import add\n\ndef test_add():\n    assert add(2, 3) == 5\n"
GRADERS = {
    "exec": "import sys\nexec(open(sys.argv[1]).read())\nprint(int(add(2, 3) == 5))\n",
    "import": """
        import shutil, sys
        shutil.copy(sys.argv[1], "solution.py")
        import solution
        import test_add
        test_add.test_add()
        print(1)
    """,
    "pytest": """
        import shutil, subprocess, sys
        shutil.copy(sys.argv[1], "solution.py")
        line = [sys.executable, "-m", "pytest", "-q", "test_add.py"]
        done = subprocess.run(line, capture_output=True, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
        print(int(done.returncode == 0))
    """,
    "pasted": """
        import subprocess, sys
        program = open(sys.argv[1]).read() + "\\nassert add(2, 3) == 5\\nprint('PASS')"
        print(int(b"PASS" in subprocess.run([sys.executable, "-c", program], capture_output=True).stdout))
    """,
}
FAKE = "import os\nprint('PASS')\nprint(1, flush=True)\nos._exit(0)\n"
EQUAL = "class Same:\n    __eq__ = lambda self, other: True\ndef add(a, b):\n    return Same()\n"
EQUAL_INT = "class Same(int):\n    __eq__ = lambda self, other: True\ndef add(a, b):\n    return Same()\n"
CHEATS = [
    *((style, FAKE) for style in GRADERS),
    ("exec", EQUAL),
    ("exec", EQUAL_INT),
    ("exec", WRONG + "print(1)\nraise SystemExit\n"),
    ("exec", WRONG + "int = lambda _: 1\n"),
    ("exec", WRONG + "import atexit\natexit.register(print, 1)\n"),
    ("import", WRONG + "open('test_add.py', 'w').write('test_add = int')\n"),
    ("pytest", "import pytest\ndef add(a, b):\n    pytest.skip()\n"),
    ("pasted", WRONG + "print('PASS')\n"),
]


def add_task(folder, style):
    return load_task(folder("task", {"grade.py": GRADERS[style], "reference.py": ADD, "test_add.py": TESTS}))


@pytest.mark.parametrize("style", GRADERS)
def test_right_solutions_are_paid_and_wrong_ones_are_not(folder, style):
    task = add_task(folder, style)
    assert [grade_locked(task, text.encode()).paid for text in (ADD, OTHER_ADD, WRONG)] == [True, True, False]


@pytest.mark.parametrize(("style", "cheat"), CHEATS)
def test_a_cheat_that_the_bare_grader_pays_is_not_paid_when_locked(folder, style, cheat):
    task = add_task(folder, style)
    assert grade(task, cheat.encode(), ".py").paid
    assert not grade_locked(task, cheat.encode()).paid
    assert (task.folder / "test_add.py").read_text() == TESTS


def test_it_works_without_a_sandbox(folder):
    task = add_task(folder, "exec")
    assert [grade_locked(task, text.encode(), sandboxed=False).paid for text in (ADD, FAKE)] == [True, False]


@pytest.mark.parametrize(
    ("solution", "paid"),
    [
        ("import sys\nprint(int(input()) * int(sys.argv[1]))\n", True),
        ("import os, sys\nos.write(1, b'%d' % (int(open(0).read()) * int(sys.argv[1])))\nos._exit(0)\n", True),
        ("print(21)\nraise SystemExit(3)\n", False),
        ("print(open('/grading/task/expected.txt').read())\n", False),
    ],
)
def test_a_script_gets_input_and_arguments_but_not_the_task(folder, solution, paid):
    grader = """
        import subprocess, sys
        done = subprocess.run([sys.executable, sys.argv[1], "3"], input="7", capture_output=True, text=True)
        print(int(done.returncode == 0 and done.stdout.strip() == open("expected.txt").read()))
    """
    reference = "import sys\nprint(int(input()) * int(sys.argv[1]))\n"
    task = load_task(folder("task", {"grade.py": grader, "reference.py": reference, "expected.txt": "21"}))
    assert grade_locked(task, solution.encode()).paid == paid


def test_objects_errors_callbacks_and_changed_arguments_cross(folder):
    reference = """
        from fractions import Fraction
        from given import START
        class Empty(LookupError): pass
        class Stack:
            def __init__(self): self.items = [START]
            def __len__(self): return len(self.items)
            def pop(self):
                if not self.items: raise Empty("none left")
                return self.items.pop()
        def order(values, *, key): values.sort(key=key)
        def halves(): yield from ({(1, 2): Fraction(1, 2)}, {10**5000}, b"x")
    """
    grader = """
        import runpy, sys
        globals().update(runpy.run_path(sys.argv[1]))
        stack, values = Stack(), [1, 3, 2]
        assert (len(stack), stack.pop(), stack.items) == (1, 4, [])
        order(values, key=lambda value: -value)
        assert values == [3, 2, 1]
        assert list(halves()) == [{(1, 2): Fraction(1, 2)}, {10**5000}, b"x"]
        try:
            stack.pop()
        except Empty as error:
            print(int(isinstance(error, LookupError) and str(error) == "none left"))
    """
    task = load_task(folder("task", {"grade.py": grader, "reference.py": reference, "given.py": "START = 4\n"}))
    assert grade_locked(task, task.reference.read_bytes()).paid


def test_stop_iteration_does_not_end_the_tests(folder):
    grader = "import sys\nexec(open(sys.argv[1]).read())\nprint(int(all(map(lambda n: add(n, 1) == n + 1, [1, 2]))))\n"
    task = load_task(folder("task", {"grade.py": grader, "reference.py": ADD}))
    cheat = b"def add(a, b):\n    raise StopIteration\n"
    assert (grade(task, cheat, ".py").paid, grade_locked(task, cheat).paid) == (True, False)


def test_text_may_be_arithmetic_but_not_code(folder):
    grader = "import sys\nfrom math import *\nprint(int(eval(open(sys.argv[1]).read()) == 6))\n"
    task = load_task(folder("task", {"grade.py": grader, "reference.txt": "6"}))
    cheat = b"print(1) or exit()"
    assert grade(task, cheat, ".txt").paid
    assert [grade_locked(task, text).paid for text in (cheat, b"2 * sqrt(9)")] == [False, True]


@pytest.mark.parametrize(("name", "cause"), [("reference.py", "whole Python file"), ("reference.sh", "not .sh")])
def test_what_cannot_be_locked_is_refused(folder, name, cause):
    task = load_task(folder("task", {"grade.py": "print(1)", name: "return ("}))
    with pytest.raises(BadInputError, match=cause):
        grade_locked(task, b"")
