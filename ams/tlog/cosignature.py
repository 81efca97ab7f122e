"""C2SP witness cosignatures. The payload is POSIX seconds (8 bytes) and an Ed25519 signature over:

cosignature/v1
time <seconds>
<the checkpoint's text>
"""

from ams.tlog.encoding import FormatError
from ams.tlog.identity import COSIGNATURES, Identity, PublicIdentity
from ams.tlog.note import Signature

_YEAR_9999 = 253_370_764_800


def _message(checkpoint_text: bytes, seconds: int) -> bytes:
    return b"cosignature/v1\ntime %d\n" % seconds + checkpoint_text


def cosign(checkpoint_text: bytes, witness: Identity, seconds: int) -> Signature:
    """The witness's word that it saw this checkpoint at that time, in seconds since 1970."""
    signature = witness.sign(_message(checkpoint_text, seconds))
    return Signature(witness.public.name, witness.public.id, seconds.to_bytes(8) + signature)


def check_cosignature(checkpoint_text: bytes, signature: Signature, witness: PublicIdentity) -> int:
    """Return the time at which the witness saw the checkpoint."""
    if witness.use != COSIGNATURES or not signature.names(witness):
        raise FormatError(f"it is not a cosignature of {witness.name}")
    seconds = int.from_bytes(signature.payload[:8])
    if not witness.signed(_message(checkpoint_text, seconds), signature.payload[8:]):
        raise FormatError(f"the cosignature of {witness.name} is not over this checkpoint")
    if not 0 < seconds < _YEAR_9999:
        raise FormatError(f"the cosignature of {witness.name} has no usable time")
    return seconds
