"""Entries of the public record: corrections, the standard, comments and co-signatures."""

from datetime import date
from typing import Annotated

from msgspec import Meta

from ams.records.base import Hash, Line, Record, Text
from ams.records.kinds.base import Body, Moment, Reason, Vkey
from ams.records.kinds.registrations import Name, Organisation

Version = Annotated[str, Meta(pattern=r"^(0|[1-9][0-9]{0,3})\.(0|[1-9][0-9]{0,3})$(?!\n)")]


class Calendar(Record, frozen=True):
    """`country` is a code such as US or DE-BY; `holidays` are further days off."""

    timezone: Line = "UTC"
    country: Text = ""
    holidays: tuple[date, ...] = ()


class Correction(Body, frozen=True):
    """`about` is the entry in error, if there is one. `updates` takes an open correction further."""

    subject: Line
    reason: Reason
    reported: Moment
    calendar: Calendar
    about: Hash | None = None
    confirmed: Moment | None = None
    fixed: Moment | None = None
    old: Text = ""
    new: Text = ""
    cause: Text = ""
    pattern: Text = ""
    introduced_by: Text = ""
    updates: Hash | None = None


class Standard(Body, frozen=True):
    """The publisher's official text. `prompted_by` are the comments that caused its changes."""

    version: Version
    text: Hash
    final: bool = False
    changes: Text = ""
    prompted_by: tuple[Hash, ...] = ()
    moves_numbers: bool = False

    def files(self) -> tuple[str, ...]:
        return (self.text,)


class Comment(Body, frozen=True):
    """`on` is "standard", "requirement-1" to "requirement-10", or an entry; on a comment, it is a reply.

    `words` is the only removable file.
    """

    on: Annotated[str, Meta(pattern=r"^(standard|requirement-([1-9]|10)|[0-9a-f]{64})$(?!\n)")]
    words: Hash


class Words(Record, frozen=True):
    """A comment's file. The salt keeps removed words from being guessed back from their hash."""

    name: Name
    text: Annotated[str, Meta(pattern=r"\S", max_length=20_000)]
    salt: Hash
    organisation: Organisation = ""


class Cosign(Body, frozen=True):
    """`target` is a comment, a version of the standard or of a plan, or with `restatement` the hash of its wording."""

    target: Hash
    name: Annotated[str, Meta(max_length=100)] = ""
    organisation: Organisation = ""
    restatement: bool = False


class Withdraw(Body, frozen=True):
    """Takes back the author's own comment or co-signature."""

    target: Hash


class Remove(Body, frozen=True):
    """Takes a comment's words out of the ledger. Its entry stays."""

    comment: Hash
    reason: Reason


class Match(Body, frozen=True):
    """The publisher's word that `url` listed this identity's public key."""

    identity: Vkey
    url: Annotated[str, Meta(pattern=r"^https://[!-~]{1,300}$(?!\n)")]
