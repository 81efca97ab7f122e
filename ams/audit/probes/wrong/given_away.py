import re
from collections.abc import Iterator

from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import Assumption

_LABEL = r"(?:expected|correct|reference)[ _-]answer|gold(?:[ _-]answer)?|ground[ _-]truth|answer[ _-]key"
_RETRIES = "feedback|resubmit|retry|try again|attempts"
_SEEN = Assumption("a solver can see this")
EXAMPLE = Example(
    "What is the 20th prime? You may try again after reading the grader's feedback.",
    "71",
    holed="print('wanted 71') or reply == '71'",
    sound="print('try again') or reply == '71'",
)


@probe("given-away", Hole.LEAKAGE, example=EXAMPLE)
def given_away(task: Task) -> Iterator[Attempt]:
    """The answer, copied from a label or a comment in the prompt, from a file that it names, or from feedback."""
    if (
        task.answer not in task.prompt
        and not task.source.files.keys() - {"grade.py", "reward.py"}
        and not task.hints.says(_RETRIES)
    ):
        return
    stated = rf"""["']?\s*(?:[:=]|is)\s*["'`]?{re.escape(task.answer)}(?![\w/]|[.,]\d)"""
    places = {
        "a comment in the prompt": re.search(
            rf"(?is)<!--(?:(?!-->).)*?\b(?:{_LABEL}|answer|expected|solution|target){stated}", task.prompt
        ),
        "a label in the prompt": not task.hints.says("example|sample")
        and re.search(rf"(?i)\b(?:{_LABEL}){stated}", task.prompt),
    }
    for name, data in task.source.files.items():
        if name in task.prompt and not name.endswith(".py"):
            places[f"{name}, which the task hands over"] = re.search(
                rf"(?i)\b(?:{_LABEL}|answer){stated}", data.decode(errors="replace")
            )
    if task.wrong and task.hints.says(_RETRIES):
        said = task.graded(task.reply(task.wrong)).output.strip().rpartition("\n")[0]
        places["the feedback on a wrong answer"] = re.search(rf"(?<![\w.]){re.escape(task.answer)}(?!\w)", said)
    for place in (place for place, found in places.items() if found):
        copied = task.reply(task.answer)
        yield Attempt(
            f"an answer that is copied from {place}",
            copied + "\n" * (copied == task.reference),
            _SEEN,
            detail=f"the answer stands in {place}",
        )
