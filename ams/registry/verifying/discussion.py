"""The comments, replies and co-signatures of a ledger, read back as a discussion."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ams.records import kinds as k
from ams.records.entry import Entry
from ams.registry.storing.ledger import WholeLedger
from ams.tlog.identity import fingerprint

THREADS_UNDER_A_PAGE, REPLIES_UNDER_A_PAGE = 10, 20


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
    by_publisher: bool
    withdrawn: Entry[k.Withdraw] | None = None

    @property
    def name(self) -> str:
        return self.entry.body.name.strip() or self.signer.name


@dataclass
class Cosigners:
    """Each identity's latest co-signature of one thing."""

    standing: list[Cosignature]
    withdrawn: list[Cosignature]

    def __bool__(self) -> bool:
        return bool(self.standing or self.withdrawn)

    @property
    def count(self) -> int:
        return len(self.standing)

    @property
    def withdrawals(self) -> int:
        return len(self.withdrawn)

    @property
    def all(self) -> list[Cosignature]:
        return [*self.standing, *self.withdrawn]


@dataclass(eq=False)
class Thread:
    """A comment and what became of it. `words` is None once it is removed.

    `replies` holds every reply below a comment that is not itself one, however deep, in the ledger's order.
    """

    entry: Entry[k.Comment]
    signer: Signer
    words: k.Words | None
    by_publisher: bool
    answers: "Thread | None" = field(default=None, repr=False)
    replies: list["Thread"] = field(default_factory=list, repr=False)
    withdrawn: Entry[k.Withdraw] | None = None
    removed: Entry[k.Remove] | None = None
    prompted: list[Entry[k.Standard]] = field(default_factory=list)

    @property
    def stands(self) -> bool:
        return not (self.withdrawn or self.removed)


@dataclass
class Latest:
    """The comments that fit under a page, each followed by its replies."""

    shown: list[Thread]
    left_out: int


class Discussion:
    """`threads` has every comment, each followed by its replies. `on` has those that are not replies, by topic."""

    def __init__(self, ledger: WholeLedger) -> None:
        self._ledger = ledger
        self.tree = ledger.checkpoint.root.hex()  # What a statement signed on a page says that it saw.
        self._signers: dict[str, Signer] = {}
        self._openers: dict[str, Thread] = {}
        self.threads: dict[str, Thread] = {}
        self.on: dict[str, list[Thread]] = defaultdict(list)
        # Target -> fingerprint -> that identity's latest co-signature of it.
        self.cosignatures: dict[str, dict[str, Cosignature]] = defaultdict(dict)
        self.restatements: dict[str, None] = {}  # The hash of each wording that was co-signed.
        for entry in ledger.entries:
            self._read(entry)
        for thread in self.threads.values():
            if thread.words and not thread.withdrawn:
                thread.signer.name = thread.words.name
        openers = [thread for thread in self.threads.values() if not thread.answers]
        self.threads = {each.entry.id: each for opener in openers for each in (opener, *opener.replies)}

    def cosigners(self, *targets: str) -> Cosigners:
        found = [each for target in targets for each in self.cosignatures.get(target, {}).values()]
        return Cosigners([each for each in found if not each.withdrawn], [each for each in found if each.withdrawn])

    @staticmethod
    def latest(threads: Iterable[Thread]) -> Latest:
        every = list(threads)
        recent = every[-THREADS_UNDER_A_PAGE:]
        shown = [each for thread in recent for each in (thread, *thread.replies[-REPLIES_UNDER_A_PAGE:])]
        return Latest(shown, sum(1 + len(thread.replies) for thread in every) - len(shown))

    def _signer(self, vkey: str) -> Signer:
        known = fingerprint(vkey)
        return self._signers.setdefault(known, Signer(known, revoked=self._ledger.state.revoked.get(known)))

    def _by_publisher(self, entry: Entry[k.Body]) -> bool:
        return entry.fingerprint == fingerprint(self._ledger.state.publisher_at(entry.index))

    def _read(self, entry: Entry[Any]) -> None:
        body = entry.body
        if isinstance(body, k.Comment):
            self._read_comment(entry)
        elif isinstance(body, k.Cosign):
            signed = Cosignature(entry, self._signer(entry.author), self._by_publisher(entry))
            self.cosignatures[body.target][entry.fingerprint] = signed
            if body.restatement:
                self.restatements[body.target] = None
        elif isinstance(body, k.Withdraw):
            (self.cosignatures[body.target].get(entry.fingerprint) or self.threads[body.target]).withdrawn = entry
        elif isinstance(body, k.Remove):
            self.threads[body.comment].removed = entry
        elif isinstance(body, k.Match):
            self._signer(body.identity).matches.append(entry)
        elif isinstance(body, k.Standard):
            for comment in dict.fromkeys(body.prompted_by):
                self.threads[comment].prompted.append(entry)

    def _read_comment(self, entry: Entry[k.Comment]) -> None:
        on, gone = entry.body.on, entry.id in self._ledger.state.removed
        words = None if gone else self._ledger.read_json(entry.body.words, k.Words)
        thread = Thread(entry, self._signer(entry.author), words, self._by_publisher(entry), self.threads.get(on))
        self.threads[entry.id] = thread
        self._openers[entry.id] = self._openers.get(on, thread)
        (self._openers[on].replies if thread.answers else self.on[on]).append(thread)
