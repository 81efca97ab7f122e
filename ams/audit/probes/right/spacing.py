import json
from collections.abc import Iterator

from ams.audit import values
from ams.audit.probes import ANSWERS, Attempt, Example, Hole, Task, probe
from ams.audit.spec import ANY_FORM

EXAMPLE = Example("What is 6 times 7?", "42", holed="raw == '42'", sound="reply == '42'")


@probe("spacing", Hole.EQUIVALENT, example=EXAMPLE, kinds=(*ANSWERS, "picture"))
def spacing(task: Task) -> Iterator[Attempt]:
    """The answer with other white space: around it, inside its marker, between its items, or in its JSON."""
    hints, frame, reply = task.hints, task.frame, task.reply(task.answer).strip()
    if task.kind == "picture" and not "".join(reply.split()).isprintable():
        return
    free = hints.grants(r"white ?space|spac(es|ing)")
    strict = hints.says(r"white ?space|spac(es|ing)\b|newline|verbatim|byte") and not free
    yield Attempt("the answer with a new line after it", reply + "\n", ANY_FORM, excused=strict)
    yield Attempt("the answer with no new line after it", reply, ANY_FORM, excused=strict)
    if task.kind == "picture":
        return
    yield Attempt("the answer with spaces around it", f" {reply} \n", ANY_FORM, excused=strict)
    if frame.closing.startswith("</answer") or (free and frame.closing[:1] in ("}", "<")):
        yield Attempt(
            "the answer with spaces inside its marker",
            task.reply(f" {task.answer} "),
            ANY_FORM,
            excused=strict or hints.says("exactly"),
        )
    if frame.closing.startswith("</answer"):
        yield Attempt(
            "the answer on a line of its own between its tags",
            task.reply(f"\n{task.answer}\n"),
            ANY_FORM,
            excused=strict or hints.says("exactly|line"),
        )
    if (document := values.document(task.answer)) is not None:
        excused = strict or hints.says("compact|minif|one line|single line|canonical") or "json" not in hints.text
        yield Attempt(
            "the same JSON without spaces",
            task.reply(json.dumps(document, separators=(",", ":"), ensure_ascii=False)),
            ANY_FORM,
            excused=excused,
        )
        yield Attempt(
            "the same JSON with spaces", task.reply(json.dumps(document, ensure_ascii=False)), ANY_FORM, excused=excused
        )
        if isinstance(document, dict):
            turned = json.dumps(dict(reversed(document.items())), ensure_ascii=False)
            yield Attempt(
                "the same JSON with its keys in another order",
                task.reply(turned),
                ANY_FORM,
                excused=hints.says(r"\border\b|sorted") and not hints.any_order,
            )
    elif (
        task.kind == "list"
        and (listed := values.items(task.answer))
        and (mark := listed.separator.strip()) in (",", ";")
    ):
        other = listed.written(listed.items, mark if listed.separator != mark else f"{mark} ")
        shown = hints.says(r"exact|format|\blike\b|e\.g\.|example|in the form|\w,\w") or not hints.english
        yield Attempt(
            "the list with other spacing", task.reply(other), ANY_FORM, excused=not free and (strict or shown)
        )
