"""Make and judge what a stranger is handed as proof, be it a proof file or a whole preregistration in a zip archive."""

from pathlib import Path

from ams.records import kinds as k
from ams.records.entry import Entry
from ams.registry.verifying.claims import Claims, judge_claims
from ams.registry.verifying.proof_archives import is_proof_archive, proof_archive, read_proof_archive
from ams.registry.verifying.proof_files import Pair, is_proof_file, proof_bytes, read_proof_file
from ams.registry.verifying.verify import Verified
from ams.tlog.trust import Trust


def proof_for(path: Path, verified: Verified, plan: Entry[k.Register], result: Entry[k.StudyBody] | None) -> bytes:
    return (proof_archive if path.suffix.lower() == ".zip" else proof_bytes)(verified, plan, result)


def is_proof(path: Path) -> bool:
    return is_proof_file(path) or is_proof_archive(path)


def judge_proof(path: Path, trust: Trust) -> tuple[Pair, Claims, list[str]]:
    """The plan and its result, if it has one; the claims; and sentences on which enclosed files were checked."""
    pair, enclosed = (read_proof_file(path, trust), []) if is_proof_file(path) else read_proof_archive(path, trust)
    checked, plan, _ = pair
    judged = judge_claims(*pair)
    if later := [
        str(each.index) for each in checked.ledger.state.study(plan.body.study).rules if each.index > plan.index
    ]:
        judged.cautions.append(f"The claims are about entry {plan.index}, not its amendments: {', '.join(later)}.")
    judged.cautions.append("A proof file shows only its own entries: not other runs, nor who its signer is.")
    return pair, judged, enclosed
