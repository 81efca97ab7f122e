"""C2SP signed notes.

<text, ending in a newline>
<empty line>
— <name> <base64(4-byte key id || signature)>      (one or more such lines)
"""

from typing import NamedTuple

from ams.tlog.encoding import FormatError, from_base64, from_utf8, to_base64
from ams.tlog.identity import NAME, Identity, PublicIdentity

MAX_SIGNATURES = 100
_CONTROLS = bytes(range(0x20)).replace(b"\n", b"")


class Signature(NamedTuple):
    """One signature line of a note, not yet checked."""

    name: str
    id: bytes
    payload: bytes

    def line(self) -> bytes:
        return f"— {self.name} {to_base64(self.id + self.payload)}\n".encode()

    def names(self, identity: PublicIdentity) -> bool:
        return self.id == identity.id and self.name == identity.name


class UnverifiedNote(NamedTuple):
    """A note that is well formed. Believe its text only after one of its checks has passed."""

    text: bytes
    signatures: list[Signature]

    def check(self, signer: PublicIdentity) -> None:
        """Lines of other identities are skipped; a bad line of this one rejects the note."""
        own = [signature for signature in self.signatures if signature.names(signer)]
        if not own:
            raise FormatError(f"it bears no signature of {signer}")
        for signature in own:
            if not signer.signed(self.text, signature.payload):
                raise FormatError(f"the signature of {signer.name} does not match the text")

    def check_alone(self, signer: PublicIdentity) -> None:
        if len(self.signatures) > 1:
            raise FormatError("it bears more than one signature")
        self.check(signer)


def sign_note(text: bytes, signer: Identity) -> bytes:
    """The text, which must end in a newline, then an empty line and one signature."""
    return text + b"\n" + Signature(signer.public.name, signer.public.id, signer.sign(text)).line()


def parse_note(data: bytes) -> UnverifiedNote:
    """Raises FormatError unless the bytes have the form of a signed note. It checks no signature."""
    if len(data.translate(None, _CONTROLS)) < len(data):
        raise FormatError("it holds a control character, such as a carriage return")
    text, blank, lines = data.rpartition(b"\n\n")
    if not blank:
        raise FormatError("it has no empty line before its signatures")
    from_utf8(text, "its text")
    return UnverifiedNote(text + b"\n", parse_signatures(lines))


def parse_signatures(data: bytes) -> list[Signature]:
    """Raises FormatError unless the bytes are whole signature lines. It checks none of them."""
    *lines, rest = from_utf8(data, "a signature line").split("\n", MAX_SIGNATURES)
    if rest or not lines:
        raise FormatError(f"it must end with 1 to {MAX_SIGNATURES} whole signature lines")
    signatures = []
    for line in lines:
        parts = line.split(" ")
        if len(parts) != 3 or parts[0] != "—" or not NAME.fullmatch(parts[1]):
            raise FormatError("a signature line is not of the form '— NAME BASE64'")
        signature = from_base64(parts[2], "a signature")
        if len(signature) < 5:
            raise FormatError("a signature is too short")
        signatures.append(Signature(parts[1], signature[:4], signature[4:]))
    return signatures
