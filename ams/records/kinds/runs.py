"""Entries that record a run of an auditor, from its start to its output, and a study's kit."""

from typing import Literal

from ams.records.attempts import Effort, PauseReason
from ams.records.base import Count, Hash
from ams.records.kinds.base import RuledBody, RunBody, StudyBody

Confinement = Literal["sandbox", "unconfined"]
How = Literal["sandbox", "unconfined", "packet", "not-blind", "observation"]


class Start(RuledBody, frozen=True):
    """A run, logged before it starts. `draw` is the hash of its blind ids, in the order drawn."""

    how: How
    items: Count = 0
    draw: Hash | None = None
    packet: Hash | None = None


class Resume(RunBody, frozen=True):
    """The auditor was started again within a run: after a pause or a kill, or by the runner of a packet."""

    how: Confinement
    finished: Count


class Pause(RunBody, frozen=True):
    """The run stopped with `finished` attempts done, and the rest still to do."""

    reason: PauseReason
    finished: Count


class Output(RunBody, frozen=True):
    """Ends a run, and commits to everything that the auditor printed."""

    sealed: Hash
    effort: Effort | None = None


class Kit(StudyBody, frozen=True):
    """The kit is not stored: it is made again from the entries at `positions`, under the signed `checkpoint`."""

    size: Count
    checkpoint: Hash
    positions: tuple[Count, ...]
    sha256: Hash

    def files(self) -> tuple[str, ...]:
        return (self.checkpoint,)
