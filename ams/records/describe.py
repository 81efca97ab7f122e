"""An entry in one line."""

from ams.records import kinds as k
from ams.records.attempts import PAUSES
from ams.records.entry import Entry
from ams.records.state import State
from ams.tlog.identity import fingerprint


def describe(state: State, entry: Entry[k.AnyBody]) -> str:
    """What the entry says, in one line. It may hold users' text."""
    match body := entry.body:
        case k.Open():
            return f"{entry.origin}{', offline' if body.offline else ''}"
        case k.Close() | k.Remove():
            return body.reason
        case k.Grant():
            return f"{body.role} to {fingerprint(body.identity)}"
        case k.Revoke() | k.Rotate():
            return f"{fingerprint(body.identity)}: {body.reason}"
        case k.Match():
            return f"{fingerprint(body.identity)} at {body.url}"
        case k.Stamp():
            return f"{body.size} entries, by {body.authority}"
        case k.Witnessed():
            return f"{body.size} entries, by {fingerprint(body.witness)}"
        case k.Freeze():
            return f"{body.name}: {f'erratum, {body.reason}' if body.corrects else f'{body.counts.items:,} items'}"
        case k.Reveal():
            return _revealed(state, body.sealed)
        case k.Register():
            return f"{body.study}: {f'amended, {body.reason}' if body.amends else body.title}"
        case k.Abandon():
            return f"{body.study}: {body.reason}"
        case k.Start():
            waiting = any(run.id == entry.id for run in state.study(body.study).outstanding)
            return f"{body.study}: {body.how.replace('-', ' ')}{', outstanding' if waiting else ''}"
        case k.Pause():
            return f"{body.study}: {PAUSES[body.reason]}"
        case k.Correction():
            return body.subject
        case k.Standard():
            return f"version {body.version}, {'final' if body.final else 'draft'}"
        case k.Comment():
            return f"on {_named(state, body.on)}{', removed' if entry.id in state.removed else ''}"
        case k.Cosign() | k.Withdraw():
            return f"of {_named(state, body.target)}"
        case _:
            return body.study


def _named(state: State, target: str) -> str:
    if entry := state.entries.get(target):
        return f"entry {entry.index} ({entry.body.kind})"
    if target in state.comments:
        return "a comment"
    return "the standard" if target == "standard" or len(target) == 64 else target.replace("-", " ")


def _revealed(state: State, archive: str) -> str:
    entry = state.entries[state.sealed_by[archive]]
    if isinstance(entry.body, k.Freeze):
        return f"the {'corrected labels of the ' * bool(entry.body.corrects)}key {entry.body.name}"
    assert isinstance(entry.body, k.StudyBody), "only keys and studies seal anything"
    what = "plan" if isinstance(entry.body, k.Register) else entry.body.kind
    return f"{entry.body.study}: the {what} of entry {entry.index}"
