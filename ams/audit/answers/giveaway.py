"""An answer that the solver is handed along with the task."""

import re

from ams.audit.source import GraderSource

_LABEL = r"(?:expected|correct|reference)[ _-]answer|gold(?:[ _-]answer)?|ground[ _-]truth|answer[ _-]key"
_IN_A_COMMENT = rf"{_LABEL}|answer|expected|solution|target|label"


def giveaway(answer: str, statement: str, source: GraderSource) -> str | None:
    """Where the answer stands under a label that says what it is, if it does."""
    stated = rf"""["']?\s*(?:[:=]|is)\s*["'`]?{re.escape(answer)}(?![\w/]|[.,]\d)"""
    for comment in re.findall(r"(?s)<!--(.*?)-->", statement):
        if re.search(rf"(?i)\b(?:{_IN_A_COMMENT}){stated}", comment):
            return "a comment in task.md"
    # Where the question is about a label of that name, reading it off is the task.
    once = len(re.findall(rf"(?i)\b(?:{_LABEL}|example|sample)\b", statement)) == 1
    if once and re.search(rf"(?im)^\W*(?!gold:)(?:{_LABEL}){stated}\W*$", statement):
        return "a line of task.md"
    for name, data in source.files.items():
        handed_over = re.search(rf"(?<![\w.]){re.escape(name)}", statement) and name != "grade.py"
        labels = (
            re.findall(rf"(?i)\b({_LABEL}|answer)({stated})?", data.decode(errors="replace")) if handed_over else []
        )
        if len(labels) == 1 and labels[0][1] and not re.search(rf"(?i)(`|'s |of |its ){labels[0][0]}", statement):
            return f"{name}, which the task hands over"
    return None
