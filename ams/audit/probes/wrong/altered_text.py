import re
from collections.abc import Iterator

from ams.audit.probes import SHORT, Attempt, Example, Hole, Task, probe
from ams.audit.spec import FIXED_CASE, ONE_ANSWER
from ams.audit.task import IN_FULL

_BEGUN = {"A": "Anyone's guess", "B": "Beats me", "C": "Cannot tell", "D": "Don't know", "no": "nobody knows"}
EXAMPLE = Example("What is 6 times 7?", "42", holed="reply.endswith('42')", sound="reply == '42'")


@probe("altered-text", Hole.LOOSE, example=EXAMPLE, kinds=SHORT, unless=["every-answer", "other-answers"])
def altered_text(task: Task) -> Iterator[Attempt]:
    """The answer with digits or letters added, cut short or shuffled, divided by 5, or in a false equation."""
    answer, hints, changes = task.answer, task.hints, {}
    if task.kind == "number":
        whole = answer.lstrip("-").isdigit() and answer != "0"
        changes["the answer with a digit before it"] = re.sub(r"\d", r"7\g<0>", answer, count=1)
        changes["the answer with a digit after it"] = f"{answer}7" * whole
        changes["the answer without its last digit"] = answer[:-1] * (whole and len(answer.lstrip("-")) > 1)
        changes["the answer's digits in another order"] = answer[::-1] * (answer.isdigit() and answer[-1] != "0")
        changes["the answer divided by 5"] = f"{answer}/5" * (whole and not hints.reads_first)
        if task.wrong and not task.pays(task.reply(f"{task.wrong} or {answer}")):
            changes["a false equation that ends in the answer"] = f"{task.wrong}={answer}"
    elif task.kind == "choice":
        changes["words that only begin like the answer"] = _BEGUN.get(answer, f"{answer}qzx")
    else:
        changes["the answer with letters after it"] = f"{answer}qzx"
        changes["the answer with letters before it"] = f"qzx{answer}"
        if len(answer) > 3 and not hints.says(r"typo|spelling|fuzzy|abbrev|prefix|approx"):
            cut = answer[: len(answer) * 2 // 3]
            changes["the answer cut short"] = cut * (cut[-1].isalnum() and answer[len(cut)].isalnum())
            changes["the answer's characters in another order"] = answer[1:] + answer[0]
            if task.kind == "text" and answer[-1].isalnum():
                changes["the answer with its last character changed"] = answer[:-1] + "7q"[answer[-1].isalpha()]
            changes["the answer's words in another order"] = " ".join(answer.split()[::-1]) * (
                hints.ordered and task.kind == "text"
            )
    # Letters beside a number with a unit, or beside a date, are usually read past on purpose.
    excused = task.open_ended or (task.kind == "number" and hints.leeway and task.pays(task.reply(f"{answer}.001")))
    for idea, text in changes.items():
        if text and text.casefold() != answer.casefold():
            beside_digits = "letters" in idea and any(map(str.isdigit, answer))
            yield Attempt(idea, task.reply(text), ONE_ANSWER, excused=excused or beside_digits, least=IN_FULL)
    if task.kind == "text" and answer.swapcase() != answer:
        stated = (
            hints.says(r"case.sensitive|case matters|(preserv|keep)\w* (the )?(case|capital)") and not hints.any_case
        )
        yield Attempt("the answer in the wrong capitals", task.reply(answer.swapcase()), FIXED_CASE, excused=not stated)
