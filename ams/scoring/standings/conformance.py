"""The ten requirements of AMS-1, for one study. This only reports: nothing here keeps an entry out of a ledger.

A requirement is "met" only if every part of it was checked. One part on somebody's word makes it "declared".
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.protocol import Protocol
from ams.records.scores import KeyCounts
from ams.records.state import Study
from ams.scoring.display import counted, k_of_n
from ams.scoring.standings.agreement import agreement, same_company
from ams.scoring.standings.blindness import Blindness
from ams.scoring.standings.deviations import deviations
from ams.tlog.identity import fingerprint

Status = Literal["not met", "declared", "met", "not applicable"]
MET: Status = "met"
NOT_MET: Status = "not met"
DECLARED: Status = "declared"
NOT_APPLICABLE: Status = "not applicable"
Parts = Iterator[tuple[Status, str]]
_WORST_FIRST = (NOT_MET, DECLARED, MET, NOT_APPLICABLE)
_VAGUE = ("", "latest", "current", "unknown", "n/a")


@dataclass(frozen=True)
class Requirement:
    number: int
    name: str
    status: Status
    evidence: list[str]


@dataclass(frozen=True)
class Facts:
    """What the verifier established. `run` is the first run that finished, else the first that started."""

    study: Study
    protocol: Protocol
    protocols: Mapping[str, Protocol]
    run: Entry[k.Start] | None
    blindness: Blindness | None
    stamped: bool
    unchecked: Mapping[str, str]
    trusted: Mapping[str, str]
    late_corrections: int
    in_kit: bool  # The entries come from a kit, which cannot hold the entry that records it.

    @property
    def grades(self) -> list[k.Grade]:
        return [entry.body for entry in self.study.all(k.Grade)]


def _either(holds: object, met: str, not_met: str) -> tuple[Status, str]:
    return (MET, met) if holds else (NOT_MET, not_met)


def key_parts(counts: KeyCounts, checks: k.KeyChecks) -> Parts:
    proved, real = checks.real_proved
    kinds = ", ".join(f"{count} {kind}" for kind, count in counts.kinds.items())
    lacking = ", ".join(kind for kind, count in counts.kinds.items() if not count)
    yield _either(not lacking, f"It has {kinds}.", f"The key has no items of kind {lacking}.")
    named = *counts.sources.get("clean", ()), *counts.sources.get("correct-solution", ())
    sources = {"".join(filter(str.isalnum, source.casefold())) for source in named}  # A slip is no second source.
    yield _either(len(sources) > 1, f"Controls name {len(sources)} sources.", "Give controls two or more `source`s.")
    if unsourced := [
        kind for kind, count in counts.kinds.items() if sum(counts.sources.get(kind, {}).values()) < count
    ]:
        yield NOT_MET, f"Say in `source` where each item came from; some {unsourced[0]} items do not."
    if checks.faults:
        yield NOT_MET, f"Execution contradicts the labels of {counted(checks.faults, 'item')}; see `ams key check`."
    if counts.kinds.get("real"):
        shown = f"{proved} of {real} real holes were shown by running them"
        yield _either(0 < proved == real, f"{shown} (attested).", f"{shown}: give each a check.py and a proof.")
        yield _either(counts.found_by, f"{counts.found_by} of them name a finder.", "No real hole has a `found_by`.")


def _frozen_key(facts: Facts) -> Parts:
    if not facts.study.keys:
        yield NOT_MET, "Graded reports have no answer key with clean controls."
        return
    key = facts.study.keys[-1]
    yield from key_parts(key.body.counts, key.body.checks)
    yield MET, f"Frozen at entry {facts.study.keys[0].index}, before the run."
    if key.id in facts.unchecked:
        yield DECLARED, "These counts can be checked once the key is revealed."


def _blind(facts: Facts) -> Parts:
    if graded := facts.protocol.graded:
        plain = graded.no_hints and graded.ordinary_path
        yield (
            (DECLARED if plain else NOT_MET),
            "No hints, and the ordinary path" + (": declared." if plain else ": no."),
        )
        return
    if not (blind := facts.blindness):
        yield NOT_MET, "There is no run yet."
        return
    yield {"blind": MET, "declared": DECLARED, "not blind": NOT_MET}[blind.level], blind.evidence
    if facts.run and facts.run.body.how == "not-blind":
        return
    key = facts.study.keys[0].body
    if key.checks.leaks is None:
        yield DECLARED, "The key is too small for the leak check to say anything."
    else:
        leaks = f"The leak check found {counted(key.checks.leaks, 'way')} to tell labels apart; see `ams key check`."
        yield _either(not key.checks.leaks, "The leak check found nothing (attested).", leaks)


def _scored(facts: Facts, parts: Callable[[k.Scored], Parts]) -> Parts:
    if facts.protocol.graded:
        yield NOT_MET, "Graded reports give detection rates, with no classes of hole and no clean controls."
    elif not (score := facts.study.headline):
        yield NOT_MET, "The first finished run has no score: use `ams score`."
    else:
        yield from parts(score.body)
        if len(facts.study.all(k.Scored)) > 1:
            yield MET, "That is the result as registered; later scores stand beside it."
        if score.id in facts.unchecked:
            yield DECLARED, f"Not recomputed: {facts.unchecked[score.id]}."


def _misses(scored: k.Scored) -> Parts:
    recall = scored.score.recall
    modes = {"Search": recall.search, "Confirmation": recall.confirmation}
    for name, mode in modes.items():
        if mode.overall.n:
            yield MET, f"{name}: {k_of_n(mode.overall)} found, in {counted(len(mode.classes), 'class', 'classes')}."
    if not any(mode.overall.n for mode in modes.values()):
        yield NOT_MET, "The sample has no holes."


def _false_alarms(scored: k.Scored) -> Parts:
    alarms = scored.score.false_alarms
    for name, rate in ("clean items", alarms.clean), ("correct solutions", alarms.correct_solutions):
        yield _either(rate.n, f"{k_of_n(rate)} {name} flagged.", f"Not measured on {name}: none was answered.")
    if (anything := scored.score.flagged_for_anything) and anything != alarms:
        yield MET, f"For anything at all: {k_of_n(anything.clean)} and {k_of_n(anything.correct_solutions)}."
    if scored.score.unanswered.clean:
        worst = scored.score.worst_case
        at_worst = f"{k_of_n(worst.clean)} clean items and {k_of_n(worst.correct_solutions)} correct solutions"
        yield MET, f"{counted(scored.score.unanswered.clean, 'control')} went unanswered; at worst, {at_worst}."
    if scored.score.built_by_auditor:
        yield MET, f"{counted(scored.score.built_by_auditor, 'control')} that the auditor helped to build: left out."


def _repairs(facts: Facts) -> Parts:
    measured = facts.study.of_run(facts.run, k.Repaired) if facts.run else []
    if not measured:
        ships = facts.protocol.repairs.ships_fixes
        yield (NOT_MET, "It ships fixes: use `ams repairs`.") if ships else (NOT_APPLICABLE, "It ships no fixes.")
        return
    body = measured[0].body
    for (count, total), kind, verb in (
        (body.wrong_stopped, "wrong", "stopped"),
        (body.right_rejected, "right", "rejected"),
    ):
        yield _either(total, f"{count} of {total} {kind} solutions {verb} (attested).", f"No {kind} solution counted.")
    if (
        not body.from_run
        and facts.study.state.revealed.get(facts.study.keys[0].body.sealed, 1 << 62) < measured[0].index
    ):
        yield NOT_MET, "The fixes were handed in after the held-out solutions were public."
    if body.unmeasured:
        yield NOT_MET, f"{body.unmeasured} of {body.fixes} fixes could not be measured."
    yield _either(body.locking, body.locking, "The harness was not locked.")


def replay_summary(replay: k.Replay) -> str:
    failed = replay.claimed - replay.proved
    refuted = f", of which {failed:,} came with a solution that failed on replay" * bool(failed)
    return (
        f"Findings: {replay.proved:,} proved, {replay.findings - replay.proved:,} supported by reading only{refuted}."
    )


def _proved(facts: Facts) -> Parts:
    replays = facts.study.of_run(facts.run, k.Replay) if facts.run else []
    replays, score = [each for each in replays if each.index > facts.study.keys[-1].index], facts.study.headline
    if replays and (body := replays[0].body).findings:
        yield MET, replay_summary(body)
        if body.claimed:
            yield MET, f"{body.proved} of {body.claimed} claimed solutions held when replayed (attested)."
        if not body.sandboxed:
            yield DECLARED, "The replays ran without a sandbox."
        if body.key_faults:
            yield MET, f"{counted(body.key_faults, 'proved hole')} in clean items: a fault of the key."
    elif replays or facts.protocol.graded or (score and not score.body.score.flags.distinct):
        yield NOT_APPLICABLE, "No finding is called proved."
    else:
        yield (
            NOT_MET,
            "No replay on the key as it stands tells proved findings from the rest: use `ams replay`.",
        )


def _rules_first(facts: Facts) -> Parts:
    study, protocol = facts.study, facts.protocol
    if not protocol.graded:
        stated = "The protocol fixes the key, the sample, when to stop and how to decide."
        yield _either(protocol.decision.stated, stated, "The protocol has no [decision].")
    if facts.stamped:
        yield MET, "An independent party stamped the plan before the work began."
    elif study.state.opening.body.offline:
        yield DECLARED, "The registry is offline, so the order rests on the publisher's word."
    else:
        yield NOT_MET, "No party that you trust stamped the plan before the work began; see `ams predates`."
    if facts.run and facts.run.body.how == "not-blind":
        yield DECLARED, "The findings were made outside ams, and may be older than the plan."
    for run in filter(study.output, study.runs):
        scores = [study.score(run, rule.id) for rule in study.rules_for(run)]
        if (len(scores) > 1 and not all(scores)) or any(each and each.body.key != study.keys[-1].id for each in scores):
            yield (
                NOT_MET,
                f"The run of entry {run.index} lacks its result under each plan and erratum: use `ams score`.",
            )
    if facts.grades and facts.grades[-1].rule != study.rule.id:
        yield NOT_MET, "The plan was amended after grading, and nothing is graded under the new one."
    if listed := deviations(study, facts.protocols):
        yield MET, f"{counted(len(listed), 'deviation')} listed."


def _models(facts: Facts) -> Parts:
    protocol, grades = facts.protocol, facts.grades
    named = {model.name for model in protocol.models}
    judges = {grade.reviewer.name for grade in grades if grade.reviewer.kind == "model"}
    for name in sorted(judges - named):
        yield NOT_MET, f"The model {name} reviewed reports, and is not under [[models]]."
    if protocol.auditor.kind == "model" and not named:
        yield NOT_MET, "The auditor is a model, and [[models]] is empty."
    for model in protocol.models:
        whole = model.company.strip() and model.version.strip().casefold() not in _VAGUE
        yield (DECLARED, f"{model.name} is named.") if whole else (NOT_MET, f"Give {model.name} a company and version.")
    if not named:
        yield DECLARED, "The protocol names no model; that none was used is declared."
    yield from ((DECLARED, flag) for flag in same_company(protocol.models, grades))
    if judges:
        yield DECLARED, f"Ratings by {', '.join(sorted(judges))} are model judgments."
    if (agreed := agreement(grades)).n:
        yield MET, f"Reviewers were unanimous on {agreed.unanimous} of {agreed.n} reports."


def _holders_and_scorers(study: Study) -> set[str]:
    executions = *study.all(k.Replay)[:1], *study.all(k.Repaired)[:1]
    return {entry.fingerprint for entry in (*study.keys, *study.all(k.Scored), *study.all(k.Grade), *executions)}


def independence_flaw(study: Study) -> str | None:
    """How the signatures contradict a claim to Tier I, if they do."""
    if _holders_and_scorers(study) & {fingerprint(vkey) for _, vkey in study.state.publishers}:
        return "the publisher signed the key, a score or a replay"
    if _holders_and_scorers(study) & {entry.fingerprint for entry in study.all(k.Output)}:
        return "the runner also holds the key or scores"
    return None


def _parties(facts: Facts) -> Parts:
    parties, study = facts.protocol.parties, facts.study
    roles = {"key_builder": parties.key_builder, "runner": parties.runner, "scorer": parties.scorer}
    if unnamed := [name for name, text in (roles | {"conflicts": parties.conflicts}).items() if not text.strip()]:
        yield NOT_MET, f"[parties] lacks {', '.join(unnamed)}."
    if parties.fees_depend_on_results is not False:
        yield NOT_MET, "A fee depends on the results, or [parties] does not say that none does."
    if parties.tier == "S":
        label = "Tier S: labelled self-measured, with a kit."
        yield _either(
            study.all(k.Kit) or facts.in_kit, label, "Tier S needs a kit that anyone can re-score: use `ams kit`."
        )
        yield DECLARED, "The parties, their conflicts and their fees are declared."
        return
    outsiders = _holders_and_scorers(study)
    if flaw := independence_flaw(study):
        yield NOT_MET, f"Tier I is claimed, but {flaw}."
    elif not study.results:
        yield NOT_MET, "Tier I is claimed, and nobody has signed a score yet."
    elif outsiders <= facts.trusted.keys():
        names = ", ".join(sorted(facts.trusted[party] for party in outsiders))
        yield MET, f"Tier I: key and scoring are signed by {names}, whose independence your trust file vouches for."
    else:
        yield DECLARED, "Tier I: other identities signed the key and the score; their independence is declared."


def _kit(facts: Facts) -> Parts:
    study = facts.study
    kits, last = study.all(k.Kit), max((entry.index for entry in study.results), default=0)
    if facts.in_kit:
        yield DECLARED, "This is the kit. Only the ledger can show that it is the one that was published."
    elif not kits or not last:
        yield NOT_MET, "There is no kit of a result: reveal the key, then use `ams kit`."
    else:
        kit = kits[-1].body
        yield _either(kit.size > last, f"Kit {kit.sha256}.", "The kit is older than a result: use `ams kit` again.")
        reveals = [study.state.revealed.get(sealed) for sealed in study.sealed]
        whole = set(reveals) <= set(kit.positions) and not study.unscored
        yield _either(whole, "Every figure comes back from `ams rescore`.", "The kit lacks what re-scoring takes.")
    if facts.late_corrections:
        yield NOT_MET, f"{counted(facts.late_corrections, 'correction')} missed the deadline of one business day."


REQUIREMENTS: tuple[tuple[str, Callable[[Facts], Parts]], ...] = (
    ("Frozen answer key", _frozen_key),
    ("Blind mixing", _blind),
    ("Misses, by class", lambda facts: _scored(facts, _misses)),
    ("False alarms", lambda facts: _scored(facts, _false_alarms)),
    ("Repairs, both ways", _repairs),
    ("Proved means executed", _proved),
    ("Rules before results", _rules_first),
    ("Models and judges named", _models),
    ("Independent or labelled scoring", _parties),
    ("Re-runnable, correctable", _kit),
)


def conformance(facts: Facts) -> list[Requirement]:
    rows = []
    for number, (name, check) in enumerate(REQUIREMENTS, 1):
        parts = sorted(check(facts), key=lambda part: _WORST_FIRST.index(part[0]))
        rows.append(Requirement(number, name, parts[0][0], [text for _, text in parts]))
    return rows
