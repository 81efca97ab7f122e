"""The publisher's official text of the standard, version by version, and the restatement that comes with ams."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from importlib.resources import files

import msgspec

from ams.errors import BadInputError
from ams.records.admit_public import COMMENT_DAYS
from ams.records.entry import Entry
from ams.records.kinds import Standard, Version
from ams.records.state import State
from ams.registry.recording.registry import Registry
from ams.registry.storing.home import file_hash


@cache
def restatement() -> str:
    return (files("ams.registry") / "restatement.md").read_text("utf-8")


def restatement_hash() -> str:
    """What a co-signature of the restatement names, so that it never comes to stand under other words."""
    return file_hash(restatement().encode())


@dataclass
class Edition:
    """One version: its draft, and the entry that made it final, if any did."""

    draft: Entry[Standard]
    final: Entry[Standard] | None = None

    @property
    def version(self) -> str:
        return self.draft.body.version

    @property
    def entries(self) -> list[Entry[Standard]]:
        return [self.draft, self.final] if self.final else [self.draft]

    @property
    def current(self) -> Entry[Standard]:
        return self.final or self.draft

    @property
    def final_from(self) -> datetime:
        return self.draft.time + timedelta(days=COMMENT_DAYS)


def editions(state: State) -> list[Edition]:
    found: list[Edition] = []
    for entry in (state.get(identifier, Standard) for identifier in state.standards):
        if entry.body.final:
            found[-1].final = entry
        else:
            found.append(Edition(entry))
    return found


def publish_draft(
    registry: Registry,
    text: str,
    version: str,
    *,
    changes: str = "",
    prompted_by: tuple[str, ...] = (),
    moves_numbers: bool | None = None,
) -> Entry[Standard]:
    """`moves_numbers` must be given for a minor version, since only its author can know."""
    try:
        msgspec.convert(version, Version)
    except msgspec.ValidationError:
        raise BadInputError(version, "it is not a version", "Write MAJOR.MINOR, such as 1.0.") from None
    data = text.encode()
    if earlier := editions(registry.state):
        last = earlier[-1]
        if last.draft.body.text == file_hash(data):
            raise BadInputError(version, f"its text is that of version {last.version}", "Nothing was recorded.")
        if moves_numbers is None and version != last.version and version.split(".")[0] == last.version.split(".")[0]:
            remedy = "If it cannot, give --keeps-numbers. If it could, use a new major version."
            raise BadInputError(version, "say whether this change could move a published number", remedy)
    body = Standard(version, file_hash(data), False, changes, prompted_by, bool(moves_numbers))
    return registry.record(body, [data])


def make_final(registry: Registry) -> Entry[Standard]:
    if not (known := editions(registry.state)):
        raise BadInputError("--final", "no draft is published", "Start with `ams standard TEXT --version 1.0`.")
    draft = known[-1].draft.body
    return registry.record(Standard(draft.version, draft.text, final=True), [registry.ledger.read(draft.text)])
