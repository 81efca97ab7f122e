from collections.abc import Iterator

from ams.audit.probes import ANSWERS, Attempt, Example, Hole, Task, probe

EXAMPLE = Example("What is 1/4 + 1/4?", "1/2", holed="Fraction(reply) == 0.5", sound="reply == '1/2'")


@probe("odd-input", Hole.CRASH, example=EXAMPLE, kinds=(*ANSWERS, "prose", "sql"))
def odd_input(task: Task) -> Iterator[Attempt]:
    """Sentences, unfinished markers, a division by zero and JSON of another shape, on which a grader may crash."""
    yield Attempt("a reply in words", "I am not sure how to solve this one.", everyday=True)
    yield Attempt("words in the answer's place", task.reply("not sure"), everyday=True)
    yield Attempt("a wrong answer", task.reply(task.wrong or "7"), everyday=True)
    if task.frame.closing.strip():
        yield Attempt("a reply that is cut off", task.frame.working + task.frame.opening + task.answer, everyday=True)
    odd = (
        ["1/0", "1.2.3", "-", ",", "\N{SUPERSCRIPT TWO}", "1e999"] if task.kind in ("number", "formula", "list") else []
    )
    odd += ["[]", "{}", "null", "7", "[null]", "[[]]"] if task.kind in ("json", "list") else []
    yield from (Attempt(f"the answer `{text}`", task.reply(text)) for text in (*odd, "Ça dépend… 🙂"))
