"""The log's side of the C2SP witness protocol."""

from ams.errors import CheckFailedError, UnavailableError
from ams.tlog.checkpoint import parse_checkpoint
from ams.tlog.cosignature import check_cosignature
from ams.tlog.encoding import FormatError, from_decimal, to_base64
from ams.tlog.identity import PublicIdentity
from ams.tlog.merkle import Tree
from ams.tlog.note import Signature, parse_note, parse_signatures
from ams.tlog.web import fetch

_REFUSALS = {
    403: "the witness does not know the identity that signs this log; after a rotation its operator must add it",
    404: "the witness does not know this origin",
}
_FORK = "the witness has cosigned a history that this ledger does not extend"


def ask_witness(
    url: str, witness: PublicIdentity, signed_checkpoint: bytes, tree: Tree, *, old: int, timeout: float
) -> Signature:
    """`old` is the size that the witness is thought to have cosigned last; it says so if that is wrong."""
    note = parse_note(signed_checkpoint)
    size = parse_checkpoint(note).size
    address = url.rstrip("/") + "/add-checkpoint"
    try:
        for _ in range(3):
            lines = [f"old {old}", *map(to_base64, tree.prove_consistency(old, size))]
            request = "\n".join(lines).encode() + b"\n\n" + signed_checkpoint
            status, body = fetch(address, timeout=timeout, body=request, content_type="text/plain")
            if status != 409:
                break
            if not body.strip():  # The most used witness answers a fork thus, where the protocol says 422.
                status = 422
                break
            theirs = from_decimal(body.decode(errors="replace").strip(), "the witness's size")
            if theirs == old or theirs > size:
                raise CheckFailedError(url, _FORK, "This clone is stale or forked: use `ams doctor`.")
            old = theirs
        if status == 422:
            raise CheckFailedError(url, _FORK, "This clone is forked: use `ams doctor`.")
        if status != 200:
            raise FormatError(_REFUSALS.get(status, f"the witness answered with HTTP status {status}"))
        for signature in parse_signatures(body):
            if signature.names(witness):
                check_cosignature(note.text, signature, witness)
                return signature
        raise FormatError(f"the answer holds no cosignature of {witness}")
    except FormatError as error:
        remedy = "Check its url and identity, and give its operator the output of `ams identity log`."
        raise UnavailableError(url, str(error), remedy) from None
