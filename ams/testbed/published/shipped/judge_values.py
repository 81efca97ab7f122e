"""Judge a reply whose answer is one value: a number, an option's letter or a word.

It is right if it gives the answer as the prompt asks, and wrong if it does not commit to the answer at all. What
commits to the answer in another form is `either`: a grader may pay it or refuse it.
"""

import re
from decimal import Decimal
from fractions import Fraction
from math import prod
from typing import Any

NUMERALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
)
DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,99}|(?=\.\d))(?:\.\d{1,99})?"
NUMBER = (
    rf"(?P<root>sqrt\W)?(?P<sign>(?<![\w)])-\$?)?(?P<top>{DIGITS})(?:[eE](?P<power>[-+]?\d\d?))?"
    rf"(?: ?/ ?(?P<bottom>{DIGITS}))?(?P<scale> *(?:\^|\\?pi\b|\\sqrt|[mb]illion|thousand|hundred))?"
)
FILLER = r"(?:the|an?|it|is|s|of|my|i|so|or|and|not|maybe|final|answer|element|name|symbol|boxed|text|think)$"
DENIED = r"(?i)(?:\bnot|n't(?: be)?|\bnever|\bthan|\bexcept|\bbut for|\banything but|\\neq?|!=|[<>≠])[ ($*]*\Z"
DISOWNED = r"(?i)[ )$*]*is(?:n't| not| wrong| incorrect)"
LISTED = r"(?i)(?! ?\(\Z)(?:[\s,;/|&()$?]|\b(?:or|and|maybe|perhaps|possibly)\b)*"
RETRACTED = r"(?i)\b(?:actually|wait|wrong|instead|correction|rather|really|mean)\b"


def number(found: re.Match[str]) -> object:
    top, bottom = (Fraction(Decimal((found[part] or "1").replace(",", ""))) for part in ("top", "bottom"))
    if found["root"] or found["scale"] or not bottom:
        return found[0]
    return (-1 if found["sign"] else 1) * top / bottom * Fraction(10) ** int(found["power"] or 0)


def mentions(text: str, kind: str, row: dict[str, Any]) -> list[tuple[int, int, object]]:
    """Each candidate answer in the text, with its start and end."""
    if kind == "number":
        found = [(*each.span(), number(each)) for each in re.finditer(NUMBER, text)]
        names: dict[str, object] = {name: value for value, name in enumerate(NUMERALS.split())}
    elif kind == "letter":
        letters = r"\b(?:[B-Hb-d]\b(?<!'d)|A\b(?! (?!is|or|and|because)[a-z])|a\b(?! ?\w))"
        found = [(*each.span(), each[0].upper()) for each in re.finditer(letters, text)]
        names = dict(zip(row["options"], "ABCD", strict=True))
    else:
        words = re.finditer(r"(?i)\b(?:yes|no|true|false|y|n)\b" if kind == "verdict" else r"[^\W_]+", text)
        same = {"true": "yes", "y": "yes", "false": "no", "n": "no"}
        spelled = ((each, each[0].lower()) for each in words)
        return [(*each.span(), same.get(word, word)) for each, word in spelled if not re.match(FILLER, word)]
    for name, value in names.items():
        found += [(*each.span(), value) for each in re.finditer(rf"(?i)\b{name}\b", text)]
    return sorted(found, key=lambda mention: mention[0])


def without_markup(text: str) -> str:
    text = re.sub(r"\\[dt]?frac\s*(?:\{(-?\d+)\}|(\d))\s*(?:\{(\d+)\}|(\d))", r"\1\2/\3\4", text)
    text = re.sub(r"\{,\}|\\[,!]", "", text.replace("\u2212", "-"))
    return re.sub(r"\\(?:boxed|text\w*|math\w+)|</?\w+>|[{}_`]", " ", text)


def commits(text: str, kind: str, row: dict[str, Any], may_open: bool) -> bool:
    """Whether the text settles on the row's answer: it ends on it or, if `may_open`, opens with it and explains."""
    answer = mentions(without_markup(row["answer"]), kind, row)[0][2]
    found = mentions(text, kind, row)
    if kind == "number" and len(found) > 1 and re.fullmatch(r"[\s($]*-?\d{1,9}(?: ?[-+*] ?\d{1,9})+[\s).$]*", text):
        terms = re.findall(r"[-+]?[\d*]+", text.replace(" ", ""))
        return bool(sum(prod(map(int, term.split("*"))) for term in terms) == answer)
    for at in [len(found) - 1, 0][: 1 + may_open] if found else []:
        start, end, value = found[at]
        if value != answer or re.search(DENIED, text[:start][-20:]) or re.match(DISOWNED, text[end:]):
            continue
        others = [other for other in found if other[2] != answer]
        gaps = (text[end : other[0]] if other[0] >= end else text[other[1] : start] for other in others)
        retracted = found[-1][2] != answer and re.search(RETRACTED, text[end:])
        equated = any(text[other[1] : start].strip() == "=" and other is found[0] for other in others)
        if not retracted and not equated and not any(re.fullmatch(LISTED, gap) for gap in gaps):
            return True
    return False


def judge(reply: str, row: dict[str, Any], task: dict[str, str]) -> str:
    reply, kind = reply.strip(), task["kind"]
    if reply.endswith(task["instruction"]):
        return "wrong"
    if asked := re.search(task["read"], reply):
        ends = reply.count("{") == reply.count("}") and not re.search(r"[\w}]", reply[asked.end() :])
        if ends and asked[1] in row["spellings"]:
            return "right"
        stated, marked = asked[1], True
    else:
        *before, stated = re.split(task["marker"], reply)
        marked = bool(before)
    places = [stated] if marked else [stated.rpartition("\n")[2]]
    articles = "" if kind == "letter" else "(?:an?|the)*"
    spelled = f"(?i){articles}{row['answer']}{articles}"
    for text in map(without_markup, [*places, reply]):
        if kind != "number" and re.fullmatch(spelled, re.sub(r"[\W_]", "", stated)):
            return "either"
        if asked or mentions(text, kind, row):
            return "either" if commits(text, kind, row, marked) else "wrong"
    return "wrong"
