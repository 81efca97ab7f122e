"""Admission of the standard's versions, the public's statements and corrections."""

from datetime import timedelta

from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.state import State
from ams.tlog.encoding import FormatError

COMMENT_DAYS = 60


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def standard(state: State, entry: Entry[k.Standard]) -> None:
    """Requires that the version rises, or that a final is the latest draft after its time for comment."""
    body = entry.body
    if any(comment not in state.comments for comment in body.prompted_by):
        raise FormatError("it credits a change to something that is no comment")
    last = state.get(state.standards[-1], k.Standard) if state.standards else None
    if body.final:
        if not last or last.body.final or (last.body.version, last.body.text) != (body.version, body.text):
            raise FormatError("only the latest draft, with its text unchanged, can be made final")
        if entry.time < (earliest := last.time + timedelta(days=COMMENT_DAYS)):
            raise FormatError(
                f"a draft takes {COMMENT_DAYS} days of comment, which end on {earliest:%Y-%m-%d %H:%M %Z}"
            )
    elif last:
        if _numbers(body.version) <= _numbers(last.body.version):
            raise FormatError(f"its version must be above {last.body.version}")
        if body.moves_numbers and _numbers(body.version)[0] == _numbers(last.body.version)[0]:
            raise FormatError("a change that could move a published number needs a new major version")
        if not body.changes.strip():
            raise FormatError("a new version says what changed")
    state.standards.append(entry.id)


def comment(state: State, entry: Entry[k.Comment]) -> None:
    """Requires a topic that exists, and words that no earlier comment has."""
    body = entry.body
    if not body.on.startswith(("standard", "requirement-")) and body.on not in state.comments:
        subject = state.entries.get(body.on)
        if subject is None or not isinstance(subject.body, k.StudyBody | k.Standard):
            raise FormatError("it is on something that is no plan, result, comment or version of the standard")
    if body.words in state.words:
        raise FormatError("an earlier comment has the same file of words")
    state.comments[entry.id] = (entry.fingerprint, body.words)
    state.words.add(body.words)


def _last_move(state: State, entry: Entry[k.Cosign] | Entry[k.Withdraw]) -> int:
    position = state.cosigned.get(entry.fingerprint, {}).get(entry.body.target, 0)
    # So that nobody can bring back a withdrawn co-signature by handing in the old statement again.
    if abs(position) >= entry.saw[0]:
        raise FormatError(f"it was signed before its author's statement at entry {abs(position)}, or is that one")
    return position


def cosign(state: State, entry: Entry[k.Cosign]) -> None:
    """Requires a target that can be co-signed, and that its author does not stand co-signed on it."""
    target = entry.body.target
    if entry.body.restatement:
        if target in state.entries or target in state.comments:
            raise FormatError("it co-signs an entry as if that were the restatement")
    elif target in state.comments:
        if target in state.withdrawn or target in state.removed:
            raise FormatError("the comment was withdrawn or removed")
        if state.comments[target][0] == entry.fingerprint:
            raise FormatError("an author does not co-sign their own comment")
    elif target in state.entries and isinstance(state.entries[target].body, k.Register):
        if not entry.body.name.strip():
            raise FormatError("a co-signature of a plan gives the author's name")
    elif target not in state.standards:
        raise FormatError("it co-signs something that is no comment, no plan and no version of the standard")
    if (position := _last_move(state, entry)) > 0:
        raise FormatError(f"this identity co-signed it at entry {position}")
    state.cosigned.setdefault(entry.fingerprint, {})[target] = entry.index


def withdraw(state: State, entry: Entry[k.Withdraw]) -> None:
    """Requires that its author wrote the comment, or stands co-signed on the target."""
    target = entry.body.target
    if target in state.comments and state.comments[target][0] == entry.fingerprint and target not in state.withdrawn:
        state.withdrawn.add(target)
    elif _last_move(state, entry) > 0:
        state.cosigned[entry.fingerprint][target] = -entry.index
    else:
        raise FormatError("this identity has no such comment or co-signature to withdraw")


def remove(state: State, entry: Entry[k.Remove]) -> None:
    """Requires a comment that is not removed already."""
    if entry.body.comment not in state.comments or entry.body.comment in state.removed:
        raise FormatError("it names no comment, or one that is removed already")
    state.removed.add(entry.body.comment)


def correction(state: State, entry: Entry[k.Correction]) -> None:
    """Requires dates that are in order. An update keeps those that are logged already."""
    body = entry.body
    if body.about and body.about not in state.entries:
        raise FormatError("it is about an entry that is not in the ledger")
    dates = [moment for moment in (body.reported, body.confirmed, body.fixed, entry.time) if moment]
    if dates != sorted(dates) or dates[0].year < 2000 or (body.fixed and not body.confirmed):
        raise FormatError("its dates must run reported, confirmed, fixed, with none in the future or before 2000")
    if body.fixed and not (body.old.strip() and body.new.strip()):
        raise FormatError("a fix gives the old value and the new")
    if body.updates:
        earlier = state.get(body.updates, k.Correction).body
        if earlier.fixed or body.updates in state.updated_corrections:
            raise FormatError("the correction that it updates is fixed or updated already")
        kept = (earlier.reported, earlier.confirmed or body.confirmed, earlier.about, earlier.calendar)
        if kept != (body.reported, body.confirmed, body.about, body.calendar):
            raise FormatError("an update keeps the subject, the calendar and the dates already logged")
        state.updated_corrections.add(body.updates)
