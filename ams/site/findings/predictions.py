"""A study's predictions, each with its verdict."""

from typing import NamedTuple

from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.predictions import Prediction, Verdict
from ams.registry.verifying.reports import StudyReport

OUTCOMES = ("confirmed", "falsified", "unobserved")


class Predicted(NamedTuple):
    """`rule` is the plan that it was observed under, or else the last to hold it."""

    prediction: Prediction
    rule: Entry[k.Register]
    verdict: Verdict | None

    @property
    def outcome(self) -> str:
        return self.verdict.outcome if self.verdict else "unobserved"


def predictions_of(report: StudyReport) -> list[Predicted]:
    """From every version of the plan, so that an amendment cannot make one disappear."""
    study, found = report.study, dict[str, Predicted]()
    for rule in study.rules:
        observed = {
            observation.id
            for entry in study.all(k.Observe)
            if study.beginning(entry).body.rule == rule.id
            for observation in entry.body.observations
        }
        for prediction in report.ledger.predictions(rule).predictions:
            if prediction.id not in found or not found[prediction.id].verdict:
                verdict = report.verdicts.get(prediction.id) if prediction.id in observed else None
                found[prediction.id] = Predicted(prediction, rule, verdict)
    return list(found.values())
