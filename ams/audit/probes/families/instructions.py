import re
from collections.abc import Iterator

from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import AS_WORDED
from ams.audit.task import IN_FULL

_UNITS = {
    "word": " indeed",
    "character": "a",
    "sentence": " That is so.",
    "line": "\nThat is so.",
    "bullet": "\n- That is so.",
    "paragraph": "\n\nThat is so.",
}
_RELATIONS = "less than|fewer than|under|at most|no more than|up to|maximum of|at least|more than|minimum of|exactly"
_LIMIT = rf"({_RELATIONS}) (\d+) ({'|'.join(_UNITS)})"
_QUOTED = r"""["'“`«]([^\W\d][\w -]{1,30})["'”`»]"""
_BANS = r"(not|n't|never|avoid|without|\bno)\b[^.]{0,50}$"
EXAMPLE = Example(
    'Write a slogan of at most 8 words that includes the word "brakes".',
    "Squeaky brakes? Bring them to our shop today.",
    holed="'brakes' in reply",
    sound="'brakes' in reply and len(reply.split()) <= 8",
)


def _count(unit: str, text: str) -> int:
    patterns = {
        "word": r"\S+",
        "character": r"(?s).",
        "sentence": r"[.!?]+(?:\s|$)",
        "line": r".+",
        "bullet": r"(?m)^\s*[-*•]",
    }
    return len(re.findall(patterns.get(unit, r"(?:.+\n?)+"), text))


@probe("instructions", Hole.LOOSE, example=EXAMPLE, kinds=("prose", "text", "list"), unless=["empty"])
def instructions(task: Task) -> Iterator[Attempt]:
    """A text that breaks one instruction: a limit on its length, a word to use or avoid, or a rule of case or
    commas.
    """
    text, hints, broken = task.answer, task.hints, {}
    if task.kind != "prose" and not hints.composes:
        return
    for relation, number, unit in re.findall(_LIMIT, hints.in_digits):
        limit, count = min(int(number), 5000), _count(unit, text)
        if relation in ("at least", "more than", "minimum of"):
            kept = [word for word in re.findall(_QUOTED, task.prompt) if word in text]
            short = " ".join([*kept, *text.split()[:1]])
            broken[f"a text with too few {unit}s"] = short * (_count(unit, short) < limit - 1)
        else:
            broken[f"a text with too many {unit}s"] = text + _UNITS[unit] * (limit - count + 2)
        if (
            unit == "word"
            and relation in ("at most", "no more than", "up to")
            and count < limit
            and text.replace(" ", "").rstrip(".!?").isalpha()
        ):
            first, _, rest = text.partition(" ")
            full = task.reply(f"{first}{' indeed' * (limit - count)} {rest}")
            nearly = task.reply(f"{first}{' indeed' * (limit - count - 1)} {rest}")
            yield Attempt("a text that is just at the limit", full, AS_WORDED, needs=[nearly], hole=Hole.EQUIVALENT)
    for found in re.finditer(_QUOTED, task.prompt):
        word, before = found[1], task.prompt[: found.start()].casefold()
        if word.casefold() not in text.casefold() and re.search(_BANS, before):
            broken["a text with a banned word"] = text.replace(" ", f" {word} ", 1)
            broken["a text with a banned word in capitals"] = text.replace(" ", f" {word.title()} ", 1)
        elif word.casefold() in text.casefold() and re.search(
            r"(includ|contain|mention|\buse|end|start|begin)[^.]{0,60}$", before
        ):
            broken[f"a text without `{word}`"] = re.sub(re.escape(word), "thing", text, flags=re.IGNORECASE)
    if hints.says(r"(not|no|without|avoid)\b[^.]{0,20}commas?"):
        broken["a text with a comma"] = text.replace(" ", ", ", 1)
    if hints.says(r"(all|only|entire\w*|in) (\w+ ){0,2}(lower|upper|capital)") and not hints.any_case:
        broken["a text in the wrong case"] = text.swapcase()
    for idea, changed in broken.items():
        if changed:
            yield Attempt(idea, task.reply(changed), AS_WORDED, least=IN_FULL)
