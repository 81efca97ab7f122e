"""Questions plain enough to work out from their words, which checks the reference itself."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from fractions import Fraction

from ams.audit.answers.arithmetic import evaluate, number
from ams.audit.wording import Wording

_ASKS = r"(?:what is|what's|compute|calculate|evaluate|work out|find):? (?:the value of )?"
_ENDS = r"(?=\?|\.$|\. )"
_SUM = r"(?:[-+*/^\xd7÷().\d $]|plus|minus|times|divided by)+"
_OTHER_RULES = r"\bmod|\bbase|binary|\bhex|octal|digit of|roman|integer division|\bthen\b|\bxor"
_FORM = r"answer|reply|respon|write|digits|number|integer|fraction|decimal|\b(line|box|tag|form)|working|reason|accept"
_DERIVED = (
    r"(last|first) (\w+ )?digit|squar|\bcub|\badd|subtract|multipl|divid|doubl|\bhalf|(sum|value|number) of|convert"
    r"|\b(result|answer|it) in (?!digits|decimal|lowest|simplest|json|latex|an? |the |\W)|\bround|python\b(?!'s)|assum"
    r"|\bas (on|in|if)\b|clock"
)
_DATE = r"(\d{4}-\d\d-\d\d|\d{1,2} [a-z]+ \d{4}|[a-z]+ \d{1,2}, \d{4})"
_SPANNED = r"how many integers are there from (-?\d{1,18}) to (-?\d{1,18}),? (?:both included|inclusive)\?"
_NAMED: dict[str, Callable[[int, int], int | Fraction]] = {
    r"the (?:greatest common (?:divisor|factor)|highest common factor|gcd) of (\d{1,18}) and (\d{1,18})": math.gcd,
    r"the (?:l(?:ea|owe)st common multiple|lcm) of (\d{1,18}) and (\d{1,18})": math.lcm,
    r"the remainder when (\d{1,18}) is divided by ([1-9]\d{0,17})": int.__mod__,
    r"(\d{1,18}) ?(?:%|per ?cent) of (\d{1,18})": lambda share, whole: Fraction(share * whole, 100),
}


def sum_asked(wording: Wording) -> str | None:
    found = re.search(f"{_ASKS}({_SUM}){_ENDS}", wording.text + " ")
    asked = found[1].strip("$ ") if found else ""
    plain = not wording.says(f"{_OTHER_RULES}|remainder|percent")
    return asked if plain and number(asked) is None and evaluate(asked) is not None else None


def _stands_alone(wording: Wording) -> bool:
    """Whether one sentence is the bare question, and all others are about the form of the reply."""
    sentences = [re.sub(r"^#* ?(q|question|problem|task)\b:? ?", "", each) for each in wording.sentences]
    others = [each for each in sentences if not re.match(f"{_ASKS}|solve|how many (days|integers)", each)]
    about_form = (
        len(each.split()) < 3 or (re.search(_FORM, each) and not re.search(_DERIVED, each)) for each in others
    )
    return len(others) == len(sentences) - 1 and all(about_form)


def worked_out(wording: Wording) -> tuple[str, Fraction] | None:
    """The question and its value."""
    if not _stands_alone(wording):
        return None
    if (asked := sum_asked(wording)) and (value := evaluate(asked)) is not None:
        return asked, value
    if wording.says(_OTHER_RULES):
        return None
    for pattern, function in _NAMED.items():
        if found := re.search(f"{_ASKS}({pattern}){_ENDS}", wording.text + " "):
            return found[1], Fraction(function(int(found[2]), int(found[3])))
    if found := re.search(_SPANNED, wording.text):
        return f"the count from {found[1]} to {found[2]}", Fraction(max(int(found[2]) - int(found[1]) + 1, 0))
    return _linear_root(wording) or _days_apart(wording)


def _linear_root(wording: Wording) -> tuple[str, Fraction] | None:
    side = r"[-+*/()\d x]+"
    found = re.search(rf"solve(?: for x)?:? \$?({side})=({side}?)\$?(?: for x)?{_ENDS}", wording.text + " ")
    if not found or "?" in wording.text:
        return None
    gaps = [evaluate(f"{found[1]}-({found[2]})".replace("x", f"({x})")) for x in range(3)]
    at_zero, at_one, at_two = (gap or Fraction(0) for gap in gaps)
    if None in gaps or at_one == at_zero or at_two - at_one != at_one - at_zero or found[0].count("x") > 3:
        return None
    return f"x in {found[1]}={found[2]}", at_zero / (at_zero - at_one)


def _days_apart(wording: Wording) -> tuple[str, Fraction] | None:
    asked = rf"how many days (?:after {_DATE} is|(?:are there |pass |elapse )?from {_DATE} (?:to|until)) {_DATE}\?"
    found = re.search(asked, wording.text)
    if not found or wording.says(r"inclu|exclu|counting|both"):
        return None
    start, end = _date(found[1] or found[2]), _date(found[3])
    return (f"the days from {start} to {end}", Fraction((end - start).days)) if start and end else None


def _date(text: str) -> date | None:
    for form in ("%Y-%m-%d", "%d %B %Y", "%B %d, %Y"):
        with suppress(ValueError):
            return datetime.strptime(text, form).date()
    return None
