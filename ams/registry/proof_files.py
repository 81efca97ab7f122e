"""One small file from which a stranger can judge the four claims, without the registry."""

from pathlib import Path
from typing import Literal

from ams.records import kinds as k
from ams.records.base import Hash, Record
from ams.records.entry import Entry
from ams.registry.claims import older_copy, vouches_after
from ams.registry.excerpt import REMEDY, Carried, Excerpt, authority_positions, make_excerpt, read_excerpt
from ams.registry.ledger import blaming
from ams.registry.statements import Files, has_format, pack_files, read_json_file, readable_json
from ams.registry.verify import Checked, Verified, check_publisher
from ams.tlog.trust import Trust


class ProofFile(Record, frozen=True):
    format: Literal["ams-predates/v1"]
    rule: Hash
    result: Hash
    excerpt: Excerpt
    files: Files


def study_positions(verified: Verified, name: str) -> set[int]:
    """What admitting a study's entries and judging its claims takes."""
    state = verified.ledger.state
    study = state.study(name)
    own = [*study.entries, *study.keys]
    positions = {*authority_positions(verified.ledger), *(entry.index for entry in own)}
    positions.update(state.revealed[sealed] for sealed in study.sealed if sealed in state.revealed)
    about = {entry.id for entry in own}
    positions.update(entry.index for entry in state.all(k.Correction) if entry.body.about in about)
    for entry in (*study.rules, *study.results):
        # One vouch for each party is enough, and the earliest is the one that counts. Results need only witnesses.
        vouches = [each for each in vouches_after(verified, entry.index) if each.witness or entry in study.rules]
        positions.update({(each.by, each.independent): each.position for each in reversed(vouches)}.values())
    return positions


def proof_bytes(verified: Verified, rule: Entry[k.Register], result: Entry[k.StudyBody]) -> bytes:
    ledger = verified.ledger
    positions = study_positions(verified, rule.body.study) | study_positions(verified, result.body.study)
    if older := older_copy(ledger, result):
        positions |= study_positions(verified, older.body.study)
    bodies = [ledger.entries[position].body for position in sorted(positions)]
    digests = dict.fromkeys(of for body in bodies if isinstance(body, k.Stamp | k.Witnessed) for of in body.files())
    excerpt = make_excerpt(ledger, positions, ledger.signed_checkpoint)
    files = pack_files(map(ledger.read, digests))
    return readable_json(ProofFile("ams-predates/v1", rule.id, result.id, excerpt, files))


def is_proof_file(path: Path) -> bool:
    return has_format(path, b"ams-predates/")


def read_proof_file(path: Path, trust: Trust) -> tuple[Checked, Entry[k.Register], Entry[k.StudyBody]]:
    proof = read_json_file(path, ProofFile, "a proof file")
    carried = {f"file {number}": data for number, data in enumerate(proof.files.contents(), 1)}
    ledger = read_excerpt(proof.excerpt, Carried(str(path), carried))
    checked = Checked(ledger, trust)
    check_publisher(checked)
    checked.check(ledger.state.entries.values(), numbers=False)
    why = "its sample and blind ids, which need the key from the registry"
    checked.unchecked.update((run.id, why) for run in ledger.state.all(k.Start))
    with blaming(path, REMEDY):
        result = ledger.state.get(proof.result, k.StudyBody)
        ledger.state.study(result.body.study).beginning(result)
        return checked, ledger.state.get(proof.rule, k.Register), result
