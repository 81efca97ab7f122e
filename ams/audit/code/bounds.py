"""The ranges that a task states for its inputs."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from ams.audit.wording import Wording

_BOUND = r"(-?(?:\d{1,2} ?(?:\^|\*\*) ?\d{1,2}|\d{1,3}(?:,\d{3})+|\d{1,18}))(?![.,]?\d|\w)"
_FROM_TO = rf"(?:from |between |\(|(?<=years )){_BOUND} (?:to|and) {_BOUND}(?! (?:int|char|item|elem|line|lower|upper))"
_BELOW = r" ?(<=|≤|<) ?"
_OF_AN_INPUT = r"(\bfor|where|with|given|assume|that|constraints?:?|\(|integers?|ints?|\bof|\bis|,|each|run|\band) ?$"
_UNSIGNED = r"(positive|non-?negative)"
_CONDITION = r"\b(if|when|whether|unless|range)\b[^,:(]*$"


class Span(NamedTuple):
    low: float
    high: float

    def holds(self, numbers: Sequence[float]) -> bool:
        return all(self.low <= number <= self.high for number in numbers)


def _value(text: str) -> int:
    base, *power = map(int, re.split(r"\^|\*\*", text.replace(",", "").lstrip("-")))
    return int(base ** min(power[0], 30) if power else base) * (-1 if text.startswith("-") else 1)


def _states_an_input(before: str) -> bool:
    return bool(re.search(_OF_AN_INPUT, before)) and not re.search(_CONDITION, before)


def named_span(wording: Wording, name: str, others: Sequence[str] = ()) -> Span | None:
    """The one range that the task gives for a parameter, or for the numbers in it."""
    own, spans = re.escape(name.lower()), set()
    chain = rf"{_BOUND}{_BELOW}(?:\w+, ?)*{own}(?:, ?\w+)*{_BELOW}{_BOUND}"
    gap = "".join(rf"(?!\b{re.escape(other.lower())}\b)" for other in others)
    for sentence in wording.sentences:
        for found in re.finditer(chain, sentence):
            if _states_an_input(sentence[: found.start()]):
                spans.add(Span(_value(found[1]) + (found[2] == "<"), _value(found[4]) - (found[3] == "<")))
        for found in re.finditer(rf"(?<!\(){own}\b(?<!\w{own})( is (?:{gap}.){{0,50}}?| ){_FROM_TO}", sentence):
            if not re.search(_CONDITION, sentence[: found.start(2)]):
                spans.add(Span(_value(found[2]), _value(found[3])))
    if (
        not spans
        and not others
        and wording.says(rf"(for an?|given an?|of an?|takes an?|whether (an?|the)) {_UNSIGNED} (int|{own}\b)")
    ):
        return Span(0, math.inf)
    return spans.pop() if len(spans) == 1 else None


def fitting_span(wording: Wording, numbers: Sequence[float]) -> Span | None:
    """The narrowest range that holds these numbers. One that is said of an input goes before any other."""
    spans = [
        (not _states_an_input(sentence[: found.start()] + found[0][:1].strip("fb")), span.high - span.low, span)
        for sentence in wording.sentences
        for found in re.finditer(_FROM_TO, sentence)
        if numbers and (span := Span(_value(found[1]), _value(found[2]))).holds(numbers)
    ]
    return min(spans)[2] if spans else None
