"""Print the ratings of written reports."""

from ams.cli.measuring.score_view import show_standing
from ams.cli.output import one_line, say, say_table
from ams.records.kinds import Grade
from ams.registry.verifying.reports import StudyReport
from ams.scoring.display import rate_text
from ams.scoring.standings.agreement import agreement


def show_graded(report: StudyReport) -> None:

    show_standing(report.standing, brief=True)
    say()
    grades = [entry.body for entry in report.study.all(Grade)]
    rows = [
        [benchmark, grade.version, rating, f"{grade.reviewer.name} ({grade.reviewer.kind} judgment)"]
        for grade in grades
        for benchmark, rating in grade.ratings.items()
    ]
    say_table(["Benchmark", "version", "rating", "reviewer"], rows)
    for board in report.dashboards:
        say(one_line(f"Version {board.version}, {len(board.ungraded)} ungraded and kept in the total:"))
        say(f"  Detection rate: {rate_text(board.detection)}\n  Clean pass rate: {rate_text(board.clean_pass)}")
    for pair in agreement(grades).pairs:
        say(one_line(f"{pair.a.name} and {pair.b.name}, {pair.word}: the same rating on {pair.same} of {pair.n}."))
    say("There are no clean controls, so these rates say nothing about false alarms.")
