"""Each result that a study has had, and how it departs from the one that was registered."""

from dataclasses import dataclass
from typing import Any

from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.protocol import Protocol
from ams.records.scores import NOTHING, Score
from ams.scoring.graded import Dashboard
from ams.scoring.measures import Measure, graded_measures, measures
from ams.scoring.standings.history import History
from ams.scoring.statistics.decision import Ruling, after_the_fact, decide, with_doubts


@dataclass(frozen=True)
class Result:
    """A score, or the ratings of one version's reports. `changes` is empty for the registered result alone."""

    entry: Entry[Any]
    changes: tuple[str, ...]
    protocol: Protocol  # that its work began under
    measures: list[Measure]
    scope: str
    unchecked: str | None
    score: Score | None = None
    board: Dashboard | None = None
    run: int = 0  # counted from 1
    plan_position: int = 0  # of the entry that it was scored under
    rulings: tuple[Ruling, ...] = ()

    @property
    def is_registered(self) -> bool:
        return not self.changes

    @property
    def heading(self) -> str:
        return f"After {' and '.join(self.changes)}" if self.changes else "As registered"

    @property
    def subject(self) -> str:
        return f"{self.protocol.auditor.name} {self.board.version if self.board else self.protocol.auditor.version}"

    @property
    def counts(self) -> object:
        """What a reader would see change from one result to another."""
        modes = (self.score.recall.search, self.score.recall.confirmation) if self.score else ()
        classes = [{name: (rate.k, rate.n) for name, rate in mode.classes.items()} for mode in modes]
        return [(measure.name, measure.text) for measure in self.measures], classes

    def measure(self, name: str) -> Measure:
        """Where no other flag fell on a control, "for anything" is the rate as matched, if it was counted at all."""
        named = {measure.name: measure for measure in self.measures}
        if name in named:
            return named[name]
        matched = named[name.partition(" ")[0]]
        return Measure(name, matched.label, matched.rate if self.score and self.score.flagged_for_anything else NOTHING)


def scored_results(history: History) -> list[Result]:
    """Every score ever recorded: by run in the order that they finished, then by plan, then by age."""
    study, state = history.study, history.study.state
    finished = {output.body.run: place for place, output in enumerate(study.all(k.Output))}
    scores = sorted(
        study.all(k.Scored), key=lambda each: (finished[each.body.run], state.entries[each.body.rule].index)
    )
    return [_scored(history, entry, [each for each in scores if _same_slot(each, entry)]) for entry in scores]


def _same_slot(one: Entry[k.Scored], other: Entry[k.Scored]) -> bool:
    return (one.body.run, one.body.rule) == (other.body.run, other.body.rule)


def _scored(history: History, entry: Entry[k.Scored], chain: list[Entry[k.Scored]]) -> Result:
    """`chain` is every score of the same run under the same plan."""
    study, body = history.study, entry.body
    run, key, first_run = study.state.get(body.run, k.Start), study.state.get(body.key, k.Freeze), study.first_run
    assert first_run, "a score has a run"
    changes = {
        "a further run": run.id != first_run.id,
        "an amendment": body.rule != first_run.body.rule,
        "an erratum to the key": key.id != study.key_at(first_run).id,
        "scoring again": entry.id != chain[0].id and key.id == chain[0].body.key,
    }
    changed = tuple(change for change, applies in changes.items() if applies)
    protocol = history.disclosed[run.body.rule]
    decision = history.protocols[body.rule].decision
    rulings = decide(body.score, decision, sequential=protocol.sequential, of_key=key.body.counts)
    # Labels that changed once anything had run on the key may have been fitted to it, even in an earlier study.
    refitted = key.body.corrects and key.index > history.first_run_on_key
    mistaken = any(
        (each.body.key, each.body.method) == (body.key, body.method) for each in chain[chain.index(entry) + 1 :]
    )
    if changed or refitted or mistaken:
        rulings = list(map(after_the_fact, rulings))
    doubts = ["the run was not blind"] * (history.blindness[run.id].level == "not blind")
    doubts += ["it was registered after other runs on these items"] * bool(history.finished_before)
    rulings = [with_doubts(ruling, doubts) for ruling in rulings]
    items, total = body.score.items, key.body.counts.items
    sample = f"all {total:,} items" if items == total else f"a random {items:,} of the {total:,} items"
    scope = (
        f"{protocol.auditor.name} {protocol.auditor.version}, on {sample} of the key {key.body.name}; "
        f"{history.blindness[run.id].phrase}; {run.time:%Y-%m-%d}; "
        f"scored by {protocol.parties.scorer or entry.fingerprint} ({history.tiers[run.body.rule]})."
    )
    return Result(
        entry,
        changed,
        protocol,
        measures(body.score),
        scope,
        history.unchecked.get(entry.id),
        score=body.score,
        run=[each.id for each in study.runs].index(run.id) + 1,
        plan_position=study.state.entries[body.rule].index,
        rulings=tuple(rulings),
    )


def graded_results(history: History) -> list[Result]:
    """One for each version of the auditor, the registered one first, then the others in the order graded."""
    graded = history.study.all(k.Grade)
    registered = history.protocols[graded[0].body.rule].auditor.version if graded else ""
    results: list[Result] = []
    for board in sorted(history.boards, key=lambda board: board.version != registered):
        if not (grades := [entry for entry in graded if entry.body.version == board.version]):
            continue
        first, protocol = grades[0], history.disclosed[grades[0].body.rule]
        reviewers = dict.fromkeys(f"{each.body.reviewer.name} (a {each.body.reviewer.kind})" for each in grades)
        scope = (
            f"{protocol.auditor.name} {board.version}, with reports graded for {len(board.ratings):,} of the "
            f"{board.detection.n:,} registered benchmarks; {first.time:%Y-%m-%d}; "
            f"rated by {' and '.join(reviewers)}; {history.tiers[first.body.rule]}."
        )
        unchecked = next(filter(None, (history.unchecked.get(each.id) for each in grades)), None)
        changes = () if board.version == registered else ("grading another version",)
        results.append(Result(first, changes, protocol, graded_measures(board), scope, unchecked, board=board))
    return results
