"""Answers that are dates, in a task that names no way to write one."""

import re
from contextlib import suppress
from datetime import datetime

from ams.audit.wording import Wording

_USUAL = ("%Y-%m-%d", "%d %B %Y", "%B %d, %Y")
_OTHERS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%Y/%m/%d")
_NAMES_A_FORM = r"\bform|yy|\bdd\b|\biso\b|rfc|\beg\b|\blike\b|example|such as|style|same way|month|\d[-/.]\d+[-/.]\d"


def other_spellings(text: str, wording: Wording) -> list[str]:
    """Empty, unless the text can be read as only one day."""
    if not wording.says(r"\b(date|when)\b") or wording.says(_NAMES_A_FORM):
        return []
    days = set()
    for form in (*_USUAL, *_OTHERS):
        with suppress(ValueError):
            days.add(datetime.strptime(text, form))
    if len(days) != 1:
        return []
    # A date in the task's own words shows a way to write one.
    if re.search("[a-z]", text) and wording.says(r"\d\d? [a-z]+ \d{4}|[a-z] \d\d?, \d{4}"):
        return []
    day = days.pop()
    spellings = (re.sub(r"(^| )0", r"\1", day.strftime(form)) for form in _USUAL)
    return [spelling for spelling in spellings if spelling != text]
