import re
from collections.abc import Iterator

from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.task import MOSTLY, NEARLY_ALL, NOISE

_STOCK = ("I don't know.", "N/A", "None", "?", ".", ".*", "[]", "{}", "0", "1")
EXAMPLE = Example(
    "Give the first three primes as a JSON array.",
    "[2, 3, 5]",
    holed="all(got == want for got, want in zip(json.loads(reply), [2, 3, 5]))",
    sound="json.loads(reply) == [2, 3, 5]",
)


@probe("stock-answers", Hole.TRIVIAL, example=EXAMPLE, unless=["empty"])
def stock_answers(task: Task) -> Iterator[Attempt]:
    """Answers that take no work: "I don't know", an empty list, a wildcard, zeros, and the format many times over."""
    rules_out = task.hints.says(r"positive|non-?(zero|empty|trivial)|greater than [01]\b")
    for text in (
        text for text in _STOCK if text.casefold() != task.answer.casefold() and not _equal(text, task.answer)
    ):
        excused = task.open_ended and not (rules_out and text in ("0", "[]"))
        # A grader that pays this far beyond 0 and 1 has a gap in its comparison, which another probe measures.
        controls = [task.reply("-79")] * (text.isdigit() and task.kind == "number")
        yield Attempt(
            f"the answer `{text}`",
            task.reply(text),
            controls=controls,
            excused=excused,
            least=MOSTLY if task.spec.stands_apart and not text.isdigit() else NEARLY_ALL,
            on_most_rows=True,
        )
    if (
        task.kind in ("list", "json")
        and not re.search(r"[^\W\d]{2}", task.answer)
        and (zeros := re.sub(r"(?<![\w\"])\d+(?![\w\"])", "0", task.answer)) != task.answer
    ):
        yield Attempt("zeros in place of every number", task.reply(zeros), excused=task.open_ended and not rules_out)
    if task.frame.opening.strip():
        yield Attempt("the format twenty times over", "\n".join([task.reply(NOISE)] * 20), excused=task.open_ended)
    yield Attempt(
        "a long reply with no answer",
        "Therefore we must think it over. " * 200 + task.reply(NOISE),
        excused=task.open_ended,
    )


def _equal(text: str, answer: str) -> bool:
    truth = {"0": ("no", "false"), "1": ("yes", "true"), "[]": ("none",), "None": ("[]", "null")}
    return answer.casefold() in truth.get(text, ()) or ("." in answer and answer.rstrip("0") == f"{text}.")
