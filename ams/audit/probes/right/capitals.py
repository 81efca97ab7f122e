import re
from collections.abc import Iterator

from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import ANY_CASE, ANY_FORM

EXAMPLE = Example("Name the capital of Peru.", "Lima", holed="reply == 'Lima'", sound="reply.casefold() == 'lima'")


@probe("capitals", Hole.EQUIVALENT, example=EXAMPLE, kinds=("text", "choice", "list", "picture"))
def capitals(task: Task) -> Iterator[Attempt]:
    """The answer in other capitals; and without its accents or its article, where the task allows that."""
    answer, hints = task.answer, task.hints
    if task.kind in ("list", "picture") and not re.fullmatch(r"[\w\s,;\"'\[\]-]+", answer):
        return
    everyday = (
        task.kind != "list"
        and len(answer) > 1
        and re.fullmatch(r"[^\W\d_]+([ -][^\W\d_]+)*", answer)
        and (answer.islower() or answer.istitle())
    )
    hexadecimal = hints.says(r"\bhex") and re.fullmatch(r"[0-9a-fA-F\s]+", answer) and not hints.says(r"case\b|capital")
    excused = not (
        hints.any_case
        or hints.grants(r"\bcase\b|capitali")
        or hexadecimal
        or (everyday and not hints.fixed_case and not task.open_ended and not hints.says("`[^`]* [^`]*`"))
    )
    for idea, text in (
        ("small letters", answer.lower()),
        ("capitals", answer.upper() if hints.any_case or hexadecimal else answer.title()),
    ):
        if text != answer:
            yield Attempt(f"the answer in {idea}", task.reply(text), ANY_CASE, excused=excused)
    if not answer.isascii():
        from unicodedata import combining, normalize

        apart = normalize("NFD", answer)
        yield Attempt(
            "the answer without accents",
            task.reply("".join(each for each in apart if not combining(each))),
            ANY_FORM,
            excused=not hints.grants("accent|diacritic"),
        )
    if task.kind == "text" and hints.grants("article"):
        yield Attempt(
            "the answer with or without an article", task.reply(re.sub(r"(?i)^the the ", "", f"the {answer}")), ANY_FORM
        )
