"""The scoring methods. A score names its method and is recomputed under it, so a released method never changes.

A change to a reader or to scoring that could move a number is a new field here, false in every earlier method.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    name: str
    # Reading findings
    empties_placeholders: bool = False  # NA, None and the like are empty cells
    reads_workbooks_exactly: bool = False  # every digit that Excel keeps, and merged cells
    takes_sarif_as_utf8: bool = False  # as its specification says, unless it has a byte-order mark
    knows_quiet_failures: bool = False  # of CodeQL, Slither and Semgrep
    # Matching and counting
    limits_line_ranges: bool = False
    counts_every_flag: bool = False  # also reports controls flagged for anything; a class that no hole has is none


FIRST = Method("ams-1/1")
LATEST = Method(
    "ams-1/2",
    empties_placeholders=True,
    reads_workbooks_exactly=True,
    takes_sarif_as_utf8=True,
    knows_quiet_failures=True,
    limits_line_ranges=True,
    counts_every_flag=True,
)
METHODS = {method.name: method for method in (FIRST, LATEST)}
