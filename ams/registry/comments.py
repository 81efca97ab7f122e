"""Comments and co-signatures: signing them, and reading the discussion back from a ledger."""

import re
import secrets
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from ams.errors import BadInputError, CheckFailedError, UnavailableError
from ams.formats.disk import read_file
from ams.formats.text import as_utf8
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.registry.home import file_hash
from ams.registry.ledger import WholeLedger
from ams.registry.registry import Registry, read_whole
from ams.registry.settings import public_identity
from ams.tlog.identity import fingerprint

MAX_TEXT_BYTES = 256 << 10
MAX_NAME_CHARACTERS, MAX_COMMENT_CHARACTERS = 100, 20_000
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


def sign_comment(registry: Registry, on: str, name: str, text: str) -> Entry[k.Comment]:
    name, text = name.strip(), text.lstrip("\n").rstrip()
    for what, given, limit in ("--name", name, MAX_NAME_CHARACTERS), ("the comment", text, MAX_COMMENT_CHARACTERS):
        if not given.strip() or len(given) > limit:
            raise BadInputError(what, f"it has {len(given.strip()):,} characters", f"Give 1 to {limit:,}.")
    words = msgspec.json.encode(k.Words(name, text, secrets.token_hex(32)))
    return registry.record(k.Comment(on, file_hash(words)), [words])


def target(registry: Registry, reference: str) -> str:
    """What to co-sign or withdraw. A co-signature stands for the thing that it co-signs."""
    if reference != "standard":
        entry = find(registry, reference)
        return entry.body.target if isinstance(entry.body, k.Cosign) else entry.id
    if not registry.state.standards:
        raise BadInputError(reference, "this registry has published no official text", "Co-sign a comment instead.")
    return registry.state.standards[-1]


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


@dataclass
class Signer:
    """`name` is the one on this identity's latest standing comment, and is only ever a claim."""

    fingerprint: str
    name: str = ""
    matches: list[Entry[k.Match]] = field(default_factory=list)
    revoked: int | None = None


@dataclass
class Cosignature:
    entry: Entry[k.Cosign]
    signer: Signer
    withdrawn: Entry[k.Withdraw] | None = None


@dataclass
class Thread:
    """A comment and what became of it. `words` is None once it is removed."""

    entry: Entry[k.Comment]
    signer: Signer
    words: k.Words | None
    withdrawn: Entry[k.Withdraw] | None = None
    removed: Entry[k.Remove] | None = None
    prompted: list[Entry[k.Standard]] = field(default_factory=list)


class Discussion:
    def __init__(self, ledger: WholeLedger) -> None:
        self._ledger = ledger
        self._signers: dict[str, Signer] = {}
        self.threads: dict[str, Thread] = {}
        self.on: dict[str, list[Thread]] = defaultdict(list)
        # Target -> fingerprint -> that identity's latest co-signature of it.
        self.cosignatures: dict[str, dict[str, Cosignature]] = defaultdict(dict)
        for entry in ledger.entries:
            self._read(entry)
        for thread in self.threads.values():
            if thread.words and not thread.withdrawn:
                thread.signer.name = thread.words.name

    def _signer(self, vkey: str) -> Signer:
        known = fingerprint(vkey)
        return self._signers.setdefault(known, Signer(known, revoked=self._ledger.state.revoked.get(known)))

    def _read(self, entry: Entry[Any]) -> None:
        body = entry.body
        if isinstance(body, k.Comment):
            gone = entry.id in self._ledger.state.removed
            words = None if gone else self._ledger.read_json(body.words, k.Words)
            self.threads[entry.id] = Thread(entry, self._signer(entry.author), words)
            self.on[body.on].append(self.threads[entry.id])
        elif isinstance(body, k.Cosign):
            self.cosignatures[body.target][entry.fingerprint] = Cosignature(entry, self._signer(entry.author))
        elif isinstance(body, k.Withdraw):
            (self.cosignatures[body.target].get(entry.fingerprint) or self.threads[body.target]).withdrawn = entry
        elif isinstance(body, k.Remove):
            self.threads[body.comment].removed = entry
        elif isinstance(body, k.Match):
            self._signer(body.identity).matches.append(entry)
        elif isinstance(body, k.Standard):
            for comment in dict.fromkeys(body.prompted_by):
                self.threads[comment].prompted.append(entry)
