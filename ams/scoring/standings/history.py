"""All that the verifier knows about a study that could qualify its numbers. It holds values, and reads nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ams.records.kinds import Correction
from ams.records.protocol import Protocol
from ams.records.state import Study
from ams.scoring.graded import Dashboard
from ams.scoring.standings.blindness import Blindness
from ams.scoring.standings.conformance import Requirement
from ams.scoring.standings.deviations import Deviation


class OtherRuns(NamedTuple):
    """Runs that the same auditor began in other studies."""

    studies: Sequence[str] = ()
    runs: int = 0
    unfinished: int = 0


@dataclass(frozen=True)
class History:
    study: Study
    protocols: Mapping[str, Protocol]  # by the entry that registers each
    disclosed: Mapping[str, Protocol]  # the same, with what later amendments admit to
    tiers: Mapping[str, str]
    blindness: Mapping[str, Blindness]  # by run
    unchecked: Mapping[str, str]  # why an entry was not recomputed
    boards: Sequence[Dashboard]
    requirements: Sequence[Requirement]
    deviations: Sequence[Deviation]
    corrections: Sequence[Correction]  # other than those that log a new score
    repeated_attempts: int  # that had finished, were lost, and were made again
    shared_with: Sequence[str]  # the names of other keys that have items of this one
    on_these_items: OtherRuns
    on_other_items: OtherRuns
    copied_items: int
    finished_before: int  # runs on these items, by any auditor, when the study was registered
    first_run_on_key: int  # the position at which any study first ran on the key
