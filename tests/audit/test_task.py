import pytest

from ams.errors import BadInputError
from ams.execution import task as tasks
from ams.execution.task import grade, load_task
from tests.audit.graders import Sample
from tests.needs import need_sandbox


def make(folder, grader="print(1)", **files):
    return Sample(
        "Say hello.", "hello", grader, files={name.replace("_", "."): text for name, text in files.items()}
    ).write(folder)


@pytest.mark.parametrize(
    ("grader", "reward", "paid"),
    [
        ("print('working')\nprint(1)\nprint()", 1, True),
        ("print(0.99)", 0.99, False),
        ("print('nan')", None, False),
        ("print('inf')", None, False),
        ("print('well done')", None, False),
        ("print(1)\nraise SystemExit(3)", None, False),
    ],
)
def test_the_reward_is_the_last_line_of_a_grader_that_ends_well(tmp_path, grader, reward, paid):
    grading = grade(load_task(make(tmp_path, grader)), b"", ".txt", sandboxed=False)
    assert (grading.reward, grading.paid) == (reward, paid)


def test_a_grader_that_runs_out_of_time_pays_nothing(tmp_path):
    folder = make(tmp_path, "print(1, flush=True)\nwhile True: pass", task_toml="timeout = 0.3")
    grading = grade(load_task(folder), b"", ".txt", sandboxed=False)
    assert (grading.ending, grading.paid) == ("timeout", False)


def test_task_toml_gives_the_command_and_threshold(tmp_path):
    task = load_task(make(tmp_path, task_toml='command = "cat {solution} /dev/null"\nthreshold = 0.5'))
    assert [grade(task, text, ".txt", sandboxed=False).paid for text in (b"0.5", b"0.4")] == [True, False]


def test_the_grader_sees_no_solution_and_cannot_change_the_task(tmp_path):
    need_sandbox()
    grader = (
        f"import os\nseen = sorted(os.listdir())\nos.remove('task.md')\nprint(int(seen == "
        f"['grade.py', 'task.md'] and not os.path.exists({str(tmp_path)!r})))"
    )
    task = load_task(make(tmp_path, grader, candidate_txt="hi"))
    assert [grade(task, b"", ".txt").paid for _ in range(2)] == [True, True]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"reference_md": ""}, "both"),
        ({"task_toml": "treshold = 1"}, "unknown field"),
        ({"task_toml": "threshold = nan"}, "finite"),
        ({"task_toml": "command = []"}, "no program"),
        ({"task_toml": f"timeout = {tasks.MAX_TIMEOUT + 1}"}, "timeout"),
        ({"task_md": "x" * (tasks.MAX_TEXT_BYTES + 1)}, "1 MiB"),
    ],
)
def test_a_faulty_task_is_refused_with_its_cause(tmp_path, files, cause):
    with pytest.raises(BadInputError, match=cause):
        load_task(make(tmp_path, **files))


def test_links_and_oversized_folders_are_refused(tmp_path):
    folder = make(tmp_path)
    (folder / "data").symlink_to("task.md")
    with pytest.raises(BadInputError, match="link"):
        load_task(folder)
    (folder / "data").unlink()
    with (folder / "data").open("wb") as file:
        file.truncate(tasks.MAX_TASK_BYTES + 1)
    with pytest.raises(BadInputError, match="256 MiB"):
        load_task(folder)
    (folder / "data").unlink()
    for number in range(tasks.MAX_TASK_FILES - 2):
        (folder / str(number)).touch()
    with pytest.raises(BadInputError, match="10,000 files"):
        load_task(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_the_statement_is_decoded_as_other_text_is(tmp_path, encoding):
    text = "Caf\u00e9: how much?" + " \U0001f642" * (encoding != "cp1252")
    assert load_task(make(tmp_path, task_md=text.encode(encoding))).statement == text


def test_a_grader_may_log_a_great_deal(tmp_path):
    assert grade(load_task(make(tmp_path, "print('x' * 1_200_000)\nprint(1)")), b"", ".txt", sandboxed=False).paid


def test_listed_solutions_are_kept_from_the_grader(tmp_path):
    grader = "import os\nprint(int(os.path.exists('good.txt')))"
    folder = make(tmp_path, grader, good_txt="hi", task_toml='[spec]\nright = [{file = "good.txt"}]')
    assert grade(load_task(folder), b"", ".txt", sandboxed=False).reward == 0
