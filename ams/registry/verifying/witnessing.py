"""Act as a witness: cosign a ledger's checkpoint, unless it forks or rolls back what this witness cosigned before."""

import time

from ams.registry.storing import memory
from ams.registry.storing.statements import Witnessing, statement_bytes
from ams.registry.verifying.verify import Verified
from ams.tlog.cosignature import cosign
from ams.tlog.identity import COSIGNATURES, Identity


def as_witness(identity: Identity) -> Identity:
    return identity.acting_as(identity.public.name, COSIGNATURES)


def witness_statement(verified: Verified, identity: Identity) -> bytes:
    ledger, witness = verified.ledger, as_witness(identity)
    # Remembered before it is signed, so that a crash cannot lead to two histories being cosigned.
    memory.hold_to("witnessed", [ledger.state.origin], ledger, "Nothing was cosigned. Ask the publisher why.")
    line = cosign(ledger.checkpoint.text(), witness, int(time.time())).line()
    return statement_bytes((), (), Witnessing(str(witness.public), (ledger.signed_checkpoint + line).decode()))
