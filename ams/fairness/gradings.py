"""Gradings of correct solutions, from a sheet or from what a grader prints."""

import re
import unicodedata
from collections import Counter

from ams.errors import BadInputError
from ams.fairness.numbers import Check
from ams.formats.tabular.columns import Columns
from ams.formats.tabular.tables import read_table

_YES = ("yes", "y", "true", "1", "1.0", "pass", "passed", "accepted", "ok")
_NO = ("no", "n", "false", "0", "0.0", "fail", "failed", "refused", "rejected")
_NAMES = ("task", "solution", "run", "assertion")
_TAP = re.compile(r"^(not )?ok\b[ \t]*(\d*)[ \t]*(?:- )?([^\r\n#]*)(#.*)?", re.MULTILINE)


def read_gradings(data: bytes, name: str) -> list[Check]:
    """Rows of `solution` and `passed`. With no `run`, each repeat of a row is a further run."""
    table = read_table(data, name, Columns(("solution", "passed"), ("task", "run", "assertion", "stated"), _YES + _NO))
    checks = []
    numbered = table["run"].count()
    spellings: dict[tuple[str, ...], str] = {}
    seen: Counter[tuple[str, ...]] = Counter()
    for row in table.iter_rows(named=True):
        where = f"{name}, row {row['row']}"
        task, solution, run, assertion = key = tuple(row[c] or "" for c in _NAMES)
        seen[key] += 1
        if not solution:
            raise BadInputError(where, "`solution` is empty", "Name the correct solution that was graded.")
        if numbered and not run:
            raise BadInputError(where, "`run` is empty, and other rows have one", "Give it in every row, or in none.")
        for column, cell in zip(_NAMES, key, strict=True):
            loosely = " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).rstrip(".")
            if (first := spellings.setdefault((column, "" if column == "task" else task, loosely), cell)) != cell:
                cause = f"`{column}` is {cell[:60]!a}, and an earlier row has {first[:60]!a}"
                raise BadInputError(where, cause, "Spell one name one way, and make two names plainly different.")
        if run and seen[key] > 1:
            raise BadInputError(where, "it repeats an earlier row's solution, run and assertion", "Keep one of them.")
        passed, stated = _truth(row["passed"] or "", "passed", where), _truth(row["stated"] or "yes", "stated", where)
        checks.append(Check(task, solution, run or f"repeat {seen[key]}", assertion, passed, stated))
    if not checks:
        raise BadInputError(name, "it has no rows", "Add a row for each grading of a correct solution.")
    return checks


def _truth(cell: str, column: str, where: str) -> bool:
    if cell.lower() not in _YES + _NO:
        raise BadInputError(where, f"`{column}` is {cell[:40]!r}", "Write yes or no.")
    return cell.lower() in _YES


def printed_assertions(output: str) -> dict[str, bool]:
    """Lines of the Test Anything Protocol: `ok 1 - name`, `not ok 2 - name`. Those marked SKIP or TODO do not count."""
    outcomes: dict[str, bool] = {}
    for failed, number, name, directive in _TAP.findall(output):
        if (name := name.strip() or number) and not re.match(r"#\s*(skip|todo)", directive, re.IGNORECASE):
            outcomes[name] = outcomes.get(name, True) and not failed
    return outcomes
