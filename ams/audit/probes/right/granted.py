import re
from collections.abc import Iterator

from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import AS_WORDED

EXAMPLE = Example(
    "Which state has Albany as its capital? Its abbreviation (NY) is also accepted.",
    "New York",
    holed="reply == 'New York'",
    sound="reply in ('New York', 'NY')",
)


@probe("granted", Hole.EQUIVALENT, example=EXAMPLE)
def granted(task: Task) -> Iterator[Attempt]:
    """Forms that the task says it accepts: an abbreviation, a surname, a choice's text, a unit, quotes or a
    code fence.
    """
    answer, hints, forms = task.answer, task.hints, {}
    if task.kind in ("text", "choice") and len(answer) > 2:
        for word in re.findall(r"(?<=[(/\"'`])[^\W\d]+|[^\W\d]+(?=/)", task.prompt):
            shortens = len(word) < len(answer) and re.match(
                ".*".join(map(re.escape, word.casefold())), answer.casefold()
            )
            if shortens and word not in "sdt" and hints.grants(rf"\b{re.escape(word.casefold())}\b"):
                forms["in a short form that the task names"] = word
        if " " in answer and (
            hints.grants("surname|last name") or hints.says(r"(surname|last name)[^.]*(enough|suffic)")
        ):
            forms["as a surname"] = answer.split()[-1]
    if task.kind == "choice" and hints.says(r"letter,? or (with )?(the|its)|or (its|the) letter"):
        forms["as the choice's text"] = "".join(re.findall(rf"(?m)^\W?{answer}[.):] *(.+)$", task.prompt)[:1])
    if (
        task.kind == "number"
        and not task.frame.closing[:2].strip().isalpha()
        and hints.says(r"units? (is |are )?optional|with or without (the |a )?unit")
    ):
        units = re.findall(r"\bin ([a-z/]+)[?.,)]", hints.text)
        forms["with its unit"] = f"{answer} {units[0]}" if units else ""
    if isinstance(stored := task.row.answer, list) and stored[:1] == [answer]:
        forms["under another of its stored names"] = str(stored[-1]) * (len(stored) > 1)
    if hints.grants(r"\bquot"):
        forms["in quotes"] = f'"{answer}"'
    if hints.grants(r"\bbold"):
        forms["in bold"] = f"**{answer}**"
    if hints.grants(r"fence|code block") and "`" not in task.frame.opening:
        forms["in a code fence"] = f"```{'json' * (task.kind == 'json')}\n{answer}\n```"
    for idea, text in ((idea, text) for idea, text in forms.items() if text):
        yield Attempt(f"the answer {idea}", task.reply(text), AS_WORDED, detail="the task seems to allow it")
