"""Inputs that are dates or times of day, which stay valid only if they are varied as such."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from random import Random

_FORMS = {r"[12]\d{3}-\d\d-\d\d": "%Y-%m-%d", r"\d\d:\d\d": "%H:%M", r"\d\d:\d\d:\d\d": "%H:%M:%S"}
_DAYS = (1, 2, 7, 15, 30, 31, 200, 365, 366)
_SECONDS = (1, 60, 900, 1800, 3600, 20_000, 43_200)


def read(text: object) -> tuple[datetime, str] | None:
    """The moment and its format."""
    for pattern, form in _FORMS.items():
        if isinstance(text, str) and re.fullmatch(pattern, text):
            with suppress(ValueError):
                return datetime.strptime(text, form), form
    return None


def near(text: str, chance: Random) -> str:
    if not (found := read(text)):
        return text
    moment, form = found
    step = timedelta(days=chance.choice(_DAYS)) if "%Y" in form else timedelta(seconds=chance.choice(_SECONDS))
    return (moment + step * chance.choice((-1, 0, 1))).strftime(form)
