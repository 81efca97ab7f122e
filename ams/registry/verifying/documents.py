"""The files of a plan or a result, read back alike whether they were recorded in the open or sealed.

A sealed plan's archive holds `salt`, `cover.json`, and its files under `document/`. Those of ams 0.1.0 have no cover.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec

from ams.errors import BadInputError, CheckFailedError
from ams.formats.archive import Archive
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.kinds.registrations import Cover
from ams.records.state import State, Study
from ams.registry.storing.home import file_hash
from ams.registry.storing.ledger import Ledger

COVER, FOLDER = "cover.json", "document/"
_EMPTY = file_hash(b"")


@dataclass(frozen=True)
class Document:
    """`hashes` gives each file's hash by its name, with the main file first. `read` takes a name."""

    cover: Cover
    hashes: dict[str, str]
    read: Callable[[str], bytes]


def document_of(ledger: Ledger, entry: Entry[k.Register] | Entry[k.Result]) -> Document | None:
    """None for a plan that is sealed against this reader."""
    body = entry.body
    if isinstance(body, k.Result):
        cover, main = Cover(body.file_name, body.file_name, commit=body.commit), body.file
    elif body.form != "sealed":
        cover, main = Cover(body.title, body.file_name, body.authors, body.abstract, body.commit), body.document
    else:
        return unsealed(ledger.open(body.document), body.title) if ledger.can_open(body.document) else None
    hashes = {body.file_name: main} | dict(sorted(body.attachments.items()))
    return Document(cover, hashes, lambda name: ledger.read(hashes[name]))


def unsealed(archive: Archive, title: str) -> Document:
    names = [name.removeprefix(FOLDER) for name in archive.names if name.startswith(FOLDER)]
    cover = Cover(title, names[0] if names else "")
    if COVER in archive:
        try:
            cover = msgspec.json.decode(archive.read(COVER), type=Cover)
        except (ValueError, msgspec.DecodeError) as error:
            raise CheckFailedError(archive.where, f"its {COVER} cannot be read ({error})") from None

    def read(name: str) -> bytes:
        return archive.read(FOLDER + name)

    return Document(cover, {name: file_hash(read(name)) for name in dict.fromkeys([cover.file_name, *names])}, read)


def overdue(study: Study, at: datetime) -> Entry[k.Register] | None:
    """The first version that is still sealed after its day. An amendment with a later day does not excuse it."""
    today = at.astimezone(UTC).date()
    sealed = (plan for plan in study.rules if plan.body.document not in study.state.revealed)
    return next((plan for plan in sealed if plan.body.reveal_by and plan.body.reveal_by < today), None)


def handed_in(state: State, body: k.Result | k.Grade) -> list[str]:
    """The files that a result offers as new.

    A result often comes with the code that its plan registered. That code, and an empty file, do not date it.
    Its main file always does.
    """
    if isinstance(body, k.Grade):
        return list(body.files())
    planned = {_EMPTY, *state.get(body.rule, k.Register).body.files()}
    return [body.file, *(digest for digest in body.attachments.values() if digest not in planned)]


def repeated(state: State, body: k.Body) -> list[str]:
    """Cautions that name the files of a result which its plan already held, since one of them may be an outcome."""
    if not isinstance(body, k.Result):
        return []
    planned = set(state.get(body.rule, k.Register).body.files()) - {_EMPTY}
    if not (names := sorted(name for name, digest in body.attachments.items() if digest in planned)):
        return []
    listed = ", ".join(names[:10]) + (f" and {len(names) - 10:,} more" if names[10:] else "")
    return [f"These files of the result are the registered ones, unchanged, and so are as old as the plan: {listed}."]


def holder_of(ledger: Ledger, digest: str, where: object, *, as_result: bool) -> Entry[k.Register] | Entry[k.Result]:
    """The first plan or result with a file of this hash. Plans that were sealed and are revealed count too."""
    state = ledger.state
    holders = [entry for entry in state.all(k.StudyBody) if digest in entry.body.files()]
    for plan in state.all(k.Register):
        if plan.body.form == "sealed" and (opened := document_of(ledger, plan)) and digest in opened.hashes.values():
            holders.append(plan)
    for holder in sorted(holders, key=lambda entry: entry.index):
        if isinstance(holder.body, k.Result):
            return state.get(holder.id, k.Result)
        if isinstance(holder.body, k.Register):
            if as_result:
                raise CheckFailedError(where, f"it was registered as part of the plan of entry {holder.index}")
            return state.get(holder.id, k.Register)
    remedy = "Give the study's name instead."
    if any(plan.body.form == "sealed" and not ledger.can_open(plan.body.document) for plan in state.all(k.Register)):
        remedy += (
            " A sealed plan cannot be checked from its file alone: ask its owner for the file that"
            " `ams reveal STUDY --to FILE.zip` writes, and give that to `ams predates`."
        )
    raise BadInputError(where, "no entry shows this file as it is now", remedy)
