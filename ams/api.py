"""Audit, score and verify from Python. A fault raises `ams.errors.AmsError`, which names place, cause and remedy."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ams.records.scores import Rate, Score
from ams.registry.storing.settings import read_trust
from ams.registry.verifying.reports import StudyReport
from ams.registry.verifying.verify import Checked, hold_to_memory
from ams.registry.verifying.verify import verify as verify_ledger
from ams.scoring.report import score_json
from ams.scoring.standings.standing import Standing
from ams.scoring.statistics.intervals import anytime, clustered, wilson

if TYPE_CHECKING:
    from ams.audit.run import audit

__all__ = [
    "Rate",
    "Score",
    "Standing",
    "Verification",
    "anytime",
    "audit",
    "clustered",
    "rescore",
    "score",
    "score_json",
    "verify",
    "wilson",
]

File = str | PathLike[str]


def __getattr__(name: str) -> object:
    """The auditor is loaded only for those who use it."""
    if name != "audit":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ams.audit.run import audit

    return audit


@dataclass(frozen=True)
class Verification:
    """`scores` holds each study's score as registered, and only if it was recomputed. `standings` has its history."""

    origin: str
    publisher: str
    entries: int
    scores: dict[str, Score]
    not_recomputed: list[str]
    attested: list[str]
    standings: dict[str, Standing]


def score(key: File, findings: File | Sequence[File], protocol: File | None = None) -> Score:
    """As `ams score --key --findings --protocol`. Several files of findings are repeats."""
    from ams.formats.scoring_inputs import read_scoring_inputs

    files = [findings] if isinstance(findings, str | PathLike) else findings
    return read_scoring_inputs(Path(key), list(map(Path, files)), Path(protocol) if protocol else None).score()


def verify(location: File, *, trust: File | None = None, remember: bool = True) -> Verification:
    """As `ams verify`. With `remember` off, the private home is neither read nor written."""
    verified = verify_ledger(str(location), read_trust(Path(trust) if trust else None))
    if remember:
        hold_to_memory(verified)
    return _summary(verified)


def rescore(kit: File, *, trust: File | None = None) -> Verification:
    """As `ams rescore`. `entries` is the size of the ledger when the kit was made."""
    from ams.study.kit import rescore as rescore_kit

    return _summary(rescore_kit(Path(kit), read_trust(Path(trust) if trust else None))[0])


def _summary(checked: Checked) -> Verification:
    state = checked.ledger.state
    reports = [StudyReport(checked, name) for name in state.studies]
    standings = {report.study.name: report.standing for report in reports if report.protocol}
    firsts = {name: standing.registered for name, standing in standings.items()}
    return Verification(
        origin=state.origin,
        publisher=state.opening.fingerprint,
        entries=checked.ledger.checkpoint.size,
        scores={name: first.score for name, first in firsts.items() if first and first.score and not first.unchecked},
        not_recomputed=checked.not_recomputed,
        attested=checked.attested,
        standings=standings,
    )
