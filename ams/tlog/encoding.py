"""Strict base64 and decimals: each value has one spelling, so no changed byte goes unnoticed."""

import binascii
import re

_DECIMAL = re.compile(r"0|[1-9][0-9]{0,18}")


class FormatError(ValueError):
    """Bytes that break a format or a signature. The caller knows where they came from, and says so."""


def to_base64(data: bytes) -> str:
    """Standard and padded."""
    return binascii.b2a_base64(data, newline=False).decode()


def from_base64(text: str, what: str, length: int | None = None) -> bytes:
    """Raises FormatError unless the text is the one spelling of its bytes, and they have the length asked for."""
    try:
        data = binascii.a2b_base64(text, strict_mode=True)
    except ValueError:
        raise FormatError(f"{what} is not base64") from None
    if to_base64(data) != text:
        raise FormatError(f"{what} is not canonical base64")
    if length is not None and len(data) != length:
        raise FormatError(f"{what} has {len(data)} bytes, not {length}")
    return data


def from_decimal(text: str, what: str) -> int:
    """Raises FormatError on a sign, a leading zero or anything but digits."""
    if not _DECIMAL.fullmatch(text):
        raise FormatError(f"{what} is not a plain decimal number")
    return int(text)


def from_utf8(data: bytes, what: str) -> str:
    """Raises FormatError, naming `what`, on bytes that are not UTF-8."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise FormatError(f"{what} is not UTF-8") from None
