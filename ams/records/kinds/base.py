"""What every kind of entry has in common."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta

from ams.records.base import Count, Hash, Record, Slug

Vkey = Annotated[str, Meta(max_length=400)]
Reason = Annotated[str, Meta(pattern=r"\S", max_length=10_000)]
Moment = Annotated[datetime, Meta(tz=True)]
KOfN = tuple[Count, Count]


class Body(Record, frozen=True, tag_field="kind", tag=str.lower):
    """What an entry says."""

    @property
    def kind(self) -> str:
        return type(self).__name__.lower()

    def files(self) -> tuple[str, ...]:
        """The stored files that this entry names."""
        return ()


class StudyBody(Body, frozen=True):
    """Something said of one study."""

    study: Slug


class RuledBody(StudyBody, frozen=True):
    """Something done under a plan. `beacon` is the signature of the plan's round."""

    rule: Hash
    beacon: Annotated[str, Meta(pattern=r"^[0-9a-f]{96}$(?!\n)")] | None


class RunBody(StudyBody, frozen=True):
    """Something said of one run."""

    run: Hash
