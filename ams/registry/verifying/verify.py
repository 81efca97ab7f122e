"""Verification. Steps 1 to 4 are in reading.py; the manual's page on the ledger's format numbers them alike."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ams.errors import BadInputError, CheckFailedError
from ams.formats.disk import read_file
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.registry.storing import memory
from ams.registry.storing.batch import Batch
from ams.registry.storing.journal import at_rest
from ams.registry.storing.ledger import Ledger, WholeLedger, blaming
from ams.registry.storing.reading import reading
from ams.registry.storing.source import CHECKPOINT, RESTORE, Folder, Site, open_source
from ams.registry.verifying import effort, recompute
from ams.registry.verifying.kits import check_recorded_kit
from ams.registry.verifying.vouches import Vouch, check_beacon, check_stamp, check_witnessed
from ams.tlog.checkpoint import parse_checkpoint
from ams.tlog.encoding import FormatError
from ams.tlog.identity import fingerprint
from ams.tlog.note import parse_note
from ams.tlog.trust import Trust

_RECOMPUTE: dict[type[k.Body], Callable[[Ledger, Entry[Any]], str | None]] = {
    k.Freeze: recompute.freeze,
    k.Register: recompute.register,
    k.Start: recompute.start,
    k.Resume: recompute.resume,
    k.Output: effort.check_output,
    k.Scored: recompute.score,
    k.Observe: recompute.observe,
    k.Grade: recompute.grade,
    k.Standard: recompute.standard,
    k.Comment: recompute.comment,
    k.Correction: recompute.correction,
}
_ATTESTED = {
    k.Freeze: "the proofs and the leak check that were run on the key",
    k.Observe: "its observations",
    k.Replay: "its executions",
    k.Repaired: "its executions",
}


@dataclass
class Checked:
    """What checking entries turned up. `unchecked` maps an entry's id to why it was not recomputed."""

    ledger: Ledger
    trust: Trust = field(default_factory=Trust)
    vouches: list[Vouch] = field(default_factory=list)
    unchecked: dict[str, str] = field(default_factory=dict)
    seen_before: memory.Sighting | None = None

    @property
    def not_recomputed(self) -> list[str]:
        return [f"{self.ledger.place(self.ledger.state.entries[of])}: {why}" for of, why in self.unchecked.items()]

    @property
    def attested(self) -> list[str]:
        """Executions, which the verifier takes on their signer's word because it never runs a ledger's code."""
        entries = [entry for entry in self.ledger.state.entries.values() if type(entry.body) in _ATTESTED]
        return [f"{self.ledger.place(entry)}: {_ATTESTED[type(entry.body)]}" for entry in entries]

    def check(self, entries: Iterable[Entry[k.AnyBody]], *, numbers: bool = True) -> None:
        """Steps 5 and 6: the evidence of time, and every number that can be recomputed."""
        for entry in entries:
            if not isinstance(entry.body, k.Cosign):
                with blaming(f"{self.ledger.source.where('entries')}, {self.ledger.place(entry)}", _TELL_THE_PUBLISHER):
                    self._check(entry, numbers)

    def _check(self, entry: Entry[Any], numbers: bool) -> None:
        body, ledger = entry.body, self.ledger
        if isinstance(body, k.Stamp):
            self.vouches.append(check_stamp(ledger, entry, self.trust))
        elif isinstance(body, k.Witnessed):
            self.vouches.append(check_witnessed(ledger, entry, self.trust))
        elif isinstance(body, k.RuledBody):
            check_beacon(ledger, entry)
        elif isinstance(body, k.Kit) and numbers:
            if ledger.check_checkpoint(ledger.read(body.checkpoint)).size != body.size:
                raise FormatError(f"its checkpoint is not that of {body.size} entries")
            if isinstance(ledger, WholeLedger):
                check_recorded_kit(ledger, entry)
        if numbers and (check := _RECOMPUTE.get(type(body))) and (why := check(ledger, entry)):
            self.unchecked[entry.id] = why


_TELL_THE_PUBLISHER = "Do not rely on it, and tell the publisher."


@dataclass
class Verified(Checked):
    ledger: WholeLedger


def verify(location: str | Path, trust: Trust | None = None) -> Verified:
    """Check a ledger in a folder or at a URL. Raises CheckFailedError at the first fault. Remembers nothing."""
    source = open_source(location)
    with at_rest(source.ledger.parent) if isinstance(source, Folder) else nullcontext(), reading(source) as ledger:
        verified = Verified(ledger, trust or Trust())
        check_publisher(verified)
        if isinstance(source, Folder) and (strays := source.listing().difference(ledger.paths())):
            raise CheckFailedError(
                source.where(min(strays)), "no entry accounts for this file", f"Delete it. {RESTORE}"
            )
        verified.check(ledger.entries)
        for digest in sorted(ledger.stored_files() - ledger.files_read):  # 7. Every file is there, and no other.
            ledger.read(digest)
    return verified


def check_batch(batch: Batch, first: int = 0) -> None:
    """Check entries before they are recorded, and whatever their reveals open, since a ledger cannot take one back."""
    state, entries = batch.ledger.state, {entry.id: entry for entry in batch.entries[first:]}
    if opened := {entry.body.sealed for entry in entries.values() if isinstance(entry.body, k.Reveal)}:
        entries.update((key.id, key) for key in state.all(k.Freeze) if key.body.sealed in opened)
        for study in map(state.study, state.studies):
            if opened.intersection(study.sealed):
                entries.update((entry.id, entry) for entry in study.entries)
    Checked(batch.ledger).check(entries.values())


def check_publisher(checked: Checked) -> None:
    state = checked.ledger.state
    expected = checked.trust.publishers.get(state.origin)
    if expected and expected not in {fingerprint(vkey) for _, vkey in state.publishers}:
        cause = f"its publisher is {fingerprint(state.publisher)}, and the trust file expects {expected}"
        raise CheckFailedError(checked.ledger.source.where(CHECKPOINT), cause, "Do not rely on it.")


def check_extends(verified: Verified, path: Path) -> None:
    try:
        earlier = parse_checkpoint(parse_note(read_file(path, 1 << 20)))
    except FormatError as error:
        raise BadInputError(path, f"it is not a checkpoint: {error}", "Name a copy of ledger/checkpoint.") from None
    if cause := memory.departure(verified.ledger, earlier):
        raise CheckFailedError(verified.ledger.source.where(CHECKPOINT), f"it does not extend {path}; {cause}", RESTORE)


def hold_to_memory(verified: Verified, *, forget: bool = False) -> None:
    """Step 8: the ledger extends what this verifier saw before, under its origin and at its URL."""
    ledger = verified.ledger
    names = [ledger.state.origin, *([ledger.source.url] if isinstance(ledger.source, Site) else [])]
    for name in names if forget else ():
        memory.forget("seen", name)
    remedy = "Ask the publisher why. If this is a new registry or an old copy, `ams verify --forget` starts afresh."
    verified.seen_before = memory.hold_to("seen", names, ledger, remedy)
