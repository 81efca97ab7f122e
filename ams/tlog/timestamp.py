"""RFC 3161 tokens: ask an authority for one, and check one offline."""

import warnings
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from rfc3161_client import (
    HashAlgorithm,
    TimestampRequestBuilder,
    VerificationError,
    VerifierBuilder,
    decode_timestamp_response,
)

from ams.errors import UnavailableError
from ams.tlog.der import normalise_response
from ams.tlog.encoding import FormatError

MAX_TOKEN_BYTES = 1 << 20
# Many authorities state no accuracy; their clock is then taken to be within this many seconds.
ASSUMED_ACCURACY = 30
_OTHER_ROOT = "the token's signature does not lead to the root certificate"


class StampTime(NamedTuple):
    """The time that a token states, and the latest time that this could mean."""

    stated: datetime
    no_later_than: datetime


def load_certificates(pem: bytes) -> list[x509.Certificate]:
    """Raises FormatError unless there is at least one."""
    try:
        return x509.load_pem_x509_certificates(pem)
    except (ValueError, x509.InvalidVersion):
        raise FormatError("it holds no PEM certificate") from None


def check_token(
    token: bytes,
    digest: bytes,
    roots: Sequence[x509.Certificate],
    *,
    certificates: Sequence[x509.Certificate] = (),
    nonce: int | None = None,
) -> StampTime:
    """Raises FormatError unless the token is over this digest, and its signer's chain leads to one of the roots."""
    if len(token) > MAX_TOKEN_BYTES:
        raise FormatError("it is larger than 1 MiB, the limit for a token")
    der = normalise_response(token, [certificate.public_bytes(Encoding.DER) for certificate in certificates])
    try:
        response = decode_timestamp_response(der)
        with warnings.catch_warnings(action="ignore"):
            held = [x509.load_der_x509_certificate(each) for each in response.signed_data.certificates]
            # With two candidates for the signer, one could pass the chain check and the other the usage check.
            if len({(each.issuer, each.serial_number) for each in held}) < len(held):
                raise ValueError("two of its certificates share an issuer and serial number")
            VerifierBuilder(roots=list(roots), nonce=nonce).build().verify(response, digest)
        stated, accuracy = response.tst_info.gen_time.astimezone(UTC), response.tst_info.accuracy
        # The fraction of the stated time and that of the accuracy are each under a second.
        margin = (accuracy.seconds or 0) + 2 if accuracy else ASSUMED_ACCURACY + 1
        return StampTime(stated, stated + timedelta(seconds=margin))
    except VerificationError as error:
        raise FormatError(_explain(str(error))) from None
    except Exception as error:  # The two libraries raise many unrelated types on damaged DER.
        raise FormatError(f"the token cannot be read ({error})") from None


def _explain(message: str) -> str:
    if "Mismatch between messages" in message:
        return "the token is over another digest"
    if "signer certificate not found" in message:
        return "the token does not hold the authority's certificate"
    if "verifying certificates" in message:
        return _OTHER_ROOT
    return f"the token does not hold ({message})"


def request_token(
    url: str, message: bytes, roots: Sequence[x509.Certificate], *, timeout: float, pinned: bool = False
) -> bytes:
    """`pinned` says that the roots came with ams, and not from the user."""
    from ams.tlog.web import fetch

    request = TimestampRequestBuilder().data(message).hash_algorithm(HashAlgorithm.SHA256).build()
    status, token = fetch(url, timeout=timeout, body=request.as_bytes(), content_type="application/timestamp-query")
    try:
        if status not in (200, 201):
            raise FormatError(f"the authority answered with HTTP status {status}")
        check_token(token, sha256(message).digest(), roots, nonce=request.nonce)
    except FormatError as error:
        remedy = "Try again later." if pinned else "Check its url and root."
        if pinned and str(error) == _OTHER_ROOT:
            remedy = "The authority may have a new root: upgrade ams. Earlier stamps stay valid."
        raise UnavailableError(url, f"no usable stamp came back: {error}", remedy) from None
    return token
