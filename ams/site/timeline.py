"""A study's timeline: its entries in the ledger's order, each as a sentence."""

from itertools import groupby

from ams.records import kinds as k
from ams.records.attempts import PAUSES
from ams.records.entry import Entry
from ams.records.state import Study
from ams.registry.recording.corrections import Case
from ams.registry.verifying.claims import moment, vouches_after
from ams.scoring.display import counted
from ams.scoring.standings.blindness import HOW
from ams.site.view import SiteView


def timeline(site: SiteView, study: Study, cases: list[Case]) -> list[tuple[Entry[k.AnyBody], str]]:
    """The study's own entries, its key, reveals and corrections, and the stamps that first cover each plan."""
    events = {entry.index: _of_study(site, entry.body) for entry in study.all(k.StudyBody)}
    sealed = {rule.body.document: "The plan" for rule in study.rules if rule.body.form == "sealed"}
    for key in study.keys:
        body = key.body
        what = f"corrected: {body.reason}" if body.corrects else f"frozen, with {counted(body.counts.items, 'item')}."
        events[key.index] = f"The key {body.name} was {what}"
        sealed[body.sealed] = "The corrected key" if body.corrects else "The key"
    for entry in study.entries:
        if isinstance(entry.body, k.Output | k.Replay | k.Repaired):
            sealed[entry.body.sealed] = f"What entry {entry.index} had sealed"
    events |= {
        site.state.revealed[of]: f"{what} was revealed." for of, what in sealed.items() if of in site.state.revealed
    }
    for step in (step for case in cases for step in case.entries):
        events[step.index] = f"A correction was logged{' as fixed' if step.body.fixed else ''}: {step.body.subject}"
    for number, rule in enumerate(study.rules, 1):
        for each in site.discussion.cosigners(rule.id).all:
            events[each.entry.index] = f"Version {number} was co-signed under the name {each.name}"
            if each.withdrawn:
                events[each.withdrawn.index] = f"The co-signature of entry {each.entry.index} was withdrawn."
        _, first = next(groupby(vouches_after(site.verified, rule.index), key=lambda vouch: vouch.size), (0, ()))
        for vouch in first:
            events[vouch.position] = (
                f"{vouch.by} {'cosigned' if vouch.witness else 'stamped'} the first {vouch.size:,} entries, no later "
                f"than {moment(vouch.time)}.{'' if vouch.independent else ' Only the ledger vouches for that party.'}"
            )
    return [(site.ledger.entries[position], sentence) for position, sentence in sorted(events.items())]


def _of_study(site: SiteView, body: k.StudyBody) -> str:
    run = f"the run of entry {site.state.entries[body.run].index}" if isinstance(body, k.RunBody) else ""
    match body:
        case k.Register():
            return f"The plan was amended: {body.reason}" if body.amends else f"The plan was registered: {body.title}"
        case k.Abandon():
            return f"The study was abandoned: {body.reason}"
        case k.Start() if body.how == "observation":
            return "Observing began."
        case k.Start():
            return f"A run began on {counted(body.items, 'item')}: {HOW[body.how]}."
        case k.Resume():
            return f"The auditor was started within {run}, with {body.finished:,} attempts done: {HOW[body.how]}."
        case k.Pause():
            return f"With {body.finished:,} attempts done, {run} was paused because {PAUSES[body.reason]}."
        case k.Output():
            return f"The output of {run} was sealed."
        case k.Scored():
            return f"A {'corrected ' if body.correction else ''}score of {run} was recorded."
        case k.Replay():
            return f"The findings of {run} were replayed."
        case k.Repaired():
            return f"The fixes of {run} were measured."
        case k.Observe():
            return f"{counted(len(body.observations), 'observation was', 'observations were')} recorded."
        case k.Grade():
            return f"{body.reviewer.name}, a {body.reviewer.kind}, rated {counted(len(body.ratings), 'report')}."
        case k.Result():
            return f"A result was recorded: {body.file_name}"
        case k.Kit():
            return f"A kit was made, with SHA-256 {body.sha256}."
    raise AssertionError(f"no sentence for a {body.kind} entry")
