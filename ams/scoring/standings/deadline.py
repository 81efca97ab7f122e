"""The corrections policy: one business day from confirming an error to fixing it."""

from collections.abc import Callable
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
def _working_days(code: str) -> Callable[[date], bool]:
    """Some countries make up for a holiday by working on a day of the weekend."""
    if not code:
        return lambda day: day.weekday() < _SATURDAY
    from holidays import country_holidays

    country, _, region = code.partition("-")
    try:
        known = country_holidays(country.upper())
        spellings = {name.casefold(): name for name in (*known.subdivisions_aliases, *known.subdivisions)}
        days = country_holidays(country.upper(), subdiv=spellings.get(region.casefold(), region.upper()) or None)
    except (NotImplementedError, TypeError):
        raise BadInputError("[calendar]", f"{code!r} is no known country", "Use a code like US or DE-BY.") from None
    return days.is_working_day


def due(calendar: Calendar, confirmed: datetime) -> datetime:
    """The same local time on the next business day."""
    is_working_day = _working_days(calendar.country)
    moment = confirmed.astimezone(zone(calendar)) + timedelta(days=1)
    while not is_working_day(moment.date()) or moment.date() in calendar.holidays:
        moment += timedelta(days=1)
    return moment


def standing(correction: Correction, now: datetime) -> Standing:
    if not correction.confirmed:
        return "unconfirmed"
    late = (correction.fixed or now) > due(correction.calendar, correction.confirmed)
    if correction.fixed:
        return "fixed late" if late else "fixed"
    return "open and late" if late else "open"
