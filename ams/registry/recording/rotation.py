"""Hand a ledger to a new publisher's identity."""

from ams.records.admit_identities import handover_text
from ams.records.entry import Entry
from ams.records.kinds import Rotate
from ams.registry.recording.registry import Publisher


def rotate(registry: Publisher, name: str, reason: str) -> Entry[Rotate]:
    """Signed by the present publisher, or by the recovery identity if the registry was opened as that."""
    successor = registry.keyring.get(name)
    with registry.batch() as batch:
        consent = successor.sign(handover_text(batch.ledger.state.opening.id, batch.ledger.checkpoint.root.hex()))
        rotated, state = batch.add(Rotate(str(successor.public), consent, reason)), batch.ledger.state
    for holder, roles in state.roles.items():
        if holder not in state.revoked and (kept := sorted(roles - {"recovery"})):
            registry.warn(
                f"{holder} is still {' and '.join(kept)}. If a thief granted that, use `ams identity revoke`."
            )
    return rotated
