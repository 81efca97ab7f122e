"""What the commands and the pages both say of a checked study."""

from datetime import datetime
from functools import cached_property

from ams.errors import BadInputError
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.predictions import Verdict
from ams.records.protocol import Protocol
from ams.registry.batch import now
from ams.registry.claims import Claims, judge_claims
from ams.registry.ledger import Ledger
from ams.registry.verify import Checked
from ams.scoring.conformance import Facts, Requirement, conformance, independence_flaw
from ams.scoring.deadline import standing
from ams.scoring.decision import Ruling, decide
from ams.scoring.deviations import Deviation, deviations
from ams.scoring.disclosures import with_disclosures
from ams.scoring.graded import Dashboard, dashboards

HOW = {
    "sandbox": "blind, in a sandbox",
    "unconfined": "blind ids, but no sandbox",
    "packet": "blind, from a packet",
    "not-blind": "not blind",
    "observation": "observed",
}


def current_corrections(ledger: Ledger) -> list[Entry[k.Correction]]:
    """Each correction as it stands after its updates."""
    state = ledger.state
    found = ledger.once("", k.Correction, lambda: state.all(k.Correction))
    return [entry for entry in found if entry.id not in state.updated_corrections]


def tier(ledger: Ledger, name: str, protocol: Protocol) -> str:
    """The tier as it may be shown. A claim to Tier I that the signatures contradict is not repeated."""
    if protocol.parties.tier == "S":
        return "Tier S, self-scored"
    if flaw := independence_flaw(ledger.state.study(name)):
        return f"Self-scored: Tier I is claimed, but {flaw}"
    return "Tier I, independence declared"


def ran_under(ledger: Ledger, scored: Entry[k.Scored]) -> Protocol:
    """The protocol with which a score's run began, whichever rule it is scored under."""
    return _disclosed(ledger, ledger.state.get(scored.body.run, k.Start).body.rule)


def _disclosed(ledger: Ledger, identifier: str) -> Protocol:
    rule = ledger.state.get(identifier, k.Register)
    later = [each for each in ledger.state.study(rule.body.study).rules if each.index > rule.index]
    return with_disclosures(ledger.protocol(rule), list(map(ledger.protocol, later)))


def scope(ledger: Ledger, scored: Entry[k.Scored]) -> str:
    """The subject and its version, the sampling, the date and who checked: it goes wherever a number goes."""
    state, body = ledger.state, scored.body
    run, key = state.get(body.run, k.Start), state.get(body.key, k.Freeze).body
    protocol = ran_under(ledger, scored)
    items, total = body.score.items, key.counts.items
    sample = f"all {total:,} items" if items == total else f"a random {items:,} of the {total:,} items"
    public = state.study(body.study).key_public_before(run)
    return (
        f"{protocol.auditor.name} {protocol.auditor.version}, on {sample} of the key {key.name}"
        f"{', which was public before the run' if public else ''}; {HOW[run.body.how]}; {run.time:%Y-%m-%d}; "
        f"scored by {protocol.parties.scorer or scored.fingerprint} ({tier(ledger, body.study, protocol)})."
    )


def rulings(ledger: Ledger, scored: Entry[k.Scored]) -> list[Ruling]:
    """The decision rule of the score's own rule. The stop rule of its run says which interval holds."""
    state = ledger.state
    decision, counts = (
        ledger.protocol(state.get(scored.body.rule, k.Register)).decision,
        state.get(scored.body.key, k.Freeze).body.counts,
    )
    return decide(scored.body.score, decision, sequential=ran_under(ledger, scored).sequential, of_key=counts)


class StudyReport:
    def __init__(self, checked: Checked, name: str, at: datetime | None = None) -> None:
        self.checked, self.ledger, self.at = checked, checked.ledger, at or now()
        self.study = checked.ledger.state.study(name)

    @cached_property
    def protocols(self) -> dict[str, Protocol]:
        rules = [rule for rule in self.study.rules if rule.body.form in ("protocol", "graded")]
        return {rule.id: self.ledger.protocol(rule) for rule in rules}

    @cached_property
    def protocol(self) -> Protocol | None:
        """The one that the work began under, if the study measures an auditor."""
        begun = self.study.first_run or next(iter(self.study.all(k.Grade)), None)
        return _disclosed(self.ledger, begun.body.rule if begun else self.study.rule.id) if self.protocols else None

    @cached_property
    def first_result(self) -> Entry[k.Body] | None:
        return self.study.first_result

    @cached_property
    def claims(self) -> Claims:
        """Of the first result, or else the first run, and the rule that it began under."""
        result = self.first_result or next(iter(self.study.runs), None)
        rule = self.ledger.state.get(self.study.beginning(result).body.rule, k.Register) if result else self.study.rule
        return judge_claims(self.checked, rule, result)

    @cached_property
    def corrections(self) -> list[Entry[k.Correction]]:
        own = {entry.id for entry in (*self.study.entries, *self.study.keys)}
        return [entry for entry in current_corrections(self.ledger) if entry.body.about in own]

    @cached_property
    def deviations(self) -> list[Deviation]:
        found, study = deviations(self.study, self.protocols), self.study
        if study.keys:
            auditor = self.protocols[study.rules[0].id].auditor.name
            names = self.ledger.state.users[study.keys[0].id]
            earlier = [self.ledger.state.study(name).rules[0] for name in names[: names.index(study.name)][-50:]]
            if same := [rule.body.study for rule in earlier if self.ledger.protocol(rule).auditor.name == auditor]:
                text = f"An auditor of this name was registered on this key before: {', '.join(same[-10:])}."
                found.insert(0, Deviation(study.rules[0].index, text))
        return found

    @cached_property
    def dashboards(self) -> list[Dashboard]:
        """Of a graded study, over the benchmarks that any of its rules registered, so that none can be dropped."""
        plans = [protocol.graded for protocol in self.protocols.values() if protocol.graded]
        if not plans:
            return []
        names = list(dict.fromkeys(benchmark.name for plan in plans for benchmark in plan.benchmarks))
        grades = self.study.all(k.Grade)
        first = self.protocols[grades[0].body.rule if grades else self.study.rule.id]
        return dashboards(names, first.auditor.version, [entry.body for entry in grades])

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """Of a prediction study. The first observation of a prediction stands, so a falsified one stays."""
        verdicts: dict[str, Verdict] = {}
        for entry in self.study.all(k.Observe):
            for verdict in entry.body.verdicts:
                if verdict.id not in verdicts or verdicts[verdict.id].outcome == "unobserved":
                    verdicts[verdict.id] = verdict
        return verdicts

    @cached_property
    def conformance(self) -> list[Requirement]:
        study = self.study
        if not self.protocol:
            raise BadInputError(study.name, "it measures no auditor, so AMS-1 does not apply", "Use `ams predates`.")
        run = study.first_run
        late = sum("late" in standing(entry.body, self.at) for entry in self.corrections)
        stamped, checked = self.claims.stamped.holds, self.checked
        return conformance(
            Facts(study, self.protocol, self.protocols, run, stamped, checked.unchecked, checked.trust.identities, late)
        )
