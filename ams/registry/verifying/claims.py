"""The four claims behind "the plan predates the result", always reported apart."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ams.errors import BadInputError
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.registry.storing.home import file_hash
from ams.registry.storing.ledger import Ledger, WholeLedger
from ams.registry.verifying.documents import handed_in, holder_of, repeated
from ams.registry.verifying.exposure import Exposure
from ams.registry.verifying.verify import Checked
from ams.registry.verifying.vouches import Vouch

# How far the publisher's clock may lag an authority's or the beacon's before the two contradict each other.
CLOCK_SLACK = timedelta(minutes=10)
NOT_SHOWN = (
    "None of these shows that the publisher did not know the outcome before writing the plan, or that the outputs "
    "are true. Only an independent key holder or runner (Tier I), and replay, speak to that."
)


@dataclass(frozen=True)
class Claim:
    number: int
    name: str
    holds: bool
    evidence: str
    rests_on: str


@dataclass(frozen=True)
class Claims:
    in_order: Claim
    stamped: Claim
    beacon: Claim
    one_history: Claim
    witnessed: bool
    cautions: list[str]

    @property
    def four(self) -> tuple[Claim, ...]:
        return self.in_order, self.stamped, self.beacon, self.one_history


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def vouches_after(checked: Checked, index: int, before: int | None = None) -> list[Vouch]:
    """Those that cover the entry at `index`, and were recorded before position `before`."""
    first, last = (
        bisect_left(checked.vouches, at, key=lambda vouch: vouch.position) for at in (index, before or 1 << 62)
    )
    return [vouch for vouch in checked.vouches[first:last] if vouch.size > index]


def find_pair(
    ledger: WholeLedger, rule: str, result: str | None
) -> tuple[Entry[k.Register], Entry[k.StudyBody] | None]:
    """Each is an entry, a study's name, or a file that was registered or recorded. There may be no result yet."""

    def find(reference: str, as_result: bool = False) -> Entry[k.AnyBody]:
        if reference in ledger.state.studies or not Path(reference).is_file():
            return ledger.find(reference)
        return holder_of(ledger, file_hash(Path(reference)), reference, as_result=as_result)

    first = find(rule)
    if isinstance(first.body, k.Result) and not result:  # A result alone stands for itself and its own plan.
        return ledger.state.get(first.body.rule, k.Register), ledger.state.get(first.id, k.StudyBody)
    if not isinstance(first.body, k.Register):
        raise BadInputError(ledger.place(first), "it is not a plan", "Give a registration or an amendment first.")
    second = find(result, as_result=True) if result else first
    if isinstance(second.body, k.Register):
        study = ledger.state.study(second.body.study)
        if not (found := study.first_result or study.first_run):
            return study.rule if rule == study.name else ledger.state.get(first.id, k.Register), None
        second = ledger.entries[found.index]
        if rule in ledger.state.studies and first.body.study == study.name:
            first = ledger.state.entries[study.beginning(second).body.rule]
    if not isinstance(second.body, k.RuledBody | k.RunBody):
        raise BadInputError(ledger.place(second), "it is not a run or a result", "Give the plan, then the result.")
    return ledger.state.get(first.id, k.Register), ledger.state.get(second.id, k.StudyBody)


def judge_claims(checked: Checked, rule: Entry[k.Register], result: Entry[k.Body] | None) -> Claims:
    """With no result yet, the claims say how the plan stands so far."""
    state = checked.ledger.state
    study = state.study(result.body.study) if result and isinstance(result.body, k.StudyBody) else None
    begun = study.beginning(result) if study and result else None
    older = older_copy(checked.ledger, begun) if begun else None
    in_order = _in_order(rule, result, begun, older)
    stamped, vouch = _stamped(checked, rule, older or begun, in_order.holds or not begun)
    one_history, witnessed = _one_history(checked, result or rule)
    cautions = []
    if study and begun:
        first = study.all(k.RuledBody)[0]
        if first.index < rule.index and rule.body.study == study.name:
            cautions.append(f"This plan is an amendment, written after the work of entry {first.index} began.")
        elif first.index < begun.index:
            cautions.append(f"This is not the study's first attempt, which began at entry {first.index}.")
        if rule.body.amends and rule.body.key and rule.index < begun.index:
            cautions.append("An amendment draws a new sample, and the key holder may have seen the earlier draw.")
        users = state.users.get(rule.body.key or "", [study.name])
        if study.name in users and (others := users[: users.index(study.name)]):
            cautions.append(f"Studies were registered on this key before it: {', '.join(others[-10:])}.")
        if older:
            cautions.append(f"A file of this result was first recorded at entry {older.index}.")
        if public := Exposure.of(checked.ledger).public_before(study, begun):
            cautions.append(public)
        cautions += repeated(state, begun.body)
        if isinstance(begun.body, k.Start) and begun.body.how == "not-blind":
            cautions.append("The findings were made outside ams, and may be older than the plan.")
    return Claims(in_order, stamped, _beacon(checked, rule, older or begun, vouch), one_history, witnessed, cautions)


def older_copy(ledger: Ledger, result: Entry[k.Body]) -> Entry[k.StudyBody] | None:
    """The first entry that already held a file which the result hands in. The result is no younger than that."""

    def first_holders() -> dict[str, Entry[k.StudyBody]]:
        return {digest: each for each in reversed(ledger.state.all(k.StudyBody)) for digest in each.body.files()}

    if not isinstance(result.body, k.Result | k.Grade):
        return None
    holders = map(ledger.once("", older_copy, first_holders).__getitem__, handed_in(ledger.state, result.body))
    return min((each for each in holders if each.index < result.index), key=lambda each: each.index, default=None)


