"""Admission: the one fold that both writing and verifying use. It asks who may say what, and never how well.

Signatures are checked before an entry gets here. A refused entry leaves the state as it was.
"""

from collections.abc import Callable
from typing import Any

from ams.records import admit_identities, admit_public, admit_studies
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.state import State
from ams.tlog.encoding import FormatError
from ams.tlog.identity import fingerprint

_ANYONE = "anyone"
_PUBLISHER: tuple[str, ...] = ()
_BRIEF = (k.Comment, k.Cosign, k.Withdraw)


# For each kind: the roles that may sign it beside the publisher, and its own rule.
_RULES: dict[type[k.Body], tuple[tuple[str, ...], Callable[[State, Entry[Any]], None]]] = {
    k.Close: (("recovery",), admit_identities.close),
    k.Grant: (("recovery",), admit_identities.grant),
    k.Revoke: (("recovery",), admit_identities.revoke),
    k.Rotate: (("recovery",), admit_identities.rotate),
    k.Match: (_PUBLISHER, admit_identities.match),
    k.Stamp: (_PUBLISHER, admit_identities.stamp),
    k.Witnessed: (_PUBLISHER, admit_identities.stamp),
    k.Freeze: (("key-holder",), admit_studies.freeze),
    k.Reveal: (("key-holder", "runner", "scorer"), admit_studies.reveal),
    k.Register: (_PUBLISHER, admit_studies.register),
    k.Abandon: (_PUBLISHER, admit_studies.abandon),
    k.Start: (("key-holder",), admit_studies.start),
    k.Result: (("runner",), admit_studies.result),
    k.Grade: (("scorer",), admit_studies.grade),
    k.Resume: (("key-holder", "runner"), admit_studies.unfinished),
    k.Pause: (("key-holder", "runner"), admit_studies.unfinished),
    k.Output: (("runner",), admit_studies.output),
    k.Scored: (("scorer",), admit_studies.score),
    k.Replay: (("key-holder", "scorer"), admit_studies.execution),
    k.Repaired: (("key-holder", "scorer"), admit_studies.execution),
    k.Observe: (("runner",), admit_studies.unfinished),
    k.Kit: (_PUBLISHER, admit_studies.kit),
    k.Correction: (("key-holder", "scorer"), admit_public.correction),
    k.Standard: (_PUBLISHER, admit_public.standard),
    k.Comment: ((_ANYONE,), admit_public.comment),
    k.Cosign: ((_ANYONE,), admit_public.cosign),
    k.Withdraw: ((_ANYONE,), admit_public.withdraw),
    k.Remove: (_PUBLISHER, admit_public.remove),
}


def admit(state: State, entry: Entry[k.AnyBody], root_at: Callable[[int], bytes]) -> None:
    """Add an entry to the state, or raise FormatError. `root_at` gives the tree's root at an earlier size."""
    body = entry.body
    if isinstance(body, k.Open) != (entry.index == 0):
        raise FormatError("a ledger has one opening entry, and it comes first")
    if entry.index and entry.origin != state.origin:
        raise FormatError(f"it was signed for another registry, {entry.origin}")
    _check_position(state, entry, root_at)
    if entry.index:
        roles, rule = _RULES[type(body)]
        if isinstance(body, k.Start) and body.how == "observation":  # It has no draw, so it needs no key.
            roles = ("runner",)
        _check_author(state, entry, roles)
        rule(state, entry)
    else:
        state.origin, state.publishers = entry.origin, [(0, entry.author)]
    if not isinstance(body, _BRIEF):
        state.entries[entry.id] = entry
        if isinstance(body, k.StudyBody):
            state.studies.setdefault(body.study, []).append(entry.id)


def _check_position(state: State, entry: Entry[k.AnyBody], root_at: Callable[[int], bytes]) -> None:
    size, root = entry.saw
    if entry.id in state.entries or entry.id in state.comments:
        raise FormatError("it is in the ledger already")
    if size > entry.index:
        raise FormatError(f"its author had seen {size} entries before it: entries were dropped or reordered")
    if root_at(size).hex() != root or (entry.index and not size):
        raise FormatError(f"its author saw another history of {size} entries: this one was rewritten or forked")
    # Statements wait for the publisher, but the publisher's own entries wait for nobody.
    if 0 < size < entry.index and _is_publisher(state, entry) and _RULES[type(entry.body)][0] == _PUBLISHER:
        raise FormatError(f"the publisher signed it for position {size}: entries were inserted or reordered")


def _is_publisher(state: State, entry: Entry[k.AnyBody]) -> bool:
    return entry.fingerprint == fingerprint(state.publisher)


def _check_author(state: State, entry: Entry[k.AnyBody], roles: tuple[str, ...]) -> None:
    author = entry.fingerprint
    if state.closed:
        raise FormatError("the ledger is closed")
    if author in state.revoked:
        raise FormatError(f"its author, {author}, was revoked at entry {state.revoked[author]}")
    if _ANYONE in roles or _is_publisher(state, entry) or state.roles.get(author, set()).intersection(roles):
        return
    needed = " or ".join(("publisher", *roles))
    raise FormatError(f"a {entry.body.kind} entry needs the role {needed}, which {author} does not have")
