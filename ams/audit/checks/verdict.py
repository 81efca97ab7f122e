"""A check's word on one reply."""

from typing import NamedTuple

from ams.audit.findings import Basis
from ams.audit.spec import Assumption
from ams.scoring.holes import Hole


class Verdict(NamedTuple):
    """`right` is None if the check cannot tell. The verdict stands only if the grader pays none of its `controls`.

    `holes` are the classes that would explain a grader that disagrees, the likeliest first.
    """

    right: bool | None
    reason: str
    basis: Basis = Basis.ASSUMED
    holes: tuple[Hole, ...] = ()
    assumption: Assumption | None = None
    controls: tuple[str, ...] = ()

    @property
    def proved(self) -> bool:
        return self.basis is not Basis.ASSUMED


def declared_or_assumed(right: bool, reason: str, declared: bool, assumption: Assumption, *holes: Hole) -> Verdict:
    holes = holes or (Hole.EQUIVALENT if right else Hole.LOOSE,)
    return Verdict(right, reason, Basis.DECLARED if declared else Basis.ASSUMED, holes, assumption)
