"""The registered decision, judged on interval bounds and never on the rates themselves."""

from typing import Literal, NamedTuple

from ams.records.protocol import Decision
from ams.records.scores import KINDS, KeyCounts, Rate, Score
from ams.scoring.display import percent
from ams.scoring.statistics.intervals import Interval, decision_interval

Outcome = Literal["holds", "fails", "not shown", "after the fact"]


class Ruling(NamedTuple):
    """ "fails" means that the whole interval is on the wrong side; "not shown", that it spans the threshold."""

    rule: str
    outcome: Outcome
    evidence: str


def decide(
    score: Score, decision: Decision, *, sequential: bool = False, of_key: KeyCounts | None = None
) -> list[Ruling]:
    """Each threshold is put to every rate of its sort that was measured. Unanswered controls count as flagged.

    With `of_key`, a sort of item that the key has and the sample has not reached is "not shown", not passed over.
    """
    in_key = {}
    if of_key:
        in_key = {str(mode): bool(classes) for mode, classes in of_key.classes.items()}
        in_key["clean items"], in_key["correct solutions"] = (bool(of_key.kinds.get(kind)) for kind in KINDS[2:])

    def interval(rate: Rate) -> Interval:
        return decision_interval(rate, sequential=sequential) or (0.0, 1.0)

    rulings = []
    if (least := decision.recall_at_least) is not None:
        recalls = {"search": score.recall.search.overall, "confirmation": score.recall.confirmation.overall}
        for name, rate in _measured(recalls, in_key):
            low, high = interval(rate)
            outcome: Outcome = "holds" if rate.n and low >= least else "fails" if high < least else "not shown"
            rulings.append(Ruling(f"{name} recall at least {percent(least)}", outcome, _bound("lower", low, rate)))
    if (most := decision.false_alarms_at_most) is not None:
        alarms = {"clean items": score.worst_case.clean, "correct solutions": score.worst_case.correct_solutions}
        every = score.flagged_for_anything
        any_flag = dict(zip(alarms, (every.clean, every.correct_solutions), strict=True)) if every else {}
        for name, rate in _measured(alarms, in_key):
            low, high = interval(rate)
            outcome = "holds" if rate.n and high <= most else "fails" if low > most else "not shown"
            rule = f"false alarms on {name} at most {percent(most)}"
            anything = any_flag.get(name, rate)
            doubts = [f"{anything.k:,} of {anything.n:,} were flagged for anything"] * (anything.k > rate.k)
            rulings.append(with_doubts(Ruling(rule, outcome, _bound("upper", high, rate)), doubts))
    return rulings


def after_the_fact(ruling: Ruling) -> Ruling:
    """A target holds only under the frozen labels and the registered plan. Nothing else gets to use that word."""
    would = {"holds": "would be reached", "fails": "would be missed", "not shown": "would not be settled"}
    return Ruling(ruling.rule, "after the fact", f"the target {would[ruling.outcome]}: {ruling.evidence}")


def with_doubts(ruling: Ruling, doubts: list[str]) -> Ruling:
    """ "Holds" is the one word that could flatter, so it carries whatever weakens it."""
    if ruling.outcome != "holds" or not doubts:
        return ruling
    return ruling._replace(evidence=f"{ruling.evidence}; but {' and '.join(doubts)}")


def settled(rulings: list[Ruling]) -> bool:
    """Whether a sequential run may stop: one threshold is out of reach, or all are met."""
    outcomes = {ruling.outcome for ruling in rulings}
    return "fails" in outcomes or outcomes == {"holds"}


def _measured(rates: dict[str, Rate], in_key: dict[str, bool]) -> list[tuple[str, Rate]]:
    return [(name, rate) for name, rate in rates.items() if rate.n or in_key.get(name)] or list(rates.items())[:1]


def _bound(side: str, bound: float, rate: Rate) -> str:
    return f"{side} bound {percent(bound)} from {rate.k:,} of {rate.n:,}" if rate.n else "not measured"
