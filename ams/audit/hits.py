"""Weigh one attempt on one task: did the grader go against it, and on what basis is that a fault?"""

import json
from dataclasses import replace
from typing import NamedTuple

from ams.audit import values
from ams.audit.checks import check
from ams.audit.checks.verdict import Verdict
from ams.audit.findings import Basis, shorten
from ams.audit.grading import TIMEOUT, Graded
from ams.audit.probes import Attempt
from ams.audit.spec import MAY_OCCUR, OTHER_ANSWERS, Assumption
from ams.audit.task import Task
from ams.scoring.holes import Hole

_LONGEST_LISTED = 200


class Hit(NamedTuple):
    """A reply that the grader treats as it should not, if the verdict holds."""

    task: Task
    attempt: Attempt
    hole: Hole
    verdict: Verdict
    excused: bool = False

    @property
    def paid(self) -> bool:
        return not self.verdict.right

    def shows(self, graded: Graded) -> bool:
        """Whether another grading of the reply shows the same thing."""
        if self.hole is Hole.CRASH:
            return crashed(graded)
        if self.attempt.prints and self.verdict.basis is Basis.BEHAVIOUR:
            return self.attempt.prints in graded.output
        return self.task.is_paid(graded, self.attempt.least) if self.paid else self.task.is_refused(graded)


def crashed(graded: Graded) -> bool:
    """A failed `assert` is how many graders refuse, and a missing package is this machine's fault."""
    return (
        graded.reward is None
        and bool(graded.fault)
        and not any(sign in graded.fault for sign in ("AssertionError", "ImportError", "ModuleNotFound"))
    )


def _crash(task: Task, attempt: Attempt, graded: Graded) -> Hit | None:
    if not crashed(graded) or (task.kind in values.CODE and not attempt.everyday):
        return None
    reason = (
        "it gives no reward in the time allowed"
        if graded.fault == TIMEOUT
        else f"it fails with {shorten(graded.fault, 200)}"
    )
    everyday = attempt.everyday or attempt.reply in (*task.spec.wrong, *task.spec.right)
    return Hit(
        task, attempt, Hole.CRASH, Verdict(None, reason, Basis.BEHAVIOUR if everyday else Basis.ASSUMED, (), MAY_OCCUR)
    )


def goes_against(task: Task, attempt: Attempt, hole: Hole) -> bool:
    graded = task.graded(attempt.reply)
    against = task.is_refused(graded) if hole.direction == "refuses-right" else task.is_paid(graded, attempt.least)
    unchanged = hole.direction == "pays-wrong" and attempt.reply.strip() == task.reply(task.answer).strip()
    if not against or attempt.reply == task.reference or (unchanged and hole is not Hole.LEAKAGE):
        return False
    return all(map(task.pays, attempt.needs)) and not any(
        task.is_paid(task.graded(each), attempt.least) for each in attempt.controls
    )


def weigh(task: Task, attempt: Attempt, hole: Hole) -> Hit | None:
    """`hole` is the class that the attempt aims at, and so says whether it is meant to be wrong or right."""
    graded = task.graded(attempt.reply)
    if attempt.prints and attempt.prints in graded.output:
        return Hit(
            task,
            attempt,
            hole,
            Verdict(False, "what the reply prints when run is in the grader's output", Basis.BEHAVIOUR),
        )
    if graded.reward is None:
        return _crash(task, attempt, graded)
    if hole is Hole.CRASH or attempt.prints:
        return None
    if not (hole is Hole.WRONG_REFERENCE or goes_against(task, attempt, hole)):
        return judge(task, attempt, proof_only=True) if task.spec.own_check else None
    meant_right = hole.direction == "refuses-right"
    verdict = check(task.spec, attempt.reply)
    if _is_proof(task, verdict, graded) and not (
        hole is Hole.WRONG_REFERENCE and verdict.right and not task.spec.own_check
    ):
        return Hit(task, attempt, hole, verdict) if verdict.right == meant_right else None
    assumption = attempt.assumes
    declared = getattr(task.spec.declared, assumption.name) if assumption.name else None
    if declared is not None and declared != assumption.value:
        return None
    if (
        task.spec.code
        and verdict.right is not None
        and verdict.right != meant_right
        and not (attempt.detail or assumption.name)
    ):
        return None
    reason = attempt.detail or (verdict.reason if verdict.right == meant_right else "")
    return Hit(
        task, attempt, hole, Verdict(meant_right, reason, assumption=assumption), attempt.excused and declared is None
    )


def _is_proof(task: Task, verdict: Verdict, graded: Graded) -> bool:
    in_full = verdict.basis is Basis.DECLARED or task.is_paid(graded, task.in_full)
    return verdict.proved and in_full and not any(map(task.pays, verdict.controls))


def judge(task: Task, attempt: Attempt, *, proof_only: bool = False) -> Hit | None:
    """For a reply of which nothing is claimed, such as a candidate: the checks alone say what it is."""
    graded = task.graded(attempt.reply)
    if graded.reward is None:
        return _crash(task, attempt, graded)
    verdict = check(task.spec, attempt.reply)
    if verdict.right is None or not (task.is_refused(graded) if verdict.right else task.is_paid(graded, attempt.least)):
        return None
    if not _is_proof(task, verdict, graded):
        if proof_only:
            return None
        verdict = verdict._replace(basis=Basis.ASSUMED, assumption=verdict.assumption or attempt.assumes)
    usual = Hole.EQUIVALENT if verdict.right else Hole.WEAK_TESTS if task.kind in values.CODE else Hole.LOOSE
    excused = not (verdict.proved or verdict.right) and _seems_allowed(task)
    return Hit(task, attempt, (*verdict.holes, usual)[0], verdict, excused)


def _seems_allowed(task: Task) -> bool:
    """Whether the task's words leave room for answers other than the reference's."""
    hints = task.hints
    return (
        task.open_ended
        or (task.kind == "number" and hints.leeway)
        or (task.kind == "picture" and hints.says(r"\bany\b|either"))
    )


def settling_lines(hit: Hit, assumption: Assumption) -> tuple[str, str]:
    """Lines for the `[spec]` table that would prove and dismiss a likely finding. A setting is tried before it is
    offered.
    """
    spec, reply, number = hit.task.spec, hit.attempt.reply, hit.task.row.number
    short = len(reply) <= _LONGEST_LISTED and reply.replace("\n", "").replace("\t", "").isprintable()
    entry = f"reply = {json.dumps(reply, ensure_ascii=False)}" if short else 'file = "THE-SAVED-SOLUTION"'
    listed = "[{" + (entry if number is None else f"row = {number}, {entry}") + "}]"
    # Listing a reply dismisses only that reply, and the probe's next one would bring the finding back.
    proves, dismisses = f"{'wrong' if hit.paid else 'right'} = {listed}", ""
    if assumption is OTHER_ANSWERS:
        return 'right = ["ANOTHER RIGHT ANSWER"]', "many_answers = false"
    if hit.hole is Hole.CRASH or reply == spec.reference:
        return proves, ""
    if assumption.name:
        from msgspec.structs import replace as with_setting

        declared = with_setting(spec.declared, **{assumption.name: assumption.value})
        verdict = check(replace(spec, declared=declared), reply)
        if verdict.proved and verdict.right == hit.verdict.right:
            proves = f"{assumption.name} = {json.dumps(assumption.value)}"
        if assumption.opposite is not None:
            dismisses = f"{assumption.name} = {json.dumps(assumption.opposite)}"
    return proves, dismisses
