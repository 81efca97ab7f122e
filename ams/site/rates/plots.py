"""Rates as the rows of an interval plot."""

from dataclasses import dataclass
from functools import cached_property

from ams.records.scores import Rate
from ams.scoring.statistics.intervals import Interval, anytime, clustered, wilson

_AXIS_ENDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 1.0)


def axis_end(widest: float) -> float:
    """Just past the widest interval: false alarms are cramped on 0 to 100%."""
    return next((end for end in _AXIS_ENDS if widest <= end), 1.0)


@dataclass(frozen=True)
class Row:
    """`link` leads to the items behind the rate, and `meaning` to what its label means."""

    label: str
    rate: Rate
    sequential: bool = False
    total: bool = False
    link: str = ""
    meaning: str = ""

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

    @property
    def widest(self) -> Interval:
        lows, highs = zip(*self.intervals.values(), strict=True)
        return min(lows), max(highs)


@dataclass(frozen=True)
class Plot:
    title: str
    verb: str
    rows: list[Row]
    zoomed: bool = False

    @cached_property
    def end(self) -> float:
        return axis_end(max((row.widest[1] for row in self.rows if row.rate.n), default=1.0)) if self.zoomed else 1.0

    @property
    def ticks(self) -> list[str]:
        return [f"{100 * self.end * share:g}%" for share in (0, 0.5, 1)]

    def place(self, share: float) -> str:
        return f"{100 * share / self.end:.1f}%"

    def dot(self, row: Row) -> str:
        return self.place(row.rate.k / row.rate.n)
