"""How near an answer must be, by the task's words: a tolerance, decimal places or significant figures."""

import re
from dataclasses import dataclass
from fractions import Fraction

COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = rf"(\d{{1,2}}|{'|'.join(COUNTS)})"
_AMOUNT = r"(10\s*(?:\^|\*\*)\s*[{(]?-\d{1,2}|\d{0,12}\.?\d{1,20}(?:e-?\d{1,2})?)\s*(%|per ?cent)?"
_MARGIN = (
    r"(?:within|±|\+/-|\+-|plus or minus|tolerance|error|accura\w+ to|precision of|off by|differ\w* by|margin)"
    rf"[a-z ,:=<≤$()]{{0,45}}?{_AMOUNT}"
    rf"|{_AMOUNT}\s*(?:\w+ )?(?:tolerance|error|margin|either way"
    rf"|off\b(?= the (?:true|exact))|out\.|away from the \w+ value)"
)
_OF_THE_ANSWER = (
    r"answer|accept|\b(fine|ok|may|can be|must|reply|give|returns?|result|counts?|print)\b|toleran|accura|correct|allow"
    r"|absolute|relative|precision|to within|^within|enough|full (marks|credit)"
)
_SPELLED = {"half an?": "0.5", "(a|one) tenth( of an?)?": "0.1", "(a|one) hundred": "100", "(a|one) thousand": "1000"}
_NEAREST = {
    "cent": 2,
    "penny": 2,
    "tenth": 1,
    "hundredth": 2,
    "thousandth": 3,
    "ten": -1,
    "hundred": -2,
    "thousand": -3,
    "million": -6,
}


@dataclass(frozen=True)
class Tolerance:
    """It is `firm` if plainly said of the answer. Otherwise it excuses a near answer, but makes none right."""

    absolute: Fraction
    relative: Fraction
    firm: bool

    def around(self, value: Fraction) -> Fraction:
        return max(self.absolute, self.relative * abs(value))


def tolerance(sentences: list[str]) -> Tolerance | None:
    absolute = relative = Fraction(0)
    firm = True
    for sentence in map(_in_digits, sentences):
        for found in re.finditer(_MARGIN, sentence):
            if re.match(r"\s*(decimal|significant|digits|places|d\.?p|s\.?f)", sentence[found.end() :]):
                continue
            firm = firm and bool(re.search(_OF_THE_ANSWER, sentence))
            digits, percent = found[1] or found[3], found[2] or found[4]
            amount = Fraction(re.sub(r"10\s*(\^|\*\*)\s*[{(]?", "1e", digits))
            if percent or "relative" in sentence:
                relative = max(relative, amount / 100 if percent else amount)
            if (
                not percent and ("relative" not in sentence or "absolute" in sentence)
            ) or "percentage point" in sentence:
                absolute = max(absolute, amount)
    return Tolerance(absolute, relative, firm) if absolute or relative else _hinted_tolerance(sentences)


def _hinted_tolerance(sentences: list[str]) -> Tolerance | None:
    """A small number in a sentence about nearness, in words that `_MARGIN` does not know."""
    near = r"slack|\baway\b|\boff\b|leeway|give or take|good to|\bclose|\bnear\b|either side|deviat|stray|wiggle"
    small = r"(?<![\w.])(0?\.\d{1,12}|\de-\d\d?|\d\d?(?= ?%))"
    found = [each for text in sentences if re.search(near, text) for each in re.findall(rf"{small}( ?%)?", text)]
    absolute = max((Fraction(digits) for digits, percent in found if not percent), default=Fraction(0))
    relative = max((Fraction(digits) / 100 for digits, percent in found if percent), default=Fraction(0))
    return Tolerance(absolute, relative, firm=False) if absolute or relative else None


def places(text: str) -> int | None:
    if found := re.search(rf"{_COUNT}[ -](?:\w+ )?(?:decimal|d\.?p\b|places|digits? after)", text):
        return _count(found[1])
    if found := re.search(r"nearest (\w+)", text):
        return (
            -len(str(int(found[1]) - 1)) if re.fullmatch(r"[2-9]|[1-9]\d{1,9}", found[1]) else _NEAREST.get(found[1], 0)
        )
    return None


def figures(text: str) -> int | None:
    found = re.search(rf"{_COUNT} (?:significant|sig\b|s\.?f\b)", text)
    return _count(found[1]) if found else None


def _in_digits(sentence: str) -> str:
    for words, digits in (*_SPELLED.items(), *((word, str(at)) for at, word in enumerate(COUNTS))):
        sentence = re.sub(rf"\b{words}\b", digits, sentence)
    return sentence


def _count(word: str) -> int:
    return int(word) if word.isdigit() else COUNTS.index(word)
