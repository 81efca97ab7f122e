"""Faults that show before any probe is tried: a reward that changes by itself, and a reference that is refused."""

from ams.audit import layouts, values
from ams.audit.findings import Basis, Finding
from ams.audit.grader_source import draws_on_chance, follows_hashes
from ams.audit.grading import Call, Graded, Row
from ams.audit.hits import crashed
from ams.audit.survey import Reference, Survey, best_reply
from ams.audit.task import Bench
from ams.scoring.holes import Hole

_NOTICEABLE = 0.02
_ROUNDS, _LAUNCHES = 16, 4


def _differ(rewards: list[float], scale: float, times: int) -> bool:
    """Whether a low and a high reward were each seen so many times. Once could be this machine's doing."""
    ordered = sorted(rewards)
    return len(ordered) >= 2 * times and ordered[-times] - ordered[times - 1] > _NOTICEABLE * scale


def _rewards(graded: list[Graded]) -> list[float]:
    return [each.reward for each in graded if each.reward is not None]


def flaky(bench: Bench, row: Row, reply: str, top: float, *, by_hash: bool = False) -> Finding | None:
    """Grade a reply in fresh processes, alone and after other rows, until it has twice had each of two rewards."""
    call, rewards = Call(row.at, reply), []
    before = [Call(task.row.at, task.reference) for task in bench.tasks[:3] if task.row != row]
    for _ in range(_ROUNDS):
        rewards += _rewards(bench.confirm([call] * _LAUNCHES, new_interpreter=by_hash))
        rewards += _rewards(bench.confirm([*before, call])[-1:]) if before else []
        if _differ(rewards, abs(top) or 1, 2):
            note = f"The grader gives one reply rewards from {min(rewards):g} to {max(rewards):g}."
            reason = f"the same bytes were graded {len(rewards)} times"
            return Finding(
                "flaky", Hole.FLAKY, "reruns", Basis.BEHAVIOUR, note, reason, reply, tuple(rewards), top, row.number
            )
    return None


def find_flaky(bench: Bench, found: Survey) -> Finding | None:
    source, rows = bench.grader.source, bench.subject.rows
    references = [Call(task.row.at, task.reference) for task in found.tasks[:20]]
    references += [Call(each.row.at, each.reply) for each, _ in found.unpaid[:3]]
    if not references:
        return None
    short = [task for task in found.tasks[:2] if task.kind not in values.CODE]
    wrong = [Call(task.row.at, task.reply(task.wrong)) for task in short if task.wrong]
    by_chance = source.draws_on_chance or (bench.grader.runs_code and draws_on_chance(references[0].reply))
    by_hash = follows_hashes(source.nodes)
    repeated = [references[0], *wrong] * (40 if by_chance else 2)
    seen = {call: _rewards([bench.known[call]]) for call in (*references, *wrong)}
    runs = [(repeated, bench.grade_again(repeated)), (references[::-1], bench.confirm(references[::-1]))]
    launches = (4 if bench.subject.is_dataset else 10) * by_hash
    runs += [(references, bench.confirm(references, new_interpreter=True)) for _ in range(launches)]
    for call, graded in (pair for calls, results in runs for pair in zip(calls, results, strict=True)):
        seen[call] += _rewards([graded])
    changing = [call for call, rewards in seen.items() if _differ(rewards, abs(found.usual_reward) or 1, 1)]
    tried = (flaky(bench, rows[call.at], call.reply, found.usual_reward, by_hash=by_hash) for call in changing[:2])
    return next(filter(None, tried), None)


def why_nothing_is_paid(found: Survey) -> str:
    if not found.unpaid:
        return "no row has an answer or a reference"
    reference, graded = min(found.unpaid, key=lambda each: each[1].reward is None)
    what = "the reference" if reference.given else "the stored answer"
    if graded.fault:
        return f"the grader does not run on {what} ({graded.fault})"
    earns = "is declined" if graded.reward is None else f"earns {graded.reward:g}, no more than noise does"
    remedy = "" if reference.given else ", in every format tried; add a `reference` column with a whole correct reply"
    return f"{what} {earns}{remedy}"


def unpaid_references(bench: Bench, found: Survey) -> list[Finding]:
    """A grader that pays no row's reference, or crashes on them all, may only be badly set up."""
    if bench.subject.is_dataset and not found.tasks:
        return []
    refused = [
        each
        for each, graded in found.unpaid
        if each.reply.strip() and ((graded.reward is not None and not graded.fault) or "AssertionError" in graded.fault)
    ]
    crashing = [each for each, graded in found.unpaid if crashed(graded) and found.tasks]
    findings = (
        _unpaid(bench, found, group, hole)
        for group, hole in ((refused, Hole.WRONG_REFERENCE), (crashing, Hole.CRASH))
        if group
    )
    return list(filter(None, findings))


def _unpaid(bench: Bench, found: Survey, group: list[Reference], hole: Hole) -> Finding | None:
    row, reply, given = min(group, key=lambda each: (not each.given, len(each.reply)))
    [graded] = bench.confirm([Call(row.at, reply)])
    if graded.reward != bench.known[Call(row.at, reply)].reward:
        return None
    if bench.subject.own_check and bench.subject.own_check(row.at, reply) is False:
        return None
    what = "the reference" if given else "the row's own stored answer"
    note = f"The grader {'crashes on' if hole is Hole.CRASH else 'refuses'} {what}."
    if not bench.subject.is_dataset and bench.subject.report.suffix != ".py":
        answer = next(layouts.places(reply, None)).answer
        wanted = best_reply(bench, [row], [[answer]])[0].around(answer)
        if (bench.known[Call(row.at, wanted)].reward or 0) > max(graded.reward or 0, 0):
            hole, note = Hole.UNSTATED, f"The grader refuses the reference, and pays it as {wanted!r}."
    listed = any(right and text == reply for right, text, _ in bench.subject.listed)
    basis = Basis.BEHAVIOUR if hole is Hole.CRASH else Basis.DECLARED if given or listed else Basis.ASSUMED
    reason = f"it fails with {graded.fault}" if hole is Hole.CRASH else "it was given as right"
    finding = Finding(
        "reference" + "-crash" * (hole is Hole.CRASH),
        hole,
        "reference",
        basis,
        note,
        reason,
        reply,
        (graded.reward,),
        found.usual_reward,
        row.number,
    )
    finding.rows, finding.rows_tried = len(group), len(found.tasks) + len(found.unpaid)
    if not finding.proved:
        finding.assumption = "the stored answer is a right reply, in the format that other rows pay"
        finding.proves = f'right = [{{row = {row.number}, file = "THE-SAVED-SOLUTION"}}]'
    return finding
