"""Entries that register, amend or abandon a study, and the result of a registered document."""

from typing import Annotated, Literal

from msgspec import Meta, field

from ams.records.base import Hash, Line, Record, Text
from ams.records.kinds.base import Reason, RuledBody, StudyBody
from ams.tlog.beacon import Chain


class Round(Record, frozen=True):
    chain: Chain
    number: Annotated[int, Meta(ge=1, le=2**31)]


class Register(StudyBody, frozen=True):
    """A rule; with `amends`, its replacement. `document` is a sealed archive when `form` is "sealed"."""

    title: Line
    form: Literal["protocol", "graded", "predictions", "document", "sealed"]
    document: Hash
    file_name: Text = ""
    key: Hash | None = None
    auditor_files: dict[str, Hash] = field(default_factory=dict)
    round: Round | None = None
    amends: Hash | None = None
    reason: Text = ""

    def files(self) -> tuple[str, ...]:
        return () if self.form == "sealed" else (self.document,)


class Abandon(StudyBody, frozen=True):
    reason: Reason


class Result(RuledBody, frozen=True):
    """Any file, as the result of a registered document."""

    file: Hash
    file_name: Line

    def files(self) -> tuple[str, ...]:
        return (self.file,)
