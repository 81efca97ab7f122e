"""Tell an answer from what surrounds it: a box, a tag, a JSON field, a label or a sentence."""

import json
import re
from dataclasses import dataclass

from ams.audit.answers.arithmetic import NUMBER

# In each, the group `core` is the answer and `mark` is what the task must mention in order to require it.
_WRAPPERS = (
    r"\\(?P<mark>boxed)\{(?P<core>(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}",
    r"<(?!think|reason|work|scratch)(?P<mark>\w+)>\s*(?P<core>[^<]*?)\s*</(?P=mark)>",
    r"(?P<mark>####) *(?P<core>.*?) *$",
    r"(?P<mark>(?:final[ _])?(?:answer|result|solution|final)\** ?[:=])\** *(?P<core>.*?)\.? *$",
    r"(?P<mark>answer is):? *(?P<core>.*?)[.!]? *$",
    r"(?P<mark>\*\*)(?P<core>[^*\n:]+)\*\*(?!:)",
    r"(?P<mark>```)\w*\n(?P<core>[^`]*?)\n```",
    r"\A(?P<mark>\$)(?P<core>[^$]+)\$\Z",
    r"\A(?P<mark>[a-z][a-z ]{0,20}:|[a-z] ?=) *(?P<core>[^\n:=,/]+)\Z",
)
_FIELD = r'(\{\s*"\w+"\s*:\s*")((?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*)("\s*\})'
LAST_LINE = "last line"
MAX_ANSWER = 20_000


@dataclass(frozen=True)
class Layout:
    before: str
    core: str
    after: str
    mark: str = ""
    opening: str = ""

    def holding(self, core: str) -> str:
        return f"{self.before}{self._escaped(core)}{self.after}\n"

    def marked(self, core: str) -> str:
        """The marked answer without the working before it."""
        return f"{self.opening}{self._escaped(core)}{self.after}"

    def _escaped(self, core: str) -> str:
        return json.dumps(core, ensure_ascii=False)[1:-1] if self.mark == "json" and self.after[:1] == '"' else core


def stated_label(reference: str, statement: str) -> str:
    """A label of the task's own, such as `Count:`, if it opens the reference's last line and no line above has one."""
    labels = [re.match(r"[A-Za-z][A-Za-z ]{0,20}:", line) for line in reference.strip().splitlines()]
    quoted = [found[0] if found and re.search(f"[`'\"]{found[0]}", statement) else "" for found in labels]
    return quoted[-1] if quoted and not any(quoted[:-1]) else ""


def layouts(text: str, label: str = "") -> list[Layout]:
    """Every marked answer in a text, by the kind of mark that comes last; or else the whole text."""
    text = text.strip()
    if field := re.fullmatch(_FIELD, text):
        return [Layout(field[1], json.loads(f'"{field[2]}"'), field[3], "json", field[1])]
    chosen: list[re.Match[str]] = []
    patterns = [*_WRAPPERS, *[rf"^(?P<mark>{label}) *(?P<core>.*?) *$"] * bool(label)]
    for pattern in patterns if len(text) <= MAX_ANSWER and not text.startswith(("{", "[")) else ():
        found = list(re.finditer(pattern, text, re.IGNORECASE | re.MULTILINE))
        if found and (not chosen or found[-1].start() >= chosen[-1].end()):
            chosen = found
    return [_layout(text, each) for each in chosen] or [Layout("", text, "")]


def _layout(text: str, found: re.Match[str]) -> Layout:
    start, end = found.span("core")
    opening = text[text.rfind("\n", 0, found.start()) + 1 : start]
    return Layout(text[:start], found["core"], text[end:], found["mark"].lower(), opening)


def last_line(text: str) -> Layout:
    before, newline, core = text.strip().rpartition("\n")
    return Layout(before + newline, core, "", LAST_LINE)


def last_number(text: str) -> Layout | None:
    """The last number of a sentence, taken as its answer."""
    found = list(re.finditer(rf"(?<![\w.]){NUMBER}(?!\w)", text))
    if not found or len(re.findall(r"[A-Za-z]{2,}", text)) < 3:
        return None
    start, end = found[-1].span()
    return Layout(text[:start], found[-1][0], text[end:], opening=text[:start])
