"""The rule that says which findings count for which rows of a key."""

from typing import Literal

from ams.records.base import Record


class Matching(Record, frozen=True):
    """The `[matching]` table of a protocol."""

    by: Literal["item", "class", "line"] = "class"
    silence: Literal["unanswered", "clean"] = "unanswered"
    # A rule id or CWE-n -> one class, several, or none.
    classes: dict[str, str | tuple[str, ...]] = {}
