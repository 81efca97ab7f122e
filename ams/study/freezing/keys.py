"""Freeze a key, and correct its labels."""

from pathlib import Path

from msgspec.structs import replace

from ams.errors import BadInputError
from ams.execution.parallel import Progress, no_progress
from ams.execution.task import scratch_folder
from ams.formats.disk import write_file
from ams.formats.keys import read_key_file, write_key
from ams.records.base import require_slug
from ams.records.entry import Entry
from ams.records.kinds import Freeze, Output, Reveal
from ams.registry.recording.registry import Registry
from ams.registry.storing import home
from ams.registry.storing.frozen import LABELS, SOURCE_HASH, FrozenKey, open_key
from ams.registry.storing.ledger import Ledger
from ams.registry.verifying.exposure import Fingerprints
from ams.study.freezing.key_check import KeyReport, check_key
from ams.study.freezing.key_folder import read_key_folder, unpack_key
from ams.study.scores import require_independence, score_in
from ams.tlog.identity import fingerprint

MAX_SHARES = 200  # An entry has a limit of size. The latest are named.


def freeze(
    registry: Registry,
    path: Path,
    name: str,
    *,
    public: str = "",
    execute: bool = True,
    sandboxed: bool = True,
    progress: Progress = no_progress,
) -> tuple[Entry[Freeze], KeyReport]:
    """Only a salted hash and the counts are recorded. The private copy outlives later edits to the folder."""
    require_slug(name, "a key")
    if name in registry.state.keys:
        raise BadInputError(name, "a key is frozen under this name", "Choose another, or use `ams key correct`.")
    given = read_key_folder(path)
    files = given.members()
    report = check_key(given, execute=execute, sandboxed=sandboxed, progress=progress)
    labels = [(LABELS, write_key(given.key)), (SOURCE_HASH, home.file_hash(given.source).encode())]
    sealed = home.seal([*labels, *files.items()])
    write_file(home.folder("frozen-from") / sealed, bytes(given.table.parent.resolve()))
    registry.keep_out_of_git([given.table, *given.items.values(), *given.checks.values()])
    body = Freeze(name, sealed, report.counts, report.checks, public=public)
    return registry.record(replace(body, shares=_shares(registry.ledger, body))), report


def _shares(ledger: Ledger, new: Freeze) -> dict[str, int]:
    """How many of a new key's items each earlier key has, among those that can be opened here."""
    earlier = [ledger.state.key_versions(name)[0] for name in ledger.state.keys]
    if not (readable := [key for key in earlier if ledger.can_open(key.body.sealed)]):
        return {}
    own = Fingerprints.of(FrozenKey(ledger.open(new.sealed), new.name))
    counts = {key.id: own.in_common(Fingerprints.of(open_key(ledger, key))) for key in readable}
    return dict([pair for pair in counts.items() if pair[1]][-MAX_SHARES:])


def correct_key(
    registry: Registry,
    name: str,
    path: Path,
    reason: str,
    *,
    execute: bool = True,
    sandboxed: bool = True,
    progress: Progress = no_progress,
) -> tuple[Entry[Freeze], KeyReport]:
    """An erratum: new labels, executed on the frozen items. Every run is scored again, and both values are logged."""
    ledger, key = registry.ledger, read_key_file(path)
    versions = ledger.state.key_versions(name)
    before = open_key(ledger, versions[-1]).key
    if changed := sorted(set(key.items) ^ set(before.items)):
        remedy = "An erratum changes labels only. Freeze a key with other items under a new name."
        raise BadInputError(path, f"it adds or drops the item {changed[0]!r}", remedy)
    if (labels := write_key(key)) == write_key(before):
        raise BadInputError(path, "it changes nothing", "Give the corrected key.csv.")
    with scratch_folder() as scratch:
        relabelled = unpack_key(open_key(ledger, versions[0]), key, scratch)
        report = check_key(relabelled, execute=execute, sandboxed=sandboxed, progress=progress)
    sealed = home.seal([(LABELS, labels)])
    registry.keep_out_of_git([path / LABELS if path.is_dir() else path])
    with registry.batch() as batch:
        state = batch.ledger.state
        for study in state.studies_on(name):
            require_independence(batch.ledger, study, batch.author.public.fingerprint)
        erratum = batch.add(Freeze(name, sealed, report.counts, report.checks, versions[-1].id, reason))
        if versions[0].body.sealed in state.revealed:
            batch.add(Reveal(sealed), [home.folder("sealed") / sealed])
        author = batch.author.public.fingerprint
        may_score = author == fingerprint(state.publisher) or "scorer" in state.roles.get(author, ())
        for study in state.studies_on(name):
            outputs = [entry.body.sealed for entry in study.all(Output)]
            if may_score and all(map(batch.ledger.can_open, outputs)):
                score_in(batch, study.name, registry.settings.calendar, registry.warn)
            elif outputs:
                registry.warn(f"The scorer of {study.name} must now run `ams score {study.name}` again.")
    return erratum, report
