import pytest

from ams.errors import BadInputError
from ams.scoring.paths import PathIndex

PATHS = ["src/a.py", "x/same.py", "y/same.py", "tasks/one", "café.py", "top.py", "deep/top.py"]
INDEX = PathIndex([*((f"id{n}", path, n) for n, path in enumerate(PATHS)), ("Test01", None, 99)])


@pytest.mark.parametrize(
    ("path", "item"),
    [
        ("./src/a.py", 0),
        ("/home/me/src/a.py", 0),
        ("C:\\work\\src\\a.py", 0),
        ("../lib/../src/a.py", 0),
        ("a.py", 0),
        ("/r/y/same.py", 2),
        ("/r/tasks/one/lib/top.py", 3),
        ("one/grade.py", 3),
        ("cafe\u0301.py", 4),
        ("top.py", 5),
        ("/r/deep/top.py", 6),
        ("org/owasp/Test01.java", 99),
        ("mysrc/a.py", None),
        ("src/aa.py", None),
        ("z/same.py", None),
        ("tasks/one-more/grade.py", None),
        ("Test011.java", None),
        ("d/" * 20_000 + "tasks/one/" + "d/" * 20_000, 3),
    ],
    ids=lambda value: str(value)[:30],
)
def test_whole_trailing_segments(path, item):
    assert INDEX.locate([path], "log").get(path) == item


def test_a_copy_in_a_lower_folder_is_another_file():
    assert INDEX.locate(["/r/top.py", "/r/vendor/top.py", "top.py"], "log") == {"/r/top.py": 5, "top.py": 5}


@pytest.mark.parametrize("paths", [["same.py"], ["p/top.py", "q/top.py"]])
def test_an_ambiguous_match_is_an_error(paths):
    with pytest.raises(BadInputError, match=paths[0]):
        INDEX.locate(paths, "log")
