"""Score and verify from Python. Each function raises `ams.errors.AmsError`, which names place, cause and remedy."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from ams.records.scores import Rate, Score
from ams.registry.settings import read_trust
from ams.registry.verify import Checked, hold_to_memory
from ams.registry.verify import verify as verify_ledger
from ams.scoring.intervals import anytime, clustered, wilson
from ams.scoring.report import score_json

__all__ = [
    "Rate",
    "Score",
    "Verification",
    "anytime",
    "clustered",
    "rescore",
    "score",
    "score_json",
    "verify",
    "wilson",
]

File = str | PathLike[str]


@dataclass(frozen=True)
class Verification:
    """`scores` holds each study's first score, and only if it was recomputed."""

    origin: str
    publisher: str
    entries: int
    scores: dict[str, Score]
    not_recomputed: list[str]
    attested: list[str]


def score(key: File, findings: File | Sequence[File], protocol: File | None = None) -> Score:
    """As `ams score --key --findings --protocol`. Several files of findings are repeats."""
    from ams.formats.disk import read_file
    from ams.formats.findings import read_findings
    from ams.formats.keys import read_key_file
    from ams.formats.scoring_protocol import ScoringProtocol, read_scoring_protocol
    from ams.records.matching import Matching
    from ams.scoring.score import score as score_findings

    rule = read_scoring_protocol(read_file(Path(protocol)), protocol) if protocol else ScoringProtocol()
    files = [findings] if isinstance(findings, str | PathLike) else findings
    labels, repeats = read_key_file(Path(key)), [read_findings(read_file(Path(file)), str(file)) for file in files]
    return score_findings(labels, repeats, rule.matching or Matching(), auditor=rule.auditor.name)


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
    headlines = {name: state.study(name).headline for name in state.studies}
    scores = {
        name: first.body.score for name, first in headlines.items() if first and first.id not in checked.unchecked
    }
    size = checked.ledger.checkpoint.size
    return Verification(state.origin, state.opening.fingerprint, size, scores, checked.not_recomputed, checked.attested)
