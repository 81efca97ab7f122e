"""A user's bytes as text or JSON."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from charset_normalizer import from_bytes

from ams.errors import BadInputError
from ams.formats.disk import MAX_FILE_BYTES

# The first that fits is taken, not the likeliest: a verifier must read the same text as the publisher did.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]


def check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise BadInputError(name, f"it holds more than {MAX_FILE_BYTES >> 20} MiB, the limit", "Split the study.")


def as_utf8(data: bytes, name: str) -> bytes:
    check_size(len(data), name)
    matches = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False, threshold=math.inf)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise BadInputError(name, "it is not text in a known encoding", "Save it as UTF-8.")
    return data if match.encoding in ("ascii", "utf_8") and not match.bom else str(match).encode()


@contextmanager
def json_faults(where: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise BadInputError(where, "it is nested too deeply", remedy) from None
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise BadInputError(where, str(error).replace("`$.", "`"), remedy) from None
