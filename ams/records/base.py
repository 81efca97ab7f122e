"""The base of every record, and the field types that records share."""

import re
from typing import Annotated

import msgspec
from msgspec import Meta

from ams.errors import BadInputError

# `$` alone would let a trailing newline through.
_END = r"$(?!\n)"
_SLUG_WORDS = "up to 64 lower-case letters, digits, '-', '_' and '.'"

Hash = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}" + _END)]
Slug = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9._-]{0,63}" + _END)]
Decimal = Annotated[str, Meta(pattern=r"^-?[0-9]{1,30}(\.[0-9]{1,30})?" + _END)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Line = Annotated[str, Meta(min_length=1, max_length=300)]
Text = Annotated[str, Meta(max_length=10_000)]


def in_words(error: Exception) -> str:
    """msgspec's complaint, with the patterns that users meet put into words."""
    text = str(error).replace("`$.body.", "`").replace("`$.", "`")
    text = re.sub(r"`str` matching regex '\^\[a-z0-9\].*'", _SLUG_WORDS, text)
    return re.sub(r"`str` matching regex '\\+S'", "some text", text)


def require_slug(name: str, of: str) -> None:
    """Raises BadInputError unless the name is safe in an address and a file's name."""
    try:
        msgspec.convert(name, Slug)
    except msgspec.ValidationError:
        raise BadInputError(name, f"it cannot name {of}", f"Use {_SLUG_WORDS}.") from None


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """An immutable value with a strict JSON form."""
