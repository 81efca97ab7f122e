"""Which studies of a ledger measure the same auditor."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Set
from typing import NamedTuple

from ams.records import kinds as k
from ams.records.state import Study
from ams.registry.storing.ledger import Ledger
from ams.scoring.standings.history import OtherRuns


def plain_name(name: str) -> str:
    """One spelling for "Bandit", "bandit" and "ban-dit"."""
    return "".join(filter(str.isalnum, name.casefold())) or name


class _Tries(NamedTuple):
    """What one study tried. Its `ground` is its key or, for graded reports, its benchmarks."""

    ground: frozenset[str]
    runs: int
    unfinished: int


class Auditors:
    """An auditor is known by its name, and by its registered files and command, so that a new name hides no run."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._studies: dict[Hashable, list[str]] = defaultdict(list)
        self._tries: dict[str, _Tries] = {}
        self._outputs: dict[str, list[int]] = defaultdict(list)  # key -> the positions at which runs on it finished
        self.first_run_on_key: dict[str, int] = {}
        for study in map(ledger.state.study, ledger.state.studies):
            if (key := study.rule.body.key) and (runs := study.runs):
                self._tries[study.name] = _Tries(self.ground(study), len(runs), len(study.outstanding))
                self._outputs[key] += (output.index for output in study.all(k.Output))
                self.first_run_on_key[key] = min(runs[0].index, self.first_run_on_key.get(key, runs[0].index))
            elif study.all(k.Grade):
                self._tries[study.name] = _Tries(self.ground(study), 1, 0)
            for sign in self._signs(study) if study.name in self._tries else ():
                self._studies[sign].append(study.name)

    @classmethod
    def of(cls, ledger: Ledger) -> "Auditors":
        return ledger.once(str(len(ledger.state.entries)), cls, lambda: cls(ledger))

    def ground(self, study: Study) -> frozenset[str]:
        plans = (self._ledger.protocol(plan).graded for plan in study.rules)
        benchmarks = frozenset(plain_name(each.name) for plan in plans if plan for each in plan.benchmarks)
        return benchmarks or frozenset([study.keys[0].id])

    def _signs(self, study: Study) -> set[Hashable]:
        signs: set[Hashable] = set()
        for plan in study.rules:
            auditor = self._ledger.protocol(plan).auditor
            signs.add(plain_name(auditor.name))
            if auditor.command:
                signs.add((auditor.command, frozenset(plan.body.auditor_files.values())))
        return signs

    def other_runs(self, study: Study, ground: Set[str]) -> tuple[OtherRuns, OtherRuns]:
        """What the study's auditor began in other studies: on this ground, and elsewhere."""
        same = {name for sign in self._signs(study) for name in self._studies.get(sign, ())} - {study.name}
        here = {name for name in same if not ground.isdisjoint(self._tries[name].ground)}
        return self._total(here), self._total(same - here)

    def _total(self, studies: set[str]) -> OtherRuns:
        tries = [self._tries[name] for name in studies]
        return OtherRuns(sorted(studies), sum(each.runs for each in tries), sum(each.unfinished for each in tries))

    def finished_before(self, study: Study, keys: Iterable[str]) -> int:
        """How many runs on these keys, by any auditor, had finished when the study was registered."""
        return sum(at < study.rules[0].index for key in keys for at in self._outputs.get(key, ()))
