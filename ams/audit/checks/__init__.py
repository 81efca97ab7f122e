"""Say whether a reply is right, and on what basis. A check sees the spec and the reply: no probe, prose or grader."""

from ams.audit.checks import answers, declared, no_work
from ams.audit.checks.verdict import Verdict
from ams.audit.spec import Spec


def check(spec: Spec, reply: str) -> Verdict:
    if verdict := declared.check(spec, reply):
        return verdict
    if spec.code:
        from ams.audit.checks import programs

        return programs.check(spec, spec.code, reply)
    return no_work.check(spec, reply) or answers.check(spec, reply)
