"""What an entry can say. A `Hash` names an earlier entry, a stored file, or a sealed archive.

A sealed archive holds a random salt, so its hash is a salted commitment. It is stored in the ledger once revealed.
"""

from ams.records.kinds.base import Body, KOfN, Moment, Reason, RuledBody, RunBody, StudyBody, Vkey
from ams.records.kinds.keys import Freeze, KeyChecks, Reveal
from ams.records.kinds.ledger import Close, Grant, Open, Revoke, Role, Rotate, Stamp, Witnessed
from ams.records.kinds.public import (
    Calendar,
    Comment,
    Correction,
    Cosign,
    Match,
    Remove,
    Standard,
    Version,
    Withdraw,
    Words,
)
from ams.records.kinds.registrations import Abandon, Register, Result, Round
from ams.records.kinds.results import Grade, Observe, Rating, Repaired, Replay, Reviewer, Scored
from ams.records.kinds.runs import Confinement, How, Kit, Output, Pause, Resume, Start

__all__ = [
    "Abandon", "AnyBody", "Body", "Calendar", "Close", "Comment", "Confinement", "Correction", "Cosign", "Freeze",
    "Grade", "Grant", "How", "KOfN", "KeyChecks", "Kit", "Match", "Moment", "Observe", "Open", "Output", "Pause",
    "Rating", "Reason", "Register", "Remove", "Repaired", "Replay", "Result", "Resume", "Reveal", "Reviewer", "Revoke",
    "Role", "Rotate", "Round", "RuledBody", "RunBody", "Scored", "Stamp", "Standard", "Start", "StudyBody", "Version",
    "Vkey", "Withdraw", "Witnessed", "Words",
]  # fmt: skip

AnyBody = (
    Open | Close | Grant | Revoke | Rotate | Stamp | Witnessed | Freeze | Reveal
    | Register | Abandon | Start | Result | Grade | Pause | Resume | Output | Scored | Replay | Repaired | Observe | Kit
    | Correction | Standard | Comment | Cosign | Withdraw | Remove | Match
)  # fmt: skip
