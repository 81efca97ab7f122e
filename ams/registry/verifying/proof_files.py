"""One small file from which a stranger can judge the four claims, without the registry."""

from collections import defaultdict
from pathlib import Path
from typing import Literal

from ams.errors import CheckFailedError
from ams.records import kinds as k
from ams.records.base import Hash, Record
from ams.records.entry import Entry
from ams.registry.storing.ledger import WholeLedger, blaming
from ams.registry.storing.statements import Files, has_format, pack_files, read_json_file, readable_json
from ams.registry.verifying.claims import older_copy, vouches_after
from ams.registry.verifying.excerpt import REMEDY, Carried, Excerpt, authority_positions, make_excerpt, read_excerpt
from ams.registry.verifying.verify import Checked, Verified, check_publisher
from ams.tlog.trust import Trust

Pair = tuple[Checked, Entry[k.Register], Entry[k.StudyBody] | None]


class ProofFile(Record, frozen=True):
    """With no `result`, it shows only by when the plan existed."""

    format: Literal["ams-predates/v1"]
    rule: Hash
    result: Hash | None
    excerpt: Excerpt
    files: Files


def _corrections_about(ledger: WholeLedger) -> dict[str | None, list[int]]:
    def index() -> dict[str | None, list[int]]:
        found = defaultdict(list)
        for entry in ledger.state.all(k.Correction):
            found[entry.body.about].append(entry.index)
        return found

    return ledger.once("", _corrections_about, index)


def study_positions(verified: Verified, name: str) -> set[int]:
    """What admitting a study's entries and judging its claims takes."""
    state = verified.ledger.state
    study = state.study(name)
    own = [*study.entries, *study.keys]
    positions = {*authority_positions(verified.ledger), *(entry.index for entry in own)}
    positions.update(state.revealed[sealed] for sealed in study.sealed if sealed in state.revealed)
    positions.update(at for entry in own for at in _corrections_about(verified.ledger).get(entry.id, ()))
    for entry in (*study.rules, *study.results):
        # One vouch for each party is enough, and the earliest is the one that counts. Results need only witnesses.
        wanted = entry in study.rules
        vouches = [each for each in vouches_after(verified, entry.index) if each.witness or wanted]
        positions.update({(each.by, each.independent): each.position for each in reversed(vouches)}.values())
    return positions


def proof_bytes(verified: Verified, rule: Entry[k.Register], result: Entry[k.StudyBody] | None) -> bytes:
    ledger, studies = verified.ledger, {rule.body.study}
    if result:
        studies.update(entry.body.study for entry in (result, older_copy(ledger, result)) if entry)
    positions = set[int]().union(*(study_positions(verified, name) for name in studies))
    bodies = [ledger.entries[position].body for position in sorted(positions)]
    digests = dict.fromkeys(of for body in bodies if isinstance(body, k.Stamp | k.Witnessed) for of in body.files())
    excerpt = make_excerpt(ledger, positions, ledger.signed_checkpoint)
    files = pack_files(map(ledger.read, digests))
    return readable_json(ProofFile("ams-predates/v1", rule.id, result.id if result else None, excerpt, files))


def is_proof_file(path: Path) -> bool:
    return has_format(path, b"ams-predates/")


def read_proof_file(path: Path, trust: Trust) -> Pair:
    return check_proof(read_json_file(path, ProofFile, "a proof file"), path, trust)


def check_proof(proof: ProofFile, where: object, trust: Trust) -> Pair:
    carried = {f"file {number}": data for number, data in enumerate(proof.files.contents(), 1)}
    ledger = read_excerpt(proof.excerpt, Carried(str(where), carried))
    checked = Checked(ledger, trust)
    check_publisher(checked)
    checked.check(ledger.state.entries.values(), numbers=False)
    why = "its sample and blind ids, which need the key from the registry"
    checked.unchecked.update((run.id, why) for run in ledger.state.all(k.Start))
    with blaming(where, REMEDY):
        plan = ledger.state.get(proof.rule, k.Register)
        if not proof.result:
            if ledger.state.study(plan.body.study).all(k.RuledBody):
                raise CheckFailedError(where, "it names no result, and yet holds one", REMEDY)
            return checked, plan, None
        result = ledger.state.get(proof.result, k.StudyBody)
        ledger.state.study(result.body.study).beginning(result)
        return checked, plan, result
