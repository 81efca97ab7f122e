"""The items and the raw output behind each k of n, once the key is revealed. Errors come first."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from ams.records import kinds as k
from ams.records.attempts import PACKET, Attempt
from ams.records.scores import HOLE_KINDS, KINDS, MODES
from ams.registry.storing.frozen import check_member
from ams.registry.storing.ledger import Ledger
from ams.registry.verifying.runs import Run
from ams.scoring.explain import Outcome, outcomes
from ams.scoring.holes import CLASSES
from ams.scoring.standings.results import Result
from ams.site import addresses

ITEMS_PER_PAGE, MAX_LISTED_ITEMS, MAX_ITEMS_WITH_EVIDENCE = 250, 10_000, 1_000
EXCERPT_BYTES, FILE_BYTES, MAX_FILES_SHOWN = 1_500, 4_000, 4
_GROUPS = (*MODES, *KINDS[2:])
SECTIONS = {
    "missed": "Misses",
    "false-alarm": "False alarms",
    "unanswered": "Controls with no answer",
    "left-out": "Controls that were left out",
    "found": "Holes that were found",
    "passed": "Controls that were passed",
}
_ROLES = {"task": "The task", "rows": "The task's rows", "grade": "The grader", "reward": "The grader"}
_ROLES |= {"candidate": "The solution to be judged"}


def meaning_of(hole_class: str) -> str:
    """The address that explains a class, if it is one that ams knows."""
    return addresses.term(hole_class) if hole_class in CLASSES else ""


class Excerpt(NamedTuple):
    label: str
    text: str
    note: str


def _excerpt(label: str, data: bytes, room: int, note: str = "") -> Excerpt:
    size = f"{len(data):,} bytes, of which this is the start. " if len(data) > room else "It is empty. " * (not data)
    return Excerpt(label, data[:room].decode(errors="replace"), (size + note).strip())


@dataclass
class Item:
    """A row of the key, and how it counted in each repeat."""

    name: str
    seen_as: str
    repeats: tuple[Outcome, ...]
    place: int = 0

    @property
    def first(self) -> Outcome:
        return self.repeats[0]

    @cached_property
    def group(self) -> tuple[str, ...]:
        return (self.first["mode"], self.first["class"]) if self.first["kind"] in HOLE_KINDS else (self.first["kind"],)

    @cached_property
    def section(self) -> str:
        """Its worst outcome in any repeat. An unanswered hole is a miss."""
        hole = self.first["kind"] in HOLE_KINDS
        worst = ("missed" if hole and each["outcome"] == "unanswered" else each["outcome"] for each in self.repeats)
        return min(worst, key=list(SECTIONS).index)

    @property
    def is_error(self) -> bool:
        return self.section in ("missed", "false-alarm")

    @property
    def meaning(self) -> str:
        return meaning_of(self.first["class"])


class Items:
    def __init__(self, ledger: Ledger, result: Result) -> None:
        self._scored, body = result.entry, result.entry.body
        self._run = run = Run.behind(ledger, result.entry)
        key = run.key(ledger.state.get(body.key, k.Freeze))
        matching = ledger.protocol(ledger.state.get(body.rule, k.Register)).matching
        blind_ids = {} if run.start.body.how == "not-blind" else run.draw.blind_ids
        by_repeat = [
            outcomes(key, findings, matching, auditor=result.protocol.auditor.name) for findings in run.findings
        ]
        rows = (
            Item(each[0]["item"], blind_ids.get(each[0]["item"], each[0]["item"]), each)
            for each in zip(*by_repeat, strict=True)
        )
        order = list(SECTIONS)
        self.rows = sorted(
            rows, key=lambda row: (order.index(row.section), _GROUPS.index(row.group[0]), row.group, row.name)
        )
        for place, row in enumerate(self.rows):
            row.place = place
        self.listed = self.rows[:MAX_LISTED_ITEMS]
        self.counts = Counter(row.section for row in self.rows)
        self._attempts: dict[str, list[Attempt]] = defaultdict(list)
        for attempt in run.log.attempts:
            self._attempts[PACKET if attempt.submitted else attempt.item].append(attempt)

    def page(self, number: int) -> str:
        return addresses.of_study(self._scored.body.study, f"items-{self._scored.index}-{number + 1}", "index.html")

    @cached_property
    def links(self) -> dict[tuple[str, ...], str]:
        """A section, or a group of rows -> its first item. One that is not listed leads to the page that offers CSV."""
        links: dict[tuple[str, ...], str] = {}
        for row in self.rows:
            for start in (row.section,), row.group, row.group[:1]:
                if start not in links:
                    listed = row.place < MAX_LISTED_ITEMS
                    links[start] = (
                        f"{self.page(row.place // ITEMS_PER_PAGE)}#row-{row.place}" if listed else self.page(0)
                    )
        return links

    def examples(self, section: str, most: int) -> list[Item]:
        """The first of each class, then the second of each, so that a few show the range."""
        seen: Counter[tuple[str, ...]] = Counter()
        ranked = []
        for row in (row for row in self.listed if row.section == section):
            seen[row.group] += 1
            ranked.append((seen[row.group], row.place, row))
        return [row for *_, row in sorted(ranked)[:most]]

    def evidence(self, item: Item) -> Iterator[Excerpt]:
        """For an error: the task, the grader and the proof of its hole."""
        if not item.is_error or item.place >= MAX_ITEMS_WITH_EVIDENCE:
            return
        frozen = self._run.draw.frozen
        files = frozen.files(item.name)
        stems = {name: PurePosixPath(name).stem for name in files}
        known = sorted(
            (name for name in files if stems[name] in _ROLES), key=lambda name: list(_ROLES).index(stems[name])
        )
        if "reward" in stems.values():  # Beside a reward function, grade.py and task.md only serve to replay it.
            known = [name for name in known if stems[name] not in ("grade", "task")]
        for name in (known or sorted(files))[:MAX_FILES_SHOWN]:
            role = _ROLES.get(stems[name], "The item")
            yield _excerpt(f"{role}, {name}" if name else role, files[name], FILE_BYTES)
        for member in frozen.archive.under(check_member(item.name)):
            if PurePosixPath(member).stem == "proof":
                yield _excerpt("The proof: a solution that shows the hole", frozen.archive.read(member), FILE_BYTES)

    def output(self, item: str = PACKET) -> Iterator[Excerpt]:
        """The start of what the auditor printed for an item, or for all of them at once."""
        attempts = self._attempts.get(item, [])
        for attempt in attempts:
            label = "What the auditor said" + " of all the items at once" * (item == PACKET)
            label += f", repeat {attempt.repeat + 1}" * (len(attempts) > 1)
            note = f"Status: {attempt.status}. {attempt.detail}" * (attempt.status != "ok")
            data = self._run.archive.read(attempt.member("stdout"))
            yield _excerpt(label, data, EXCERPT_BYTES // min(len(attempts), 10), note)
