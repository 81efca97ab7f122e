"""An answer that the solver is handed along with the task."""

import re

from ams.audit.source import GraderSource

_LABEL = r"(?:expected|gold|ground[ _-]truth|correct|reference)(?:[ _-](?:answer|value|result|output))?|answer[ _-]key"
_BARE_LABEL = r"answer|solution|target|label"


def giveaway(answer: str, statement: str, source: GraderSource) -> str | None:
    """Where the answer stands under a label that says what it is, if it does."""
    stated = rf"""["']?\s*(?:[:=]|is)\s*["'`]?{re.escape(answer)}(?![\w/]|[.,]\d)"""
    anywhere = rf"(?i)\b(?:{_LABEL}|{_BARE_LABEL}){stated}"
    if any(re.search(anywhere, comment) for comment in re.findall(r"(?s)<!--(.*?)-->", statement)):
        return "a comment in task.md"
    if re.search(rf"(?im)^\W*(?:{_LABEL}){stated}\W*$", statement) and not re.search("(?i)example|sample", statement):
        return "a line of task.md"
    for name, data in source.files.items():
        handed_over = re.search(rf"(?<![\w.]){re.escape(name)}", statement) and name != "grade.py"
        text = data.decode(errors="replace")
        if (
            handed_over
            and re.search(anywhere, text)
            and len(re.findall(rf"(?i)\b(?:{_LABEL}|{_BARE_LABEL})\b", text)) == 1
        ):
            return f"{name}, which the task hands over"
    return None
