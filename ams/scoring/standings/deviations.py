"""Every way in which a study left its registration (requirement 7)."""

from collections.abc import Mapping
from typing import NamedTuple

from ams.records import kinds as k
from ams.records.protocol import Protocol
from ams.records.state import Study
from ams.scoring.display import counted
from ams.scoring.statistics.decision import decide, settled


class Deviation(NamedTuple):
    position: int
    text: str


def deviations(study: Study, protocols: Mapping[str, Protocol]) -> list[Deviation]:
    """`protocols` maps the id of each plan that is a protocol to it."""
    found = [Deviation(each.index, f"The study was abandoned: {each.body.reason}") for each in study.all(k.Abandon)]
    begun = [entry.index for entry in study.all(k.RuledBody)]
    for rule in study.rules[1:]:
        when = "after" if begun and begun[0] < rule.index else "before"
        found.append(Deviation(rule.index, f"The plan was amended {when} the work began: {rule.body.reason}"))
    found += [Deviation(key.index, f"The key was corrected: {key.body.reason}") for key in study.keys[1:]]
    for grade in study.all(k.Grade):
        if grade.body.version != protocols[grade.body.rule].auditor.version:
            found.append(
                Deviation(grade.index, f"Reports of version {grade.body.version}, not the registered one, were graded.")
            )
    runs = [run for run in study.runs if run.body.how != "observation"]
    for number, run in enumerate(runs, 1):
        if study.first_run and run.id != study.first_run.id:
            found.append(Deviation(run.index, f"Run {number} was started, beyond the one that was registered."))
        if len(runs) > 1 and not study.output(run):
            found.append(Deviation(run.index, f"Run {number} is not finished."))
        if not (scored := study.score(run)):
            continue
        score, protocol = scored.body.score, protocols[run.body.rule]
        if score.statuses.missing:
            text = f"Run {number} gave nothing for {counted(score.statuses.missing, 'item')} of its sample."
            found.append(Deviation(scored.index, text))
        rulings = decide(score, protocol.decision, sequential=True, of_key=study.keys[0].body.counts)
        if score.items < run.body.items and not settled(rulings):
            found.append(Deviation(scored.index, f"Run {number} stopped before its decision was settled."))
    return sorted(found)