def _in_order(
    rule: Entry[k.Register],
    result: Entry[k.Body] | None,
    begun: Entry[k.RuledBody] | None,
    older: Entry[k.StudyBody] | None,
) -> Claim:
    holds = False
    if not (result and begun):
        evidence = f"The plan is entry {rule.index}. No result is recorded."
    elif begun.index < rule.index:
        evidence = f"The plan is entry {rule.index}, after the work began at entry {begun.index}."
    elif older and older.index <= rule.index:
        evidence = f"The plan is entry {rule.index}, and entry {older.index} already held a file of this result."
    elif {begun.body.rule, result.body.rule if isinstance(result.body, k.Scored) else rule.id} != {rule.id}:
        evidence = f"Entry {result.index} is not a result under the plan of entry {rule.index}, but under another."
    else:
        holds, evidence = True, f"The plan is entry {rule.index}; the work behind the result began at {begun.index}."
    return Claim(1, "Recorded in order", holds, evidence, "the publisher's word")


def _stamped(
    checked: Checked, rule: Entry[k.Register], begun: Entry[k.Body] | None, in_order: bool
) -> tuple[Claim, Vouch | None]:
    name, nobody = "The plan existed by a stated time", "nobody but the publisher"
    # The run's entry signs a root that covers the stamp, so it cannot have been written before the stamp was issued.
    earlier = vouches_after(checked, rule.index, begun.saw[0] if begun else None)
    timely = [vouch for vouch in earlier if not begun or vouch.time <= begun.time + CLOCK_SLACK]
    best = min(timely, key=lambda vouch: (not vouch.independent, vouch.time), default=None)
    if not in_order:
        evidence = "No stamp can show it, since the first claim fails."
    elif best:
        evidence = f"{best.by} {'cosigned' if best.witness else 'stamped'} a checkpoint that holds the plan and no "
        evidence += f"part of this result, no later than {moment(best.time)} (entry {best.position})."
        if best.independent:
            return Claim(2, name, True, evidence, f"the {'witness' if best.witness else 'authority'} {best.by}"), best
        evidence += " Only the ledger vouches for that party, so it is not independent."
    elif earlier:
        evidence = f"The stamp of entry {earlier[0].position} is dated after the result says it was made: a late stamp."
    elif late := vouches_after(checked, rule.index):
        evidence = f"The first stamp over the plan is entry {late[0].position}, after the work began: a late stamp."
    else:
        offline = checked.ledger.state.opening.body.offline
        evidence = "The registry is offline, with no independent time." if offline else "The plan is unstamped."
    return Claim(2, name, False, evidence, nobody), None


def _beacon(checked: Checked, rule: Entry[k.Register], begun: Entry[k.Body] | None, vouch: Vouch | None) -> Claim:
    recorded = "sample was drawn, and the result recorded," if rule.body.key else "result was recorded"
    name, named = f"The {recorded} after that time", rule.body.round
    if not named:
        return Claim(3, name, False, "The plan names no beacon round.", "nobody but the publisher")
    seconds = min(named.chain.time_of(named.number), 2**37)
    time, beacon = datetime.fromtimestamp(seconds, UTC), checked.trust.beacons.get(named.chain)
    evidence = f"The plan names round {named.number} of {beacon or 'a beacon'}, due at {moment(time)}. "
    if not (begun and isinstance(begun.body, k.RuledBody) and begun.body.rule == rule.id and begun.body.beacon):
        evidence += "No result under the plan holds that round."
    elif not beacon:
        evidence += "Only the ledger vouches for that beacon, so it is not independent."
    elif not vouch:
        evidence += "With no independent stamp, nothing shows that the plan was written before it."
    elif time <= vouch.time:
        evidence += "That is not after the stamp: an early round, which the publisher may have known."
    else:
        evidence += f"That is after the stamp, and entry {begun.index} holds it."
        if isinstance(begun.body, k.Start) and begun.body.draw:
            why = checked.unchecked.get(begun.id)
            evidence += f" Not yet checked: {why}." if why else " The sample and blind ids follow from it."
        return Claim(3, name, True, evidence, f"the beacon {beacon}")
    return Claim(3, name, False, evidence, "nobody but the publisher")


def _one_history(checked: Checked, last: Entry[k.Body]) -> tuple[Claim, bool]:
    name, seen = "There is one history", checked.seen_before
    witnesses = [vouch for vouch in vouches_after(checked, last.index) if vouch.witness]
    if trusted := ", ".join(sorted({vouch.by for vouch in witnesses if vouch.independent})):
        evidence = f"{trusted} cosigned a checkpoint that holds entry {last.index}."
        return Claim(4, name, True, evidence, f"the witnesses: {trusted}"), True
    evidence = f"No witness has cosigned a checkpoint that holds entry {last.index}."
    if witnesses:
        evidence = f"Only the ledger vouches for the witness {witnesses[0].by}, so it is not independent."
    if seen and seen.size > last.index:
        evidence += (
            f" The ledger extends the {seen.size} entries that you saw at {moment(seen.time)}, which does not show"
            " that others were given the same."
        )
    return Claim(4, name, False, evidence, "nobody but the publisher"), False
