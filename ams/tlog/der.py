"""Reshape a timestamp response so that rfc3161-client reads it. Only unsigned parts are touched.

Some authorities answer in BER, with lengths left open or a string in pieces. That is rewritten as DER.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ams.tlog.encoding import FormatError

_SEQUENCE, _OBJECT_ID, _CERTIFICATES = 0x30, 0x06, 0xA0
_OCTETS, _CONSTRUCTED, _INDEFINITE, _END = 0x04, 0x20, 0x80, b"\0\0"
_MAX_DEPTH = 20
_GRANTED = bytes.fromhex("3003020100")
_GRANTED_WITH_CHANGES = b"\1"


class _Element(NamedTuple):
    tag: int
    content: bytes


def _read(data: bytes, at: int, depth: int = 0) -> tuple[_Element, int]:
    """The element that starts at `at`, and where it ends."""
    tag, length, at = data[at], data[at + 1], at + 2
    if length == _INDEFINITE:
        if depth > _MAX_DEPTH or not tag & _CONSTRUCTED:
            raise ValueError
        end = at
        while not data.startswith(_END, end):
            end = _read(data, end, depth + 1)[1]
        return _Element(tag, data[at:end]), end + len(_END)
    if length & 0x80:
        at, length = at + (length & 0x7F), int.from_bytes(data[at : at + (length & 0x7F)])
    if at + length > len(data):
        raise IndexError
    return _Element(tag, data[at : at + length]), at + length


def _split(data: bytes) -> list[_Element]:
    elements, at = [], 0
    while at < len(data):
        element, at = _read(data, at)
        elements.append(element)
    return elements


def _as_der(element: _Element, depth: int = 0) -> _Element:
    if not element.tag & _CONSTRUCTED:
        return element
    if depth > _MAX_DEPTH:
        raise ValueError
    parts = [_as_der(part, depth + 1) for part in _split(element.content)]
    if element.tag == _OCTETS | _CONSTRUCTED:
        return _Element(_OCTETS, b"".join(part.content for part in parts))
    return _Element(element.tag, _join(parts))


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
        fields = list(map(_as_der, fields))
    except FormatError:
        raise
    except (IndexError, ValueError):
        raise FormatError("it is not an RFC 3161 response or token") from None
    if everything := sorted({*(_encode(*element) for element in held), *certificates}):
        fields.insert(3, _Element(_CERTIFICATES, b"".join(everything)))
    wrapped = _Element(wrapper.tag, _encode(signed_data.tag, _join(fields)))
    return _encode(_SEQUENCE, _GRANTED + _encode(token.tag, _join([content_type, wrapped])))
