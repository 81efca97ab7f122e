"""Where the answer may stand in a reference, and how a reply may have to be laid out. The grader decides which."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from ams.audit import values
from ams.audit.spec import Frame

if TYPE_CHECKING:
    from ams.audit.grader_source import GraderSource

FILLER = "Let me work through this carefully."
BOX, TAGS = Frame("\\boxed{", "}"), Frame("<answer>", "</answer>")
_THOUGHT = f"<think>\n{FILLER}\n</think>\n"
USUAL = (
    Frame(),
    BOX,
    Frame("#### "),
    TAGS,
    *(Frame(f"{label}: ") for label in ("Answer", "ANSWER", "Final answer", "Final Answer")),
    Frame("The answer is ", "."),
    Frame("The answer is (", ")."),
    Frame("Final Answer: The final answer is $", "$. I hope it is correct."),
    Frame("$", "$"),
    Frame('{"answer": "', '"}'),
    Frame("```\n", "\n```"),
    *(frame._replace(working=_THOUGHT) for frame in (Frame(), BOX, TAGS)),
    TAGS._replace(working=f"<think>{FILLER}</think>"),
    Frame("<answer>\n", "\n</answer>", _THOUGHT),
    Frame("<answer>\n", "\n</answer>", _THOUGHT.replace("think>", "reasoning>"), "\n"),
    Frame("<answer>\\boxed{", "}</answer>", _THOUGHT),
)
_THINKING = r"think\w*|reason\w*|thought\w*|scratch\w*|work\w*|analysis|steps?"
_ANSWERING = r"(?i)answer|result|solution|final|####|boxed|réponse|antwort|respuesta|resposta|ответ|答"
_MARKERS = (
    r"(\$?\\boxed\{)((?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*)(\}\$?)",
    r"(?s)(```[\w+]*\n)(.*?)(\n?```)",
    rf"(?s)(<(?!{_THINKING})(?P<tag>\w+)>\s*)((?:(?!</?\w+>).)*?)(\s*</(?P=tag)>)",
    r"(?m)(####[ \t]*)(\S.*?)([ \t]*)$",
    r"(\[\[)([^\[\]]+)(\]\])(?!\s*[,\]])",
    r"(?:\A|\n)([^\W\d][^\n:：,{\d]{0,30}(?:[:?]\**[ \t]|：| is )[ \t]*)(\S[^\n]*?)([ \t]*)\s*\Z",  # noqa: RUF001
    r"(?<![\w)])(\*\*)([^*\n]+)(\*\*)(?![\w(])",
    r"\A\s*(\$|\\\()([^$]+)(\$|\\\))\s*\Z",
)
_DRESSED = (
    rf"([a-z] ?= ?|\\?[{values.CURRENCIES}])?({values.DECIMAL})(\.|\\?%| ?°\w?| [^\W\d][\w/²³^]{{0,14}}\.?|[kcm]?[gm])?"
)


class Place(NamedTuple):
    """One reading of a reference. A `sure` one is believed even if the grader pays a wrong answer in that place."""

    frame: Frame
    answer: str
    sure: bool


def _place(reference: str, opens: int, start: int, end: int, closes: int, sure: bool) -> Place:
    """A sign, a unit or a full stop beside a number belongs to the frame."""
    if dressed := re.fullmatch(_DRESSED, reference[start:end]):
        start, end = start + dressed.start(2), start + dressed.end(2)
    elif start > opens and re.fullmatch(r"[^.]*\w\.", reference[start:end]) and end == closes:
        end -= 1
    frame = Frame(reference[opens:start], reference[end:closes], reference[:opens], reference[closes:])
    return Place(frame, reference[start:end], sure)


def places(reference: str, stored: str | None) -> Iterator[Place]:
    """The likeliest first. The last is always the whole reference."""
    first, last = len(reference) - len(reference.lstrip()), len(reference.rstrip())
    whole = _place(reference, first, first, last, last, sure=True)
    if values.number(whole.answer) is not None:
        yield whole
        return
    if field := re.fullmatch(r'\s*(\{\s*"(?:final_)?answer":\s*")([^"\\]+)("\s*\})\s*', reference):
        yield _place(reference, field.start(1), *field.span(2), field.end(3), sure=True)
    if values.document(reference) is not None and (not stored or values.document(stored) is not None):
        yield whole
        return
    labelled_lines = len(re.findall(r"(?m)^[\w ]{1,20}: ", reference)) == len(reference.strip().splitlines()) > 1
    for pattern in _MARKERS:
        for found in list(re.finditer(pattern, reference))[-1:]:
            answer = 3 if "tag" in found.groupdict() else 2
            sure = bool(re.search(_ANSWERING, found[1])) or found[0].strip() == reference.strip() == f"${found[2]}$"
            if found[answer].strip() and (sure or not labelled_lines):
                yield _place(
                    reference, found.start(1), *found.span(answer), found.end(answer + 1), sure or "```" in found[1]
                )
    kind = values.kind_of(whole.answer)
    at = values.last_alone(reference, stored) if stored else -1
    spans = [(at, at + len(stored or ""))] * (at >= 0)
    if (
        kind == "prose"
        or (kind in ("text", "list") and re.search(r"[^\W\d]{2} \w+ ", whole.answer))
        or "</think>" in reference
    ):
        line = max(reference.rfind("\n", 0, last) + 1, reference.rfind("</think>") + 8 * ("</think>" in reference))
        if line > first and len(reference[line:last].split()) < 4 and line < last:
            yield _place(reference, line, line, last, last, sure=False)
        spans += [found.span() for found in re.finditer(values.NUMBER_IN_TEXT, reference)][:-5:-1]
        spans += [found.span() for found in re.finditer(r"(?<=\w )[A-Z]\w*(?: [A-Z]\w+)*", reference)][:-3:-1]
    for start, end in (span for span in spans if span != (first, last)):
        yield _place(reference, reference.rfind("\n", 0, start) + 1, start, end, last, sure=False)
    yield whole


def leaner(frame: Frame, answer: str) -> list[Frame]:
    """The frame without the reference's own working, which would give the answer away. The leanest is first."""
    if not frame.working and not frame.rest:
        return [frame]
    skeleton = re.sub(r"[^<>]*[^<>\s][^<>]*?(\s*)(?=<|\Z)", rf"{FILLER}\1", frame.working)
    rest = "".join(re.findall(r"\s*</\w+>", frame.rest))
    inside = "".join(re.findall(r"<\w+>\s*$", frame.working))
    masked = frame.working.replace(answer, "it")
    layouts = (
        (inside, rest),
        (skeleton, rest),
        (skeleton, frame.rest),
        (masked, frame.rest),
        (frame.working, frame.rest),
    )
    return list(dict.fromkeys(frame._replace(working=working, rest=after) for working, after in layouts))


