"""The inside of a run's sealed output.

run.json                                  the RunLog
stdout/REPEAT/ITEM, stderr/REPEAT/ITEM    ITEM is a blind id, or "packet" for all the items at once
solutions/REPEAT/ITEM/NAME                files that findings name; NAME is 16 hex digits of that name's SHA-256
fixes/ITEM/...                            files that replace those of the item's task
"""

from hashlib import sha256
from typing import Literal

from ams.records.base import Count, Record

RUN_LOG = "run.json"
PACKET = "packet"


class Attempt(Record, frozen=True):
    """One start of the auditor, or one submitted file, whose name is then in `submitted`."""

    repeat: Count
    item: str
    status: Literal["ok", "error", "timeout"]
    detail: str = ""
    submitted: str = ""

    def member(self, folder: str) -> str:
        return f"{folder}/{self.repeat}/{self.item}"

    def solution(self, name: str) -> str:
        return f"{self.member('solutions')}/{sha256(name.encode()).hexdigest()[:16]}"


class RunLog(Record, frozen=True):
    """`reached` is how many items a sequential run took before it stopped."""

    attempts: tuple[Attempt, ...]
    reached: Count | None = None
