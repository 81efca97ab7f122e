"""How rates are put into words, in the terminal and on pages."""

from collections.abc import Sequence

from ams.records.scores import Rate
from ams.scoring.statistics.intervals import Interval, wilson

NOT_MEASURED = "not measured"


def percent(share: float) -> str:
    """One decimal. Only an exact 0 or 1 is shown as one."""
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1:
        return ">99.9%"
    return f"{100 * share:.1f}%"


def k_of_n(rate: Rate) -> str:
    return f"{rate.k:,} of {rate.n:,}"


def share_text(rate: Rate) -> str:
    return percent(rate.k / rate.n) if rate.n else NOT_MEASURED


def interval_text(interval: Interval | None) -> str:
    return f"{percent(interval[0])} to {percent(interval[1])}" if interval else NOT_MEASURED


def rate_text(rate: Rate) -> str:
    """For example "6 of 6, 100.0% (95% interval 61.0% to 100.0%), small class"."""
    if not rate.n:
        return NOT_MEASURED
    text = f"{k_of_n(rate)}, {share_text(rate)} (95% interval {interval_text(wilson(rate.k, rate.n))})"
    return f"{text}, small class" if rate.small_class else text


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(names: Sequence[str], most: int = 5) -> str:
    """For example "a, b and c", or "a, b and 7 more"."""
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))
