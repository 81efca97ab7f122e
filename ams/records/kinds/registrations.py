"""Entries that register, amend or abandon a study, and the result of a registered document."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, field

from ams.records.base import Hash, Line, Record, Text
from ams.records.kinds.base import Reason, RuledBody, StudyBody
from ams.tlog.beacon import Chain

MAX_FILES, MAX_AUTHORS = 2_000, 500

Name = Annotated[str, Meta(pattern=r"\S", max_length=100)]
Organisation = Annotated[str, Meta(max_length=300)]
Orcid = Annotated[str, Meta(pattern=r"^(([0-9]{4}-){3}[0-9]{3}[0-9X])?$(?!\n)")]
GitCommit = Annotated[str, Meta(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})?$(?!\n)")]
Attachments = Annotated[dict[Line, Hash], Meta(max_length=MAX_FILES)]


class Author(Record, frozen=True):
    """As the publisher lists them. Nothing here shows that they agree: a co-signature does."""

    name: Name
    affiliation: Organisation = ""
    orcid: Orcid = ""


Authors = Annotated[tuple[Author, ...], Meta(max_length=MAX_AUTHORS)]


class Cover(Record, frozen=True):
    """What is said of a plan beside its files. A sealed plan keeps it in its archive, and an open one in its entry."""

    title: Line
    file_name: Text
    authors: Authors = ()
    abstract: Text = ""
    commit: GitCommit = ""


def _require_distinct(file_name: str, attachments: dict[str, str]) -> None:
    if file_name in attachments:
        raise ValueError("two of its files have one name")


class Round(Record, frozen=True):
    """A round of a beacon, which was still to come when the plan was registered."""

    chain: Chain
    number: Annotated[int, Meta(ge=1, le=2**31)]


class Register(StudyBody, frozen=True):
    """A plan; with `amends`, its replacement.

    `document` is its main file, and `attachments` are the others. When `form` is "sealed", `document` is an archive of
    them all, which the publisher means to reveal by the end of the day `reveal_by`, in UTC.
    """

    title: Line
    form: Literal["protocol", "graded", "predictions", "document", "sealed"]
    document: Hash
    file_name: Text = ""
    key: Hash | None = None
    auditor_files: dict[str, Hash] = field(default_factory=dict)
    round: Round | None = None
    amends: Hash | None = None
    reason: Text = ""
    attachments: Attachments = field(default_factory=dict)
    commit: GitCommit = ""
    authors: Authors = ()
    abstract: Text = ""
    reveal_by: date | None = None
    pins: Hash | None = None  # A stored file: the auditor's Python packages, with versions and hashes.
    publishes_files: bool = False  # Whether each run's output carries `auditor_files`, and so reveals them.

    def __post_init__(self) -> None:
        _require_distinct(self.file_name, self.attachments)
        if self.form == "sealed" and (self.attachments or self.commit or self.authors or self.abstract):
            raise ValueError("a sealed plan keeps its files, authors, abstract and commit in its archive")
        if self.form != "sealed" and self.reveal_by:
            raise ValueError("only a sealed plan is revealed by a date")

    def files(self) -> tuple[str, ...]:
        if self.form == "sealed":
            return ()
        return self.document, *self.attachments.values(), *([self.pins] if self.pins else [])


class Abandon(StudyBody, frozen=True):
    """The study will have no more runs."""

    reason: Reason


class Result(RuledBody, frozen=True):
    """Any files, as the result of a registered document. `file` is the main one."""

    file: Hash
    file_name: Line
    attachments: Attachments = field(default_factory=dict)
    commit: GitCommit = ""

    def __post_init__(self) -> None:
        _require_distinct(self.file_name, self.attachments)

    def files(self) -> tuple[str, ...]:
        return self.file, *self.attachments.values()
