"""Which studies of a ledger measure the same auditor."""

from collections import defaultdict
from collections.abc import Container, Hashable

from ams.records import kinds as k
from ams.records.state import Study
from ams.registry.ledger import Ledger
from ams.scoring.history import OtherRuns


def plain_name(name: str) -> str:
    """One spelling for "Bandit", "bandit" and "ban-dit"."""
    return "".join(filter(str.isalnum, name.casefold())) or name


class Auditors:
    """An auditor is known by its name, and by its registered files or command, so that a new name hides no run."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._studies: dict[Hashable, list[str]] = defaultdict(list)
        self._runs: dict[str, tuple[str, int, int]] = {}  # study -> its key, its runs, and those with no output
        self.first_run_on_key: dict[str, int] = {}
        for study in map(ledger.state.study, ledger.state.studies):
            if (key := study.rule.body.key) and (runs := study.runs):
                self._runs[study.name] = key, len(runs), len(runs) - len(study.all(k.Output))
                self.first_run_on_key[key] = min(runs[0].index, self.first_run_on_key.get(key, runs[0].index))
                for sign in self._signs(study):
                    self._studies[sign].append(study.name)

    @classmethod
    def of(cls, ledger: Ledger) -> "Auditors":
        return ledger.once(str(len(ledger.state.entries)), cls, lambda: cls(ledger))

    def _signs(self, study: Study) -> set[Hashable]:
        signs: set[Hashable] = set()
        for plan in study.rules:
            auditor = self._ledger.protocol(plan).auditor
            signs.add(plain_name(auditor.name))
            if auditor.command:
                signs.add((auditor.command, frozenset(plan.body.auditor_files.values())))
        return signs

    def other_runs(self, study: Study, keys: Container[str]) -> OtherRuns:
        """What the study's auditor began in other studies, on any of these keys."""
        same = {name for sign in self._signs(study) for name in self._studies.get(sign, ())} - {study.name}
        found = {name: self._runs[name] for name in same if self._runs[name][0] in keys}
        return OtherRuns(
            sorted(found), sum(each[1] for each in found.values()), sum(each[2] for each in found.values())
        )
