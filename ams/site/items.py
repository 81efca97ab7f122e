"""The items and the raw output behind each k of n, once the key is revealed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ams.records import kinds as k
from ams.records.attempts import PACKET, Attempt
from ams.records.entry import Entry
from ams.records.matching import Matching
from ams.records.scores import HOLE_KINDS, KINDS, MODES
from ams.registry.runs import Run
from ams.scoring.explain import Outcome, outcomes
from ams.site import addresses

ITEMS_PER_PAGE, MAX_LISTED_ITEMS = 250, 10_000
EXCERPT_BYTES = 1_500
_GROUPS = (*MODES, *KINDS[2:])
_ERRORS_FIRST = ("missed", "false-alarm", "unanswered", "left-out", "found", "passed")


class Excerpt(NamedTuple):
    attempt: Attempt
    text: str
    size: int
    cut: bool


@dataclass
class Item:
    """A row of the key, and how it counted in each repeat."""

    name: str
    seen_as: str
    group: tuple[str, ...]
    repeats: tuple[Outcome, ...]


def _group(outcome: Outcome) -> tuple[str, ...]:
    return (outcome["mode"], outcome["class"]) if outcome["kind"] in HOLE_KINDS else (outcome["kind"],)


class Items:
    def __init__(self, scored: Entry[k.Scored], run: Run, version: Entry[k.Freeze], matching: Matching) -> None:
        self._scored, self._run = scored, run
        key, auditor = run.key(version), run.draw.protocol.auditor.name
        blind_ids = {} if run.start.body.how == "not-blind" else run.draw.blind_ids
        by_repeat = [outcomes(key, findings, matching, auditor=auditor) for findings in run.findings]
        self.rows = [
            Item(each[0]["item"], blind_ids.get(each[0]["item"], each[0]["item"]), _group(each[0]), each)
            for each in zip(*by_repeat, strict=True)
        ]
        self.rows.sort(
            key=lambda row: (
                _GROUPS.index(row.group[0]),
                row.group,
                _ERRORS_FIRST.index(row.repeats[0]["outcome"]),
                row.name,
            )
        )
        self.listed = self.rows[:MAX_LISTED_ITEMS]
        self.first: dict[tuple[str, ...], int] = {}
        for place, row in enumerate(self.listed):
            self.first.setdefault(row.group, place)
            self.first.setdefault(row.group[:1], place)
        self._attempts: dict[str, list[Attempt]] = defaultdict(list)
        for attempt in run.log.attempts:
            self._attempts[PACKET if attempt.submitted else attempt.item].append(attempt)

    def page(self, number: int) -> str:
        return addresses.of_study(self._scored.body.study, f"items-{self._scored.index}-{number + 1}", "index.html")

    def links(self) -> dict[tuple[str, ...], str]:
        """Group -> its address. One past the last listed item leads to the first page, which offers all as CSV."""
        unlisted = {group: self.page(0) for row in self.rows[MAX_LISTED_ITEMS:] for group in (row.group, row.group[:1])}
        return unlisted | {group: f"{self.page(at // ITEMS_PER_PAGE)}#row-{at}" for group, at in self.first.items()}

    def output(self, item: str = PACKET) -> Iterator[Excerpt]:
        """The start of what the auditor printed for an item, or for all of them at once."""
        attempts = self._attempts.get(item, [])
        for attempt in attempts:
            data, room = self._run.archive.read(attempt.member("stdout")), EXCERPT_BYTES // min(len(attempts), 10)
            yield Excerpt(attempt, data[:room].decode(errors="replace"), len(data), len(data) > room)
