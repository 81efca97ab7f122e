"""Where else a key's items have been: in another key of the ledger, or in public."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING
from zlib import crc32

from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.scores import PUBLIC_BENCHMARKS
from ams.records.state import Study
from ams.registry.storing.frozen import open_key
from ams.registry.storing.ledger import Ledger

if TYPE_CHECKING:
    from ams.registry.storing.frozen import FrozenKey

Label = tuple[str, str, str]  # item, kind, class
_NEVER = 1 << 62


@dataclass(frozen=True)
class Fingerprints:
    """A key's items, by what they hold and by their labels. A key of labels alone has no `contents`.

    An item is in two keys if it holds the same, or if it has the same id and label and has only gained or lost lines.
    A determined holder can still disguise an item, so the auditor's runs on other keys are marked as well.
    """

    contents: frozenset[bytes]
    labels: frozenset[Label]
    items: dict[str, tuple[bytes, frozenset[int]]] = field(compare=False)  # id -> its contents, and its lines
    copies: int = field(compare=False)  # items that hold the same as another, and claim a task of their own

    @classmethod
    def of(cls, frozen: "FrozenKey") -> "Fingerprints":
        rows = frozen.key.frame.select("item", "kind", "class", "task").rows()
        labels = frozenset((item.casefold(), kind, (name or "").casefold()) for item, kind, name, _ in rows)
        items = {
            item.casefold(): (sha256(b"\n".join(lines)).digest(), frozenset(map(crc32, lines)))
            for item in frozen.key.paths
            if (lines := frozen.lines(item))
        }
        contents = frozenset(whole for whole, _ in items.values())
        tasks = {(items[item.casefold()][0], task) for item, *_, task in rows if item.casefold() in items}
        return cls(contents, labels, items, len(tasks) - len(contents))

    def in_common(self, other: "Fingerprints") -> int:
        alike = {item for item, _, _ in self.labels & other.labels}
        if not (self.contents and other.contents):
            return len(alike)
        pairs = ((self.items[item], other.items[item][1]) for item in alike & self.items.keys() & other.items.keys())
        edited = {whole for (whole, ours), theirs in pairs if ours <= theirs or theirs <= ours}
        return len((self.contents & other.contents) | edited)


def published_as(versions: Iterable[Entry[k.Freeze]]) -> str:
    """Where a key was public before it was frozen, by its holder's word or by the sources that it names."""
    for body in (version.body for version in versions):
        sources = (source for named in body.counts.sources.values() for source in named)
        if where := body.public or next((each for each in sources if each.startswith(PUBLIC_BENCHMARKS)), ""):
            return where
    return ""


class Exposure:
    """Of all the keys in a ledger. It goes by what a stranger can see, even in the publisher's own hands."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._state = ledger, ledger.state
        self._keys = {ids[0]: self._state.get(ids[0], k.Freeze) for ids in self._state.keys.values()}

    @classmethod
    def of(cls, ledger: Ledger) -> "Exposure":
        return ledger.once(str(len(ledger.state.entries)), cls, lambda: cls(ledger))

    @cached_property
    def _shared(self) -> dict[str, dict[str, int]]:
        shared: dict[str, dict[str, int]] = defaultdict(dict)
        # Keys of the very same items are compared as one, or a thousand copies would make a million comparisons.
        copies: dict[Fingerprints, list[str]] = defaultdict(list)
        for key in self._keys.values():
            for other, count in key.body.shares.items():
                shared[key.id][other] = shared[other][key.id] = count
            if len(self._keys) > 1 and key.body.sealed in self._state.revealed:
                copies[self._fingerprints(key)].append(key.id)
        holders: dict[object, list[Fingerprints]] = defaultdict(list)
        for prints in copies:
            for each in (*prints.contents, *prints.labels):
                holders[each].append(prints)
        for prints, keys in copies.items():
            for near in Counter(other for each in (*prints.contents, *prints.labels) for other in holders[each]):
                if count := prints.in_common(near):
                    for identifier in keys:
                        shared[identifier] |= dict.fromkeys(copies[near], count)
                        shared[identifier].pop(identifier, None)
        return shared

    def _fingerprints(self, key: Entry[k.Freeze]) -> Fingerprints:
        return self._ledger.once(key.body.sealed, Fingerprints, lambda: Fingerprints.of(open_key(self._ledger, key)))

    def copied_items(self, study: Study) -> int:
        """How many of a revealed key's items are copies of others, counted as if they were independent."""
        revealed = study.keys and study.keys[0].body.sealed in self._state.revealed
        return self._fingerprints(study.keys[0]).copies if revealed else 0

    def shared(self, study: Study) -> dict[str, int]:
        """The entry of each other key that has items of the study's key, and how many it has."""
        return self._shared.get(study.keys[0].id, {}) if study.keys else {}

    def public_before(self, study: Study, run: Entry[k.RuledBody]) -> str:
        """How the study's items were public before the run had its output, in a sentence; empty if they were not."""
        if not study.keys:
            return ""
        if where := published_as(study.keys):
            return f"The key was public before the run, as {where}."
        ended = next((entry.index for entry in study.all(k.Output) if entry.body.run == run.id), _NEVER)
        if self._state.revealed.get(study.keys[0].body.sealed, _NEVER) < ended:
            return "The key was public before the run."
        for identifier, count in self.shared(study).items():
            if not (other := self._keys.get(identifier)):
                return f"{count:,} of its items are in another key, which is not in this excerpt and may be public."
            revealed = self._state.revealed.get(other.body.sealed, _NEVER) < ended
            if revealed or published_as(self._state.key_versions(other.body.name)):
                return f"{count:,} of its items were public before the run, in the key {other.body.name}."
        return ""
