"""What an entry can say. A `Hash` names an earlier entry, a stored file, or a sealed archive.

A sealed archive holds a random salt, so its hash is a salted commitment. It is stored in the ledger once revealed.
"""

from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta, field

from ams.records.base import Count, Hash, Line, Record, Slug, Text
from ams.records.predictions import Observation, Verdict
from ams.records.scores import KeyCounts, Score
from ams.tlog.beacon import Chain

Vkey = Annotated[str, Meta(max_length=400)]
Reason = Annotated[str, Meta(pattern=r"\S", max_length=10_000)]
Moment = Annotated[datetime, Meta(tz=True)]
Role = Literal["key-holder", "runner", "scorer"]
Rating = Literal["PASS", "PARTIAL", "FAIL"]
Version = Annotated[str, Meta(pattern=r"^(0|[1-9][0-9]{0,3})\.(0|[1-9][0-9]{0,3})$(?!\n)")]
Confinement = Literal["sandbox", "unconfined"]
How = Literal["sandbox", "unconfined", "packet", "not-blind", "observation"]
KOfN = tuple[Count, Count]


class Body(Record, frozen=True, tag_field="kind", tag=str.lower):
    @property
    def kind(self) -> str:
        return type(self).__name__.lower()

    def files(self) -> tuple[str, ...]:
        """The stored files that this entry names."""
        return ()


class Open(Body, frozen=True):
    """The first entry. Its author is the publisher; `notice` stands on every page."""

    offline: bool = False
    notice: Text = ""


class Close(Body, frozen=True):
    reason: Reason


class Grant(Body, frozen=True):
    identity: Vkey
    role: Role | Literal["recovery"]


class Revoke(Body, frozen=True):
    """Refuses the identity from this position on, whatever date an entry claims."""

    identity: Vkey
    reason: Reason


class Rotate(Body, frozen=True):
    """Names the new publisher, and revokes the old one."""

    identity: Vkey
    consent: bytes
    reason: Reason


class Stamp(Body, frozen=True):
    """An RFC 3161 token over the signed checkpoint of `size` entries, and the root that the publisher gives for it."""

    size: Count
    checkpoint: Hash
    authority: Line
    token: Hash
    root: Hash

    def files(self) -> tuple[str, ...]:
        return self.checkpoint, self.token, self.root


class Witnessed(Body, frozen=True):
    size: Count
    witness: Vkey
    cosignature: Hash

    def files(self) -> tuple[str, ...]:
        return (self.cosignature,)


class KeyChecks(Record, frozen=True):
    """What the key holder ran before freezing; attested. `leaks` is None where the key was too small to tell."""

    planted_proved: KOfN
    real_proved: KOfN
    controls_confirmed: KOfN
    faults: Count
    has_items: bool
    leaks: Count | None = None


class Freeze(Body, frozen=True):
    """A key; with `corrects`, an erratum to its labels."""

    name: Slug
    sealed: Hash
    counts: KeyCounts
    checks: KeyChecks
    corrects: Hash | None = None
    reason: Text = ""


class Reveal(Body, frozen=True):
    sealed: Hash

    def files(self) -> tuple[str, ...]:
        return (self.sealed,)


class StudyBody(Body, frozen=True):
    study: Slug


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


class RuledBody(StudyBody, frozen=True):
    """Something done under a rule. `beacon` is the signature of the rule's round."""

    rule: Hash
    beacon: Annotated[str, Meta(pattern=r"^[0-9a-f]{96}$(?!\n)")] | None


class Start(RuledBody, frozen=True):
    """A run, logged before it starts. `draw` is the hash of its blind ids, in the order drawn."""

    how: How
    items: Count = 0
    draw: Hash | None = None
    packet: Hash | None = None


class Result(RuledBody, frozen=True):
    """Any file, as the result of a registered document."""

    file: Hash
    file_name: Line

    def files(self) -> tuple[str, ...]:
        return (self.file,)


