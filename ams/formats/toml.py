"""Read a user's TOML file into a typed record."""

import tomllib
from typing import TypeVar

import msgspec

from ams.errors import BadInputError
from ams.records.base import in_words

T = TypeVar("T")
MAX_TOML_BYTES = 1 << 20


def parse_toml(data: bytes, shape: type[T], where: object, remedy: str = "Correct it and try again.") -> T:
    if len(data) > MAX_TOML_BYTES:
        raise BadInputError(where, "it is larger than 1 MiB, the limit for a TOML file", "Name the right file.")
    try:
        return msgspec.convert(tomllib.loads(data.decode("utf-8-sig")), shape)
    except UnicodeDecodeError:
        raise BadInputError(where, "it is not UTF-8, which TOML requires", "Save it as UTF-8.") from None
    except RecursionError:
        raise BadInputError(where, "it is nested too deeply", remedy) from None
    except (ValueError, msgspec.ValidationError) as error:
        raise BadInputError(where, in_words(error), remedy) from None
