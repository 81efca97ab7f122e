"""The corrections policy: one business day from confirming an error to fixing it."""

from collections.abc import Container
from datetime import date, datetime, timedelta
from functools import cache
from typing import Literal
from zoneinfo import ZoneInfo

from ams.errors import BadInputError
from ams.records.kinds import Calendar, Correction

Standing = Literal["unconfirmed", "open", "open and late", "fixed", "fixed late"]
_SATURDAY = 5


def zone(calendar: Calendar) -> ZoneInfo:
    try:
        return ZoneInfo(calendar.timezone)
    except (KeyError, ValueError, OSError):
        raise BadInputError(
            "[calendar]", f"{calendar.timezone!r} is no time zone", "Use one like Europe/Paris."
        ) from None


@cache
def _public_holidays(code: str) -> tuple[Container[date], Container[int]]:
    if not code:
        return (), (_SATURDAY, _SATURDAY + 1)
    from holidays import country_holidays

    country, _, region = code.upper().partition("-")
    try:
        days = country_holidays(country, subdiv=region or None)
    except (NotImplementedError, TypeError):
        raise BadInputError("[calendar]", f"{code!r} is no known country", "Use a code like US or DE-BY.") from None
    return days, days.weekend


def due(calendar: Calendar, confirmed: datetime) -> datetime:
    """The same local time on the next business day."""
    holidays, weekend = _public_holidays(calendar.country)
    moment = confirmed.astimezone(zone(calendar)) + timedelta(days=1)
    while moment.weekday() in weekend or moment.date() in holidays or moment.date() in calendar.holidays:
        moment += timedelta(days=1)
    return moment


def standing(correction: Correction, now: datetime) -> Standing:
    if not correction.confirmed:
        return "unconfirmed"
    late = (correction.fixed or now) > due(correction.calendar, correction.confirmed)
    if correction.fixed:
        return "fixed late" if late else "fixed"
    return "open and late" if late else "open"