class Reviewer(Record, frozen=True):
    name: Line
    kind: Literal["person", "model"]
    blind: bool = False


class Grade(RuledBody, frozen=True):
    reviewer: Reviewer
    version: Line
    sheet: Hash
    reports: dict[str, Hash]
    method: Line
    ratings: dict[str, Rating]

    def files(self) -> tuple[str, ...]:
        return self.sheet, *self.reports.values()


class RunBody(StudyBody, frozen=True):
    run: Hash


class Resume(RunBody, frozen=True):
    """The auditor was started again within a run: after a kill, or by the runner of a packet."""

    how: Confinement
    finished: Count


class Output(RunBody, frozen=True):
    sealed: Hash


class Scored(RunBody, frozen=True, tag="score"):
    """`rule` may amend the run's own, and `key` may be an erratum. A changed number names its `correction`."""

    output: Hash
    rule: Hash
    key: Hash
    method: Line
    script: Hash
    score: Score
    correction: Hash | None = None

    @property
    def kind(self) -> str:
        return "score"

    def files(self) -> tuple[str, ...]:
        return (self.script,)


class Replay(RunBody, frozen=True):
    """Attested. Of `findings` flags, `claimed` came with a solution that could be run, and `proved` held."""

    findings: Count
    claimed: Count
    proved: Count
    holes_proved: dict[Literal["search", "confirmation"], KOfN]
    key_faults: Count
    sandboxed: bool
    sealed: Hash


class Repaired(RunBody, frozen=True, tag="repairs"):
    """Attested. `from_run`: the fixes were in the run's output. `locking` is empty for an unlocked harness."""

    fixes: Count
    unmeasured: Count
    from_run: bool
    wrong_stopped: KOfN
    right_rejected: KOfN
    locking: Text
    sealed: Hash

    @property
    def kind(self) -> str:
        return "repairs"


class Observe(RunBody, frozen=True):
    """The observations are attested; the verdicts are recomputed from them."""

    observations: tuple[Observation, ...]
    method: Line
    verdicts: tuple[Verdict, ...]
    exhibit: Hash | None = None

    def files(self) -> tuple[str, ...]:
        return (self.exhibit,) if self.exhibit else ()


class Kit(StudyBody, frozen=True):
    """The kit is not stored: it is made again from the entries at `positions`, under the signed `checkpoint`."""

    size: Count
    checkpoint: Hash
    positions: tuple[Count, ...]
    sha256: Hash

    def files(self) -> tuple[str, ...]:
        return (self.checkpoint,)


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
    """`on` is "standard", "requirement-1" to "requirement-10", or an entry. `words` is the only removable file."""

    on: Annotated[str, Meta(pattern=r"^(standard|requirement-([1-9]|10)|[0-9a-f]{64})$(?!\n)")]
    words: Hash


class Words(Record, frozen=True):
    """A comment's file. The salt keeps removed words from being guessed back from their hash."""

    name: Annotated[str, Meta(pattern=r"\S", max_length=100)]
    text: Annotated[str, Meta(pattern=r"\S", max_length=20_000)]
    salt: Hash


class Cosign(Body, frozen=True):
    target: Hash


class Withdraw(Body, frozen=True):
    """Takes back the author's own comment or co-signature."""

    target: Hash


class Remove(Body, frozen=True):
    comment: Hash
    reason: Reason


class Match(Body, frozen=True):
    """The publisher's word that `url` listed this identity's public key."""

    identity: Vkey
    url: Annotated[str, Meta(pattern=r"^https://[!-~]{1,300}$(?!\n)")]


AnyBody = (
    Open | Close | Grant | Revoke | Rotate | Stamp | Witnessed | Freeze | Reveal
    | Register | Abandon | Start | Result | Grade | Resume | Output | Scored | Replay | Repaired | Observe | Kit
    | Correction | Standard | Comment | Cosign | Withdraw | Remove | Match
)  # fmt: skip
