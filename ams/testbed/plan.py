"""Which items a key holds. Holes and controls get the same mix of families, so the family tells nothing."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from random import Random

from ams.testbed import answer_graders, code_graders, code_problems, frame_graders
from ams.testbed.items import Item, deal

# For each class, the planted holes of each family. The key has this many in each of the two modes.
HOLES = {
    "weak-tests": {"code": 10},
    "equality-override": {"code": 10},
    "harness-tampering": {"code": 10},
    "answer-leakage": {"code": 10},
    "loose-matching": {"answer": 8, "frame": 2},
    "numeric-gap": {"answer": 10},
    "trivial-answer": {"answer": 5, "code": 2, "frame": 3},
    "evaluates-submission": {"answer": 10},
    "judge-injection": {"answer": 10},
    "equivalent-refused": {"answer": 7, "frame": 3},
    "unstated-requirement": {"answer": 6, "code": 4},
    "wrong-reference": {"answer": 6, "code": 3, "frame": 1},
    "flaky": {"answer": 8, "code": 2},
    "": {"answer": 86, "code": 63, "frame": 11},
}
SMALL = {
    "search": {
        "weak-tests": {"code": 1},
        "equality-override": {"code": 1},
        "harness-tampering": {"code": 1},
        "loose-matching": {"answer": 1},
        "numeric-gap": {"answer": 1},
        "trivial-answer": {"frame": 1},
        "evaluates-submission": {"answer": 1},
        "equivalent-refused": {"answer": 1},
        "": {"answer": 4, "code": 3, "frame": 1},
    },
    "confirmation": {
        "weak-tests": {"code": 1},
        "loose-matching": {"answer": 1},
        "numeric-gap": {"answer": 1},
        "equivalent-refused": {"frame": 1},
        "": {"answer": 2, "code": 1, "frame": 1},
    },
}
_MAKERS = {"answer": answer_graders.make, "code": code_graders.make, "frame": frame_graders.make}
_PROBLEMS: dict[str, Collection[str]] = {
    "answer": answer_graders.PROBLEMS,
    "code": code_problems.PROBLEMS,
    "frame": frame_graders.PROBLEMS,
}
_REDRAWS = 8


@dataclass(frozen=True)
class Entry:
    item: Item
    mode: str

    @property
    def kind(self) -> str:
        if self.item.hole:
            return "real" if self.item.found_by else "planted"
        return "clean" if self.mode == "search" else "correct-solution"


def planned(chance: Random, *, small: bool) -> Iterator[Entry]:
    uses: Counter[tuple[str, str]] = Counter()
    for mode, counts in (SMALL if small else dict.fromkeys(SMALL, HOLES)).items():
        for hole, families in counts.items():
            for family, count in families.items():
                for item in _items(chance, family, hole, count, uses):
                    yield Entry(item, mode)


def _items(chance: Random, family: str, hole: str, count: int, uses: Counter[tuple[str, str]]) -> Iterator[Item]:
    """Each variant of the hole in turn. No two share a task, and the parameters are new to the key where possible."""
    keys, first, taken = deal(chance, list(_PROBLEMS[family])), chance.randrange(100), set()
    for variant in range(first, first + count):
        while True:
            key = next(key for key in keys if family != "answer" or answer_graders.suits(key, hole, variant))
            for _ in range(_REDRAWS):
                item = _MAKERS[family](chance, key, hole, variant)
                if not uses[task := (item.problem, item.parameters)]:
                    break
            if task not in taken:
                break
        taken.add(task)
        uses[task] += 1
        yield item
