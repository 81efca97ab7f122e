"""The base of every record, and the field types that records share."""

from typing import Annotated

import msgspec
from msgspec import Meta

from ams.errors import BadInputError

# `$` alone would let a trailing newline through.
_END = r"$(?!\n)"

Hash = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}" + _END)]
Slug = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9._-]{0,63}" + _END)]
Decimal = Annotated[str, Meta(pattern=r"^-?[0-9]{1,30}(\.[0-9]{1,30})?" + _END)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Line = Annotated[str, Meta(min_length=1, max_length=300)]
Text = Annotated[str, Meta(max_length=10_000)]


def require_slug(name: str, of: str) -> None:
    try:
        msgspec.convert(name, Slug)
    except msgspec.ValidationError:
        remedy = "Use up to 64 lower-case letters, digits, '-', '_' and '.'."
        raise BadInputError(name, f"it cannot name {of}", remedy) from None


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """An immutable value with a strict JSON form."""
