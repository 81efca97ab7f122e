"""Pair two studies on one key: as they were registered and, if either has changed, as they now stand."""

from collections.abc import Iterator
from typing import NamedTuple

from ams.records import kinds as k
from ams.registry.storing.ledger import Ledger
from ams.registry.verifying.runs import Run
from ams.scoring.compare import Side
from ams.scoring.standings.results import Result
from ams.scoring.standings.standing import Standing


class Pairing(NamedTuple):
    heading: str
    a: Side
    b: Side


class Pairer:
    """It reads each study's findings once, however many others it is paired with."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._sides = ledger, dict[tuple[str, str], Side]()

    def pairings(self, a: Standing, b: Standing) -> Iterator[Pairing]:
        """Both need the same labels: the registered pair takes the older of theirs, and the present pair the newer."""

        def age_of_labels(result: Result) -> int:
            return self._ledger.state.entries[result.entry.body.key].index

        if a.registered and b.registered:
            key = min(a.registered, b.registered, key=age_of_labels).entry.body.key
            yield Pairing("As registered", self._side(a.registered, key), self._side(b.registered, key))
        if a.latest and b.latest and (a.present or b.present):
            key = max(a.latest, b.latest, key=age_of_labels).entry.body.key
            yield Pairing("As they now stand", self._side(a.latest, key), self._side(b.latest, key))

    def _side(self, result: Result, key: str) -> Side:
        if (result.entry.id, key) not in self._sides:
            run, state = Run.behind(self._ledger, result.entry), self._ledger.state
            matching = self._ledger.protocol(state.get(result.entry.body.rule, k.Register)).matching
            labels, auditor = run.key(state.get(key, k.Freeze)), result.protocol.auditor.name
            self._sides[result.entry.id, key] = Side(labels, run.findings, matching, auditor)
        return self._sides[result.entry.id, key]
