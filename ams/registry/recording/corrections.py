"""The corrections log: recording a correction, taking it further, and how each one stands."""

import re
from dataclasses import dataclass
from datetime import datetime, time

import msgspec

from ams.errors import BadInputError
from ams.records.entry import Entry
from ams.records.kinds import Calendar, Correction
from ams.records.state import State
from ams.registry.recording.comments import find
from ams.registry.recording.registry import Registry
from ams.registry.storing.batch import now
from ams.scoring.standings.deadline import Standing, due, standing, zone

_WHERE = "the correction"


@dataclass
class Case:
    """A correction and its updates. The first entry names it for good; the last says how it stands."""

    entries: list[Entry[Correction]]

    @property
    def number(self) -> int:
        return self.entries[0].index

    @property
    def body(self) -> Correction:
        return self.entries[-1].body

    @property
    def due(self) -> datetime | None:
        return due(self.body.calendar, self.body.confirmed) if self.body.confirmed else None

    def standing(self, at: datetime) -> Standing:
        return standing(self.body, at)

    def summary(self, at: datetime) -> dict[str, object]:
        return {"entry": self.number, "standing": self.standing(at), "due": self.due, "correction": self.body}

    def local(self, moment: datetime) -> str:
        return f"{moment.astimezone(zone(self.body.calendar)):%Y-%m-%d %H:%M %Z}"


def cases(state: State) -> list[Case]:
    by_latest: dict[str, Case] = {}
    for entry in state.all(Correction):
        case = by_latest.pop(entry.body.updates) if entry.body.updates else Case([])
        case.entries.append(entry)
        by_latest[entry.id] = case
    return sorted(by_latest.values(), key=lambda case: case.number)


def _case_named(registry: Registry, reference: str) -> Case:
    named = find(registry, reference)
    for case in cases(registry.state):
        if any(entry.id == named.id for entry in case.entries):
            return case
    raise BadInputError(reference, "it is not a correction", "`ams correct` lists the corrections.")


def _entry_in_error(registry: Registry, reference: str) -> str:
    """A study stands for its published result, or else its plan."""
    if reference not in registry.state.studies:
        return find(registry, reference).id
    study = registry.state.study(reference)
    return ((study.score(study.first_run) if study.first_run else None) or next(iter(study.results), study.rule)).id


def _read_moment(text: str, calendar: Calendar, at: datetime, *, end_of_day: bool) -> datetime:
    """An ISO date or time, in the registry's zone unless it names one, or "now"."""
    if text == "now":
        return at
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        remedy = "Write it like 2027-01-04T09:30, or 2027-01-04, or now."
        raise BadInputError(text, "it is not a date", remedy) from None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=zone(calendar))
    if end_of_day and re.fullmatch(r"[0-9W-]+", text) and moment <= at:
        return min(at, datetime.combine(moment.date(), time(23, 59, 59), moment.tzinfo))
    return moment


def record_correction(
    registry: Registry,
    said: dict[str, str],
    *,
    about: str | None = None,
    update: str | None = None,
    reported: str | None = None,
    confirmed: str | None = None,
    fixed: str | None = None,
) -> Case:
    """`said` holds the fields of a Correction that are text. A fix dated by day alone counts from that day's end.

    A date that is left out is taken as now only where nothing else is dated earlier, so no default hides a late fix.
    """
    case, at = _case_named(registry, update) if update else Case([]), now()
    calendar = case.body.calendar if update else registry.settings.calendar
    due(calendar, at)  # A calendar that cannot be read would fail every later verification.
    given = {"reported": reported, "confirmed": confirmed, "fixed": fixed or ("now" if "new" in said else None)}
    dates = {name: _read_moment(text, calendar, at, end_of_day=name == "fixed") for name, text in given.items() if text}
    start = (
        msgspec.structs.replace(case.body, updates=case.entries[-1].id) if update else Correction("", "", at, calendar)
    )
    body = msgspec.structs.replace(start, **said, **dates)
    if about:
        body = msgspec.structs.replace(body, about=_entry_in_error(registry, about))
    if not (body.subject.strip() and body.reason.strip()):
        raise BadInputError(_WHERE, "it needs a subject and a reason", "Give SUBJECT and --reason.")
    if not (update or reported) and min(dates.values(), default=at) < at:
        raise BadInputError(_WHERE, "it does not say when the error was reported", "Give --reported.")
    if body.fixed and not body.confirmed:
        if update or reported:
            raise BadInputError(_WHERE, "it does not say when the error was confirmed", "Give --confirmed.")
        body = msgspec.structs.replace(body, confirmed=at)
    return Case([*case.entries, registry.record(body)])
