"""Reshape a timestamp response so that rfc3161-client reads it. Only unsigned parts are touched."""

from collections.abc import Sequence
from typing import NamedTuple

from ams.tlog.encoding import FormatError

_SEQUENCE, _OBJECT_ID, _CERTIFICATES = 0x30, 0x06, 0xA0
_GRANTED = bytes.fromhex("3003020100")
_GRANTED_WITH_CHANGES = b"\1"


class _Element(NamedTuple):
    tag: int
    content: bytes


def _split(data: bytes) -> list[_Element]:
    elements, at = [], 0
    while at < len(data):
        tag, length = data[at], data[at + 1]
        at += 2
        if length & 0x80:
            at, length = at + (length & 0x7F), int.from_bytes(data[at : at + (length & 0x7F)])
        if at + length > len(data):
            raise IndexError
        elements.append(_Element(tag, data[at : at + length]))
        at += length
    return elements


def _encode(tag: int, content: bytes) -> bytes:
    size = len(content).to_bytes(max(1, (len(content).bit_length() + 7) // 8))
    return bytes([tag]) + (size if len(content) < 0x80 else bytes([0x80 | len(size)]) + size) + content


def _join(elements: Sequence[_Element]) -> bytes:
    return b"".join(_encode(*element) for element in elements)


def normalise_response(data: bytes, certificates: Sequence[bytes] = ()) -> bytes:
    """Wrap a bare token, and sort its certificates as DER asks and real authorities do not.

    Further `certificates` go in beside them: given to the library apart, they would be trusted as roots.
    """
    try:
        (token,) = _split(data)
        first, *rest = _split(token.content)
        if first.tag != _OBJECT_ID:
            status = _split(first.content)[0].content
            if status not in (b"\0", _GRANTED_WITH_CHANGES):
                raise FormatError(f"the authority refused the request (status {int.from_bytes(status[:1])})")
            (token,) = rest
        content_type, wrapper = _split(token.content)
        (signed_data,) = _split(wrapper.content)
        fields = _split(signed_data.content)
        held = _split(fields.pop(3).content) if fields[3].tag == _CERTIFICATES else []
    except FormatError:
        raise
    except (IndexError, ValueError):
        raise FormatError("it is not an RFC 3161 response or token") from None
    if everything := sorted({*(_encode(*element) for element in held), *certificates}):
        fields.insert(3, _Element(_CERTIFICATES, b"".join(everything)))
    wrapped = _Element(wrapper.tag, _encode(signed_data.tag, _join(fields)))
    return _encode(_SEQUENCE, _GRANTED + _encode(token.tag, _join([content_type, wrapped])))