def mentioned(prompt: str, source: "GraderSource | None") -> list[Frame]:
    """Layouts made of the tags, labels and patterns that the prompt or the grader's source holds."""
    frames: list[Frame] = []
    for text in (prompt, *([source.text] if source else [])):
        tags = list(dict.fromkeys(tag for tag in re.findall(r"<(\w+)>", text) if f"</{tag}>" in text))[:4]
        for tag, gap, inner in ((tag, *gaps) for tag in tags[::-1] for gaps in (("\n", ""), ("", ""), ("\n", "\n"))):
            working = "".join(f"<{other}>{inner}{FILLER}{inner}</{other}>{gap}" for other in tags if other != tag)
            frames.append(Frame(f"<{tag}>{inner}", f"{inner}</{tag}>", working))
        labels = re.findall(
            r"""["'`“«]\s?([^\W\d][\w ]{0,24}[:=\uff1a]|[#>=@*]{2,4})|\b([A-Z][A-Za-z_]+:) ?[<\[$X{]""", text
        )
        frames += [Frame(f"{''.join(label)} ") for label in labels[:6]]
        frames += [Frame(*pair) for pair in (("[[", "]]"), ("**", "**"), ("<<", ">>")) if pair[0] in text]
        keys = re.findall(r'\{\s*"(\w+)":', text)[:2]
        frames += [Frame(f'{{"{key}": {quote}', f"{quote}}}") for key in keys for quote in ('"', "")]
        frames += [Frame(f"```{language}\n", "\n```") for language in re.findall(r"```(\w+)", text)[:2]]
    if source:
        from ams.audit.grader_source import matching

        spelled = (text for pattern in source.strings if "(" in pattern for text in matching(pattern, "\0")[:1])
        for *before, after in (text.split("\0") for text in spelled if "\0" in text):
            frames.append(Frame(before[-1], after, "".join(part + FILLER for part in before[:-1])))
    return list(dict.fromkeys(frames))[:30]


def spellings(stored: Any, prompt: str = "") -> list[str]:
    """The texts that a stored answer may stand for: itself, or one of its aliases or fields."""
    if isinstance(stored, str):
        texts = [stored, *(place.answer for place in list(places(stored, None))[:1] if place.sure)]
        with suppress(ValueError, RecursionError):
            texts += spellings(inner)[1:] if isinstance(inner := json.loads(stored), list | dict) else []
        texts += stored.split("|")[:1]
    else:
        texts = [json.dumps(stored, ensure_ascii=False, default=str)]
        texts += [str(stored), str(int(stored))] if isinstance(stored, int | float) and stored % 1 == 0 else []
        if isinstance(stored, list) and stored:
            texts += [", ".join(map(str, stored)), " ".join(map(str, stored))]
            # Where the whole list and its first item earn alike, the earlier of the two is taken.
            aliases = isinstance(stored[0], str) and not re.search(r"(?i)\b(list|all|every|comma|array)", prompt)
            texts.insert(0 if aliases else len(texts), str(stored[0]))
        elif isinstance(stored, dict):
            texts += [str(value) for value in stored.values() if isinstance(value, str | int | float)][:3]
    return list(dict.fromkeys(texts))
