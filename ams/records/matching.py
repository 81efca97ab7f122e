"""The rule that says which findings count for which rows of a key."""

from typing import Annotated, Literal

from msgspec import Meta

from ams.records.base import Record

MAX_LINES = 100


class Matching(Record, frozen=True):
    """The `[matching]` table of a protocol."""

    by: Literal["item", "class", "line"] = "class"
    silence: Literal["unanswered", "clean"] = "unanswered"
    # A rule id or CWE-n -> one class, several, or none.
    classes: dict[str, str | tuple[str, ...]] = {}
    # Under by = "line", a finding whose range is wider than this locates no hole.
    max_lines: Annotated[int, Meta(ge=1, le=10**9)] = MAX_LINES
