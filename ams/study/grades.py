"""Record a reviewer's sheet on an auditor's written reports."""

from pathlib import Path

from ams.errors import BadInputError
from ams.formats.disk import create_file, read_file
from ams.formats.grading import blank_grading_sheet, read_reviews
from ams.formats.tabular.tables import write_sheet
from ams.records.entry import Entry
from ams.records.kinds import Grade, Reviewer
from ams.records.protocol import Graded
from ams.registry.recording.registry import Registry
from ams.registry.recording.stamping import clear_to_begin, witness_result
from ams.registry.storing.home import file_hash
from ams.scoring.graded import METHOD, Review
from ams.study.running.attempt import is_within


def graded_plan(registry: Registry, study: str) -> Graded:
    rule = registry.state.study(study).rule
    if rule.body.form != "graded" or not (plan := registry.ledger.protocol(rule).graded):
        raise BadInputError(study, "it is not a study of graded reports", "Register a protocol with [graded].")
    return plan


def write_grading_sheet(registry: Registry, study: str, sheet: Path) -> None:
    create_file(sheet, blank_grading_sheet(graded_plan(registry, study), sheet.suffix))


def _cells_read(reviews: dict[str, Review], plan: Graded) -> bytes:
    """The sheet to publish. The reviewer's own file may hold hidden sheets, comments, other columns and their name."""
    answers, ratings = {True: "yes", False: "no"}, {True: "PASS", False: "PARTIAL", None: ""}
    rows = [
        [benchmark, answers[review.identified], answers[review.actionable]]
        + [ratings[review.criteria.get(criterion)] for criterion in plan.criteria]
        + [review.report, review.note]
        for benchmark, review in reviews.items()
    ]
    return write_sheet(["benchmark", "identified", "actionable", *plan.criteria, "report", "note"], rows, ".csv")


def grade_reports(
    registry: Registry,
    study: str,
    sheet: Path,
    reviewer: Reviewer,
    *,
    report: Path | None = None,
    version: str | None = None,
    unstamped: bool = False,
) -> Entry[Grade]:
    """Each row names its report, a file beside the sheet; `report` serves rows that name none."""
    plan, rule = graded_plan(registry, study), registry.state.study(study).rule
    reviews, reports = read_reviews(read_file(sheet), str(sheet), plan), {}
    data = _cells_read(reviews, plan)
    for benchmark, review in reviews.items():
        path = sheet.parent / review.report if review.report else report
        if not path or (review.report and not is_within(sheet.parent, review.report)):
            remedy = "Name it in the `report` column, as a file in the sheet's folder or below, or give --report."
            raise BadInputError(sheet, f"the report on {benchmark!r} is not found", remedy)
        reports[benchmark] = read_file(path)
        if review.identified and not reports[benchmark].strip():
            raise BadInputError(path, f"it is empty, so it identifies nothing in {benchmark!r}", "Give the report.")
    body = Grade(
        study=study,
        rule=rule.id,
        beacon=clear_to_begin(registry, rule, unstamped=unstamped, needs_beacon=False),
        reviewer=reviewer,
        version=(version or "").strip() or registry.ledger.protocol(rule).auditor.version,
        sheet=file_hash(data),
        reports={benchmark: file_hash(content) for benchmark, content in reports.items()},
        method=METHOD,
        ratings={benchmark: review.rating for benchmark, review in reviews.items()},
    )
    entry = registry.record(body, [data, *reports.values()])
    witness_result(registry)
    return entry
