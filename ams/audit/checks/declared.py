"""The user's own word: listed solutions, their check, and the reference."""

from ams.audit.checks.verdict import Verdict
from ams.audit.findings import Basis
from ams.audit.spec import Spec


def check(spec: Spec, reply: str) -> Verdict | None:
    for right, listed in ((False, spec.wrong), (True, spec.right)):
        if reply in listed:
            return Verdict(right, f"it is listed as {'right' if right else 'wrong'}", Basis.DECLARED)
    if spec.own_check and (said := spec.own_check(reply)) is not None:
        return Verdict(said, f"your check finds it {'right' if said else 'wrong'}", Basis.DECLARED)
    return Verdict(True, "it is the reference", Basis.DECLARED) if reply == spec.reference else None
