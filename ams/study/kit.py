"""Write a study's kit, and score one again offline."""

from pathlib import Path

import msgspec

from ams.errors import BadInputError, CheckFailedError
from ams.formats.archive import Archive
from ams.formats.disk import MAX_FILE_BYTES, creating, read_file, refuse_to_overwrite
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.state import Study
from ams.registry.recording.registry import Publisher
from ams.registry.storing import home
from ams.registry.storing.home import file_hash
from ams.registry.storing.ledger import blaming
from ams.registry.verifying.excerpt import REMEDY, Carried, Excerpt, read_excerpt
from ams.registry.verifying.kits import EXCERPT, kit_bytes, member_names, recorded_kit
from ams.registry.verifying.proof_files import study_positions
from ams.registry.verifying.verify import Checked, Verified, check_publisher
from ams.tlog.trust import Trust

CAUTION = "A kit cannot show who its signer is, nor that no run or correction was left out. The ledger can."


def _sealed_and_unscored(study: Study) -> dict[str, str]:
    """Run -> its output, where that was neither scored nor revealed, as when it was lost with a private home."""
    outputs = {output.body.run: output.body.sealed for output in study.all(k.Output)}
    return {run.id: outputs[run.id] for run in study.unscored if outputs[run.id] not in study.state.revealed}


def write_kit(registry: Publisher, verified: Verified, name: str, target: Path) -> Entry[k.Kit]:
    """While nothing has been added to the study, the same kit comes out again and nothing is recorded."""
    ledger = verified.ledger
    study = ledger.state.study(name)
    if not study.results:
        raise BadInputError(name, "it has no result to put in a kit", f"Use `ams score {name}` first.")
    lost = {sealed for sealed in _sealed_and_unscored(study).values() if not home.kept(sealed)}
    if waiting := [run for run in study.unscored if _sealed_and_unscored(study).get(run.id) not in lost]:
        raise BadInputError(name, f"the run of entry {waiting[0].index} has no score", f"Use `ams score {name}`.")
    if any(sealed not in ledger.state.revealed for sealed in {*study.sealed} - lost):
        command = f"key reveal {study.keys[0].body.name}" if study.keys else f"reveal {name}"
        cause = "its kit would make public the key's items and labels, or raw output, which are still sealed"
        raise BadInputError(name, cause, f"See what that is with `ams {command} --dry-run`, and reveal it.")
    positions, kits = study_positions(verified, name), study.all(k.Kit)

    def is_earlier_kit(there: Path) -> bool:
        return any(kit.body.sha256 == file_hash(there) for kit in kits)

    refuse_to_overwrite(target, is_earlier_kit)
    with creating(target, harmless=is_earlier_kit) as file:
        if kits and positions - {kits[-1].index} <= set(kits[-1].body.positions):
            file.write(recorded_kit(ledger, kits[-1]))
            return kits[-1]
        signed = ledger.signed_checkpoint
        file.write(data := kit_bytes(ledger, positions, signed))
        if len(data) > MAX_FILE_BYTES:
            raise BadInputError(
                name, "its kit would be larger than 512 MiB, the limit", "Point readers to `ams verify`."
            )
        body = k.Kit(name, len(ledger.tree), file_hash(signed), tuple(sorted(positions)), file_hash(data))
        return registry.record(body, [signed])


def caution(checked: Checked) -> str:
    """What a reader of this kit must know beside its numbers."""
    state = checked.ledger.state
    runs = [state.entries[run] for name in state.studies for run in _sealed_and_unscored(state.study(name))]
    gaps = [f"The run of entry {run.index} finished, but the kit has neither its output nor a score." for run in runs]
    return " ".join([*gaps, CAUTION])


def rescore(path: Path, trust: Trust | None = None) -> tuple[Checked, str]:
    """Check a kit's proofs and recompute its numbers. Returns what was checked, and the kit's hash."""
    data = read_file(path)
    if not data.startswith(b"PK"):
        raise BadInputError(path, "it is not a kit", "Name the zip file that `ams kit` wrote.")
    archive = Archive(data, path)
    with blaming(path, REMEDY):
        files = {name: archive.read(name) for name in archive.names if name != EXCERPT}
        try:
            excerpt = msgspec.json.decode(archive.read(EXCERPT), type=Excerpt)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise CheckFailedError(f"{path}, {EXCERPT}", f"it cannot be read ({error})", REMEDY) from None
    ledger = read_excerpt(excerpt, Carried(str(path), files))
    expected = {name: digest for digest, name in member_names(ledger.state.entries.values()).items()}
    for name in sorted({*expected, *files}):
        if name not in files or expected.get(name) != file_hash(files[name]):
            cause = "it is missing" if name not in files else "it is not a file that the kit's entries name"
            raise CheckFailedError(f"{path}, {name}", cause, REMEDY)
    checked = Checked(ledger, trust or Trust())
    check_publisher(checked)
    checked.check(ledger.state.entries.values())
    for study in map(ledger.state.study, ledger.state.studies):
        for run in study.unscored:
            if run.id not in _sealed_and_unscored(study):
                raise CheckFailedError(path, f"the run of entry {run.index} finished, and has no score", REMEDY)
        standing = [study.score(run, rule.id) for run in study.runs for rule in study.rules]
        others = [result for result in study.results if not isinstance(result.body, k.Scored)]
        for result in (*filter(None, standing), *others):
            if result.id in checked.unchecked:
                cause = f"{ledger.place(result)} cannot be recomputed: {checked.unchecked[result.id]}"
                raise CheckFailedError(path, cause, REMEDY)
    if not any(ledger.state.study(name).results for name in ledger.state.studies):
        raise CheckFailedError(path, "it holds no result", REMEDY)
    return checked, file_hash(data)
