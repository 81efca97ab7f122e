"""Rates as the rows of an interval plot."""

import json
from dataclasses import dataclass
from functools import cached_property

from ams.records.scores import Rate
from ams.scoring.intervals import Interval, anytime, clustered, wilson

_AXIS_ENDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 1.0)


@dataclass(frozen=True)
class Row:
    """`signed` is the rate's place in its entry's JSON, and `group` names the items behind it."""

    label: str
    rate: Rate
    sequential: bool = False
    total: bool = False
    signed: tuple[str, ...] = ()
    group: tuple[str, ...] = ()
    was: Rate | None = None

    @property
    def place(self) -> str:
        return json.dumps(self.signed, separators=(",", ":"))

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """Wilson's, then each that the way of sampling calls for."""
        rate = self.rate
        found = {
            "Wilson": wilson(rate.k, rate.n),
            "clustered": clustered(rate) if rate.shares_tasks else None,
            "anytime": anytime(rate.k, rate.n) if self.sequential else None,
        }
        return {name: interval for name, interval in found.items() if interval}


@dataclass(frozen=True)
class Plot:
    """With `zoomed`, the axis ends just past the widest interval: false alarms are cramped on 0 to 100%."""

    title: str
    verb: str
    rows: list[Row]
    zoomed: bool = False

    @property
    def end(self) -> float:
        widest = max((high for row in self.rows for _, high in row.intervals.values()), default=1.0)
        return next((end for end in _AXIS_ENDS if self.zoomed and widest <= end), 1.0)
