"""What the commands and the pages both say of a checked study."""

from datetime import datetime
from functools import cached_property

from ams.errors import BadInputError
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.predictions import Verdict
from ams.records.protocol import Protocol
from ams.records.state import of_kind
from ams.registry.storing.batch import now
from ams.registry.storing.ledger import Ledger
from ams.registry.verifying.auditors import Auditors, plain_name
from ams.registry.verifying.claims import Claims, judge_claims
from ams.registry.verifying.effort import repeated_attempts
from ams.registry.verifying.excerpt import Carried
from ams.registry.verifying.exposure import Exposure
from ams.registry.verifying.recompute import SEALED_KEY, SEALED_OUTPUT
from ams.registry.verifying.verify import Checked
from ams.scoring.graded import Dashboard, dashboards
from ams.scoring.standings import deadline
from ams.scoring.standings.blindness import Blindness, blindness
from ams.scoring.standings.conformance import Facts, Requirement, conformance, independence_flaw
from ams.scoring.standings.deviations import Deviation, deviations
from ams.scoring.standings.disclosures import with_disclosures
from ams.scoring.standings.history import History
from ams.scoring.standings.standing import Standing, standing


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


class StudyReport:
    def __init__(self, checked: Checked, name: str, at: datetime | None = None) -> None:
        self.checked, self.ledger, self.at = checked, checked.ledger, at or now()
        self.study = checked.ledger.state.study(name)

    @cached_property
    def protocols(self) -> dict[str, Protocol]:
        rules = [rule for rule in self.study.rules if rule.body.form in ("protocol", "graded")]
        return {rule.id: self.ledger.protocol(rule) for rule in rules}

    @cached_property
    def disclosed(self) -> dict[str, Protocol]:
        """Each protocol, with what its amendments admit to."""
        every = list(self.protocols.values())
        return {plan: with_disclosures(every[at], every[at + 1 :]) for at, plan in enumerate(self.protocols)}

    @cached_property
    def protocol(self) -> Protocol | None:
        """The one that the work began under, if the study measures an auditor."""
        begun = self.study.first_run or next(iter(self.study.all(k.Grade)), None)
        return self.disclosed.get(begun.body.rule if begun else self.study.rule.id)

    @cached_property
    def blindness(self) -> dict[str, Blindness]:
        """Of each run on a key."""
        study, exposure = self.study, Exposure.of(self.ledger)
        return {run.id: blindness(study, run, exposure.public_before(study, run)) for run in study.runs if study.keys}

    @cached_property
    def first_result(self) -> Entry[k.Body] | None:
        return self.study.first_result

    @cached_property
    def claims(self) -> Claims:
        """Of the first result, or else the first run, and the plan that it began under."""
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
            auditor, state = self.protocols[study.rules[0].id].auditor, self.ledger.state
            names = state.users[study.keys[0].id]
            earlier = [state.get(state.studies[name][0], k.Register) for name in names[: names.index(study.name)][-50:]]
            others = {plan.body.study: self.ledger.protocol(plan).auditor for plan in earlier}
            subject = plain_name(auditor.name), auditor.version
            if same := [name for name, other in others.items() if (plain_name(other.name), other.version) == subject]:
                text = f"This version of the auditor was registered on this key before: {', '.join(same[-10:])}."
                found.insert(0, Deviation(study.rules[0].index, text))
        return found

    @cached_property
    def dashboards(self) -> list[Dashboard]:
        """Of a graded study, over the benchmarks that any of its plans registered, so that none can be dropped."""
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
        run, checked = study.first_run, self.checked
        facts = Facts(
            study=study,
            protocol=self.protocol,
            protocols=self.protocols,
            run=run,
            blindness=self.blindness.get(run.id) if run else None,
            stamped=self.claims.stamped.holds,
            unchecked=checked.unchecked,
            in_kit=isinstance(self.ledger.source, Carried),
            trusted=checked.trust.identities,
            late_corrections=sum("late" in deadline.standing(entry.body, self.at) for entry in self.corrections),
        )
        return conformance(facts)

    @cached_property
    def standing(self) -> Standing:
        """Of a study that measures an auditor."""
        study, state, requirements = self.study, self.ledger.state, self.conformance
        exposure, auditors = Exposure.of(self.ledger), Auditors.of(self.ledger)
        same_items = {*exposure.shared(study), *auditors.ground(study)}
        here, elsewhere = auditors.other_runs(study, same_items)
        rescorings = {entry.body.correction for entry in study.all(k.Scored)}
        shared = [
            state.get(key, k.Freeze).body.name if key in state.entries else "another key"
            for key in exposure.shared(study)
        ]
        history = History(
            study=study,
            protocols=self.protocols,
            disclosed=self.disclosed,
            tiers={plan: tier(self.ledger, study.name, protocol) for plan, protocol in self.disclosed.items()},
            blindness=self.blindness,
            unchecked=self.checked.unchecked,
            boards=self.dashboards,
            requirements=requirements,
            deviations=self.deviations,
            corrections=[entry.body for entry in self.corrections if entry.id not in rescorings],
            repeated_attempts=sum(repeated_attempts(study, run) for run in study.runs),
            shared_with=shared,
            copied_items=exposure.copied_items(study),
            on_these_items=here,
            on_other_items=elsewhere,
            finished_before=auditors.finished_before(study, same_items),
            first_run_on_key=auditors.first_run_on_key.get(study.rule.body.key or "", 0),
        )
        return standing(history)


def report_while_recording(ledger: Ledger, name: str) -> StudyReport:
    """A report that does not verify the whole ledger again. What a stranger could not yet recompute is marked so."""
    study, state, checked = ledger.state.study(name), ledger.state, Checked(ledger)
    begun = max((entry.index for entry in study.all(k.RuledBody)), default=0)
    stamps = of_kind(state.entries.values(), (k.Stamp, k.Witnessed))
    checked.check(state.entries[each.id] for each in stamps if study.rules[0].index < each.index < begun)
    checked.unchecked.update((key.id, SEALED_KEY) for key in study.keys if key.body.sealed not in state.revealed)
    for entry in study.all(k.Scored):
        if state.get(entry.body.key, k.Freeze).body.sealed not in state.revealed:
            checked.unchecked[entry.id] = SEALED_KEY
        elif state.get(entry.body.output, k.Output).body.sealed not in state.revealed:
            checked.unchecked[entry.id] = SEALED_OUTPUT
    return StudyReport(checked, name)
