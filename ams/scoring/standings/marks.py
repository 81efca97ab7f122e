"""The marks that qualify a study's numbers: a few words for a badge, and a sentence for a page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ams.records import kinds as k
from ams.records.matching import MAX_LINES
from ams.scoring.display import counted, listing
from ams.scoring.methods import LATEST
from ams.scoring.standings.history import History, OtherRuns
from ams.scoring.standings.results import Result

MANY_FINDINGS = 10


class Mark(NamedTuple):
    words: str
    why: str


def marks(history: History, results: Sequence[Result]) -> list[Mark]:
    """The gravest first. A mark that any of the results earns stands beside them all."""
    found = (*_blindness(history), *_changes(history, results), *_other_tries(history), *_counting(history, results))
    return list({mark.words: mark for mark in reversed((*found, *_checks(history, results)))}.values())[::-1]


def _blindness(history: History) -> Iterator[Mark]:
    for blind in history.blindness.values():
        if blind.level == "not blind":
            yield Mark("not blind", blind.evidence)
        elif blind.level == "declared":
            yield Mark("blindness only declared", blind.evidence)
        if blind.public:
            yield Mark("items public before the run", "An auditor, or its maker, could have looked the answers up.")
    for protocol in history.protocols.values():
        if protocol.graded and not (protocol.graded.no_hints and protocol.graded.ordinary_path):
            yield Mark("not blind", "The auditor had hints, or did not take its ordinary path.")


def _changes(history: History, results: Sequence[Result]) -> Iterator[Mark]:
    study = history.study
    if abandoned := study.all(k.Abandon):
        yield Mark("abandoned", abandoned[0].body.reason)
    begun = min((entry.index for entry in study.all(k.RuledBody)), default=1 << 62)
    if late := [plan.body.reason for plan in study.rules if plan.index > begun]:
        yield Mark("amended", f"The protocol was changed after the work began: {' '.join(late)}")
    if errata := [key.body.reason for key in study.keys[1:]]:
        yield Mark("key corrected", f"The key's labels were changed after it was frozen: {' '.join(errata)}")
    if any("scoring again" in result.changes for result in results):
        yield Mark("scored again", "The same output was scored again, which the corrections log explains.")
    slots = [study.score(run, plan.id) for run in filter(study.output, study.runs) for plan in study.rules_for(run)]
    if results and any(not score or score.body.key != study.keys[-1].id for score in slots):
        yield Mark("a score is missing", "A finished run has no score under the latest protocol and labels.")
    for correction in history.corrections:
        was = f" Was: {correction.old}. Now: {correction.new}." if correction.old and correction.new else ""
        words = "has a correction" if correction.fixed else "open correction"
        yield Mark(words, f"An error was reported in this study: {correction.subject}.{was}")


def _other_tries(history: History) -> Iterator[Mark]:
    study, elsewhere = history.study, history.on_these_items
    unfinished = sum(not study.output(run) for run in study.runs if study.first_run and run.id != study.first_run.id)
    tries = OtherRuns(
        elsewhere.studies, max(len(study.runs) - 1, 0) + elsewhere.runs, unfinished + elsewhere.unfinished
    )
    if tries.runs:
        where = listing(["this study"] * (len(study.runs) > 1) + list(tries.studies))
        yield Mark(_runs(tries, "on these items"), f"This auditor was also started on these items, in {where}.")
    if history.repeated_attempts:
        why = "Answers that had been given were lost before the run resumed, so those items had a second chance."
        yield Mark(f"{counted(history.repeated_attempts, 'item')} tried again", why)
    if history.shared_with:
        yield Mark("items shared with another key", f"Some of its items are also in {listing(history.shared_with)}.")
    if history.finished_before > elsewhere.runs - elsewhere.unfinished:
        why = "Their results could be known when this auditor and its protocol were chosen."
        yield Mark(f"registered after {counted(history.finished_before, 'run')} on these items", why)
    if (others := history.on_other_items).runs:
        why = f"This auditor was also started on other keys or benchmarks, in {listing(others.studies)}."
        yield Mark(_runs(others, "elsewhere"), why)


def _runs(tries: OtherRuns, where: str) -> str:
    return f"{counted(tries.runs, 'other run')} {where}" + f" ({tries.unfinished:,} unfinished)" * bool(
        tries.unfinished
    )


def _counting(history: History, results: Sequence[Result]) -> Iterator[Mark]:
    for score, result in ((each.score, each) for each in results if each.score):
        if score.built_by_auditor:
            why = "The key says that the auditor helped to build them, so they are in no false-alarm rate."
            yield Mark(f"{counted(score.built_by_auditor, 'control')} left out", why)
        matching = history.protocols[result.entry.body.rule].matching
        if matching.by == "line" and matching.max_lines > MAX_LINES:
            yield Mark(
                "wide line ranges", f"A finding of up to {matching.max_lines:,} lines counts as locating a hole."
            )
        if matching.by == "item":
            yield Mark("any flag counts", "A hole counts as found if its item is flagged, for whatever reason.")
        elif any(not isinstance(classes, str) and len(classes) > 1 for classes in matching.classes.values()):
            yield Mark("rules mapped to several classes", "One finding can count for more than one class of hole.")
        if (each := score.flags.distinct // max(score.statuses.flagged, 1)) >= MANY_FINDINGS:
            yield Mark(f"{each:,} findings for each flagged item", "So many findings can hit a hole by luck.")
        if result.protocol.sequential:
            yield Mark("sequential stop", "The run could stop early, so only the anytime interval holds.")
    if results and (latest := results[-1].score) and latest.method != LATEST.name:
        why = f"It was scored under {latest.method}, which leaves out flags of other classes and takes any line range."
        yield Mark("older method", why)
    if history.copied_items:
        why = "They hold the same as other items, yet count as tasks of their own, so the intervals are too narrow."
        yield Mark(counted(history.copied_items, "duplicate item"), why)
    ratings: dict[tuple[str, str], set[str]] = defaultdict(set)
    for grade in (entry.body for entry in history.study.all(k.Grade)):
        for benchmark, rating in grade.ratings.items():
            ratings[grade.version, benchmark].add(rating)
    if disputed := sum(len(given) > 1 for given in ratings.values()):
        words = f"reviewers disagree on {disputed:,} of {len(ratings):,}"
        yield Mark(words, "Where reviewers differ, the rates take the rating that was recorded first.")
    if any(entry.body.reviewer.kind == "model" for entry in history.study.all(k.Grade)):
        yield Mark("model judgment", "A model rated the reports.")


def _checks(history: History, results: Sequence[Result]) -> Iterator[Mark]:
    if why := next((result.unchecked for result in results if result.unchecked), None):
        yield Mark("not recomputed", f"The numbers are their signer's word: {why}.")
    begun = results[0].entry.body.rule if results else history.study.rule.id
    if history.tiers[begun].startswith("Tier I"):
        yield Mark("Tier I declared", "Others signed the key and the score. That they are independent is declared.")
    else:
        yield Mark("self-scored", "The key and the scoring were not in independent hands.")
    if results and (unmet := [row for row in history.requirements if row.status == "not met"]):
        names = listing([f"{row.number} ({row.name.lower()})" for row in unmet], most=10)
        yield Mark(f"{len(unmet)} of 10 requirements not met", f"Of AMS-1's requirements, it does not meet {names}.")
    if history.deviations:
        yield Mark(counted(len(history.deviations), "deviation"), "The study departed from what it registered.")
