"""Sign comments, co-signatures and withdrawals."""

import re
import secrets
import unicodedata
from pathlib import Path

import msgspec

from ams.errors import BadInputError, CheckFailedError, UnavailableError
from ams.formats.disk import read_file
from ams.formats.text import as_utf8
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.registry.recording.registry import Registry, read_whole
from ams.registry.recording.standard import restatement_hash
from ams.registry.storing.home import file_hash
from ams.registry.storing.ledger import WholeLedger
from ams.registry.storing.settings import public_identity

MAX_TEXT_BYTES = 256 << 10
MAX_NAME_CHARACTERS, MAX_ORGANISATION_CHARACTERS, MAX_COMMENT_CHARACTERS = 100, 300, 20_000
TOPICS = ("standard", *(f"requirement-{number}" for number in range(1, 11)))


def read_prose(path: Path) -> str:
    text = as_utf8(read_file(path, MAX_TEXT_BYTES), str(path)).decode()
    if "\0" in text or not text.strip():
        raise BadInputError(path, "it is empty, or is not plain text", "Save the words as plain text or Markdown.")
    return re.sub(r"\r\n?", "\n", text)


def find(registry: Registry, reference: str) -> Entry[k.AnyBody]:
    """The publisher's own view of a ledger leaves out the public's statements, so it is read whole."""
    ledger = registry.ledger
    return (ledger if isinstance(ledger, WholeLedger) else read_whole(registry.location)).find(reference)


def topic(registry: Registry, on: str) -> str:
    """What a comment's `on` holds, given a topic, a study's name or an entry."""
    if on in TOPICS:
        return on
    try:
        return find(registry, on).id
    except BadInputError as error:
        remedy = "Use standard, requirement-1 to requirement-10, a study's name, or an entry's position."
        raise BadInputError(on, error.cause, remedy) from None


def _within(what: str, given: str, least: int, most: int) -> str:
    if len(given.strip()) < least or len(given) > most:
        raise BadInputError(what, f"it has {len(given.strip()):,} characters", f"Give {least} to {most:,}.")
    return given


def sign_comment(registry: Registry, on: str, name: str, text: str, organisation: str = "") -> Entry[k.Comment]:
    """site/assets/sign.js makes the same bytes in a browser."""
    words = k.Words(
        _within("--name", name.strip(), 1, MAX_NAME_CHARACTERS),
        _within("the comment", re.sub(r"\r\n?", "\n", text).lstrip("\n").rstrip(), 1, MAX_COMMENT_CHARACTERS),
        secrets.token_hex(32),
        _within("--organisation", organisation.strip(), 0, MAX_ORGANISATION_CHARACTERS),
    )
    data = msgspec.json.encode(words)
    return registry.record(k.Comment(on, file_hash(data)), [data])


def target(registry: Registry, reference: str) -> str:
    """What to co-sign or withdraw. A study stands for its latest plan, and a co-signature for what it co-signs."""
    state = registry.state
    if reference == "standard" and state.standards:
        return state.standards[-1]
    if reference in ("standard", "restatement"):
        return restatement_hash()
    if reference in state.studies:
        return state.study(reference).rule.id
    entry = find(registry, reference)
    return entry.body.target if isinstance(entry.body, k.Cosign) else entry.id


def sign_cosignature(registry: Registry, reference: str, name: str = "", organisation: str = "") -> Entry[k.Cosign]:
    signed = target(registry, reference)
    name = _within("--name", name.strip(), 0, MAX_NAME_CHARACTERS)
    organisation = _within("--organisation", organisation.strip(), 0, MAX_ORGANISATION_CHARACTERS)
    if (plan := registry.state.entries.get(signed)) and isinstance(plan.body, k.Register):
        listed = [author.name for author in plan.body.authors]
        if not name or (listed and not any(same_name(name, each) for each in listed)):
            remedy = f"Give --name as the plan lists it: {'; '.join(listed[:20])}." if listed else "Give --name."
            raise BadInputError(reference, "a plan is co-signed under the name of one of its authors", remedy)
    return registry.record(k.Cosign(signed, name, organisation, signed == restatement_hash()))


def sign_withdrawal(registry: Registry, reference: str) -> Entry[k.Withdraw]:
    """A study, or the standard, stands for the latest version of it that this identity has co-signed."""
    state, versions = registry.state, [target(registry, reference)]
    if reference == "standard":
        versions = [restatement_hash(), *state.standards]
    elif reference in state.studies:
        versions = [plan.id for plan in state.study(reference).rules]
    with registry.batch() as batch:
        own = state.cosigned.get(batch.author.public.fingerprint, {})
        return batch.add(k.Withdraw(next((each for each in versions[::-1] if own.get(each, 0) > 0), versions[-1])))


def same_name(one: str, other: str) -> bool:
    first, second = (unicodedata.normalize("NFKC", name).casefold().split() for name in (one, other))
    return first == second


def record_match(registry: Registry, signer: str, url: str) -> Entry[k.Match]:
    """`signer` is a public identity, or an entry that it signed."""
    from ams.tlog.web import fetch

    identity = public_identity(signer if "+" in signer else find(registry, signer).author, signer)
    try:
        match = msgspec.convert({"kind": "match", "identity": str(identity), "url": url}, k.Match)
    except msgspec.ValidationError:
        raise BadInputError(url, "it is not an https address", "Use one like https://github.com/USER.keys.") from None
    status, listing = fetch(url, timeout=registry.settings.timeout)
    if status != 200:
        raise UnavailableError(url, f"the server answered with HTTP status {status}", "Check the address.")
    # At the start of a line: a page that merely quotes a key does not publish it as its owner's.
    if identity.openssh.encode().split() not in (line.split()[:2] for line in listing.splitlines()):
        raise CheckFailedError(url, f"it does not list the key {identity.fingerprint}", "Nothing was recorded.")
    return registry.record(match)
