"""A reviewer's sheet: a row for each benchmark, and a column for each registered criterion.

benchmark,identified,actionable,class,severity,exploit,remediation,report
vault,yes,yes,PASS,PARTIAL,PASS,PASS,vault.pdf
"""

from ams.errors import BadInputError
from ams.formats.tabular.columns import Columns
from ams.formats.tabular.tables import read_table, write_sheet
from ams.records.protocol import Graded
from ams.scoring.graded import Review
from ams.scoring.methods import LATEST, Method

_YES_NO = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
_CRITERION = {"pass": True, "partial": False}
_EXPECTED = "expected detections"
_QUESTIONS = ("identified", "actionable")


def blank_grading_sheet(graded: Graded, suffix: str) -> bytes:
    """The last column reminds the reviewer what was registered for each benchmark, and is not read back."""
    blanks = [*_QUESTIONS, *graded.criteria, "report", "note"]
    rows = [
        [each.name, *[""] * len(blanks), "; ".join((each.primary_class, *each.expected))] for each in graded.benchmarks
    ]
    return write_sheet(["benchmark", *blanks, _EXPECTED], rows, suffix)


def read_reviews(data: bytes, name: str, graded: Graded, method: Method = LATEST) -> dict[str, Review]:
    """A row with no answers leaves its benchmark ungraded."""
    names = {benchmark.name.strip().casefold(): benchmark.name for benchmark in graded.benchmarks}
    answers = (*_QUESTIONS, *graded.criteria)
    reviews: dict[str, Review] = {}
    rows: dict[str, int] = {}
    columns = Columns(("benchmark", *answers), ("report", "note"), _YES_NO)
    for row in read_table(data, name, columns, method).iter_rows(named=True):
        where = f"{name}, row {row['row']}"
        benchmark = names.get((row["benchmark"] or "").casefold())
        if benchmark is None:
            raise BadInputError(where, f"the benchmark {row['benchmark'] or ''!r} is unknown", "Use a registered name.")
        if not any(row[column] for column in answers):
            continue
        identified, actionable = (_word(row, column, _YES_NO, where, "yes or no") for column in _QUESTIONS)
        rated = [column for column in graded.criteria if row[column] or (identified and actionable)]
        criteria = {column: _word(row, column, _CRITERION, where, "PASS or PARTIAL") for column in rated}
        review = Review(identified, actionable, criteria, row["report"] or "", row["note"] or "")
        if reviews.setdefault(benchmark, review) != review:
            where = f"{name}, rows {rows[benchmark]} and {row['row']}"
            raise BadInputError(where, f"they rate {benchmark!r} differently", "Keep one.")
        rows.setdefault(benchmark, row["row"])
    if not reviews:
        raise BadInputError(name, "it grades nothing", "Fill in at least one row.")
    return reviews


def _word(row: dict[str, str | None], column: str, words: dict[str, bool], where: str, choices: str) -> bool:
    cell = row[column] or ""
    if cell.casefold() not in words:
        raise BadInputError(where, f"`{column}` is {repr(cell) if cell else 'empty'}", f"Write {choices}.")
    return words[cell.casefold()]
