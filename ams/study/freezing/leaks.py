"""The leak check (AMS-1 requirement 2): can an item's label be told from its name, size, place or words?

Every feature splits the items in two and gets Fisher's exact test. The bound for having tried many is Bonferroni's,
over the distinct splits that could have reached so small a p (Tarone, Biometrics 46, 1990).
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from math import exp, lgamma

from ams.study.freezing.leak_features import name_marks, sizes, word_marks

FALSE_ALARM_CHANCE = 0.01
SHOWN_PER_KIND = 3
MAX_CUTS = 64
_KINDS = ("name", "size", "order", "words")

# A feature, and the items that have it as the bits of an integer.
Splits = Iterable[tuple[str, int]]


@dataclass(frozen=True)
class LeakItem:
    """An item as the auditor would see it. Only items of one `group`, such as a mode, are compared."""

    name: str
    hole: bool
    files: Mapping[str, bytes]
    group: str = "search"
    task: str = ""


@dataclass(frozen=True)
class Leak:
    """Guessing by `feature` gets `k` of `n` labels right; always guessing the commoner label gets `chance`."""

    group: str
    kind: str
    feature: str
    k: int
    n: int
    chance: int
    holes_with: int
    holes: int
    controls_with: int

    def __str__(self) -> str:
        return (
            f"{self.group}: {self.feature} in {self.holes_with} of {self.holes} holes and {self.controls_with} of "
            f"{self.n - self.holes} controls, which tells {self.k} of {self.n} labels (by chance, {self.chance})"
        )


def find_leaks(items: Sequence[LeakItem]) -> list[Leak]:
    """The strongest features of each kind that give labels away. Pass the items in the order the auditor gets them."""
    groups = _groups(items)
    leaks = []
    for group, members in groups.items():
        names = _marked(name_marks(item.name, item.files) for item in members)
        by_name = sorted(range(len(members)), key=lambda at: members[at].name)
        order = [*_order("the order given", members, range(len(members))), *_order("name order", members, by_name)]
        splits = (
            [*names, *_cuts("the name's length", {at: len(item.name) for at, item in enumerate(members)})],
            _size_splits(members),
            order,
            _marked(word_marks(item.files) for item in members),
        )
        for kind, found in zip(_KINDS, splits, strict=True):
            leaks += _significant(group, kind, members, found, _level(groups))
    return leaks


def too_small(items: Sequence[LeakItem]) -> list[str]:
    """The groups in which even a feature that told every label could be chance, so that silence means nothing."""
    groups = _groups(items)
    counts = {group: (len(members), sum(item.hole for item in members)) for group, members in groups.items()}
    return [group for group, (n, holes) in counts.items() if _p_values(n, holes, holes)[holes] > _level(groups)]


def _level(groups: Mapping[str, object]) -> float:
    return FALSE_ALARM_CHANCE / len(_KINDS) / len(groups)


def _groups(items: Sequence[LeakItem]) -> dict[str, list[LeakItem]]:
    """A task with one label only is one piece of evidence, however many items it has: the first stands for them."""
    labels = defaultdict(set)
    for item in items:
        labels[item.group, item.task].add(item.hole)
    groups, seen = defaultdict(list), set()
    for item in items:
        task = item.group, item.task
        if not item.task or task not in seen or len(labels[task]) > 1:
            groups[item.group].append(item)
        seen.add(task)
    return dict(sorted(groups.items()))


def _bits(places: Iterable[int]) -> int:
    return sum(1 << at for at in places)


def _marked(marks_by_item: Iterable[set[str]]) -> Splits:
    splits: dict[str, int] = defaultdict(int)
    for at, marks in enumerate(marks_by_item):
        bit = 1 << at
        for mark in marks:
            splits[mark] |= bit
    return splits.items()


def _cuts(measure: str, values: Mapping[int, int]) -> Iterator[tuple[str, int]]:
    places = defaultdict(list)
    for at, value in values.items():
        places[value].append(at)
    steps = sorted(places)
    stride = -(-len(steps) // MAX_CUTS)
    below = accumulate(_bits(places[value]) for value in steps)
    for rank, (value, having) in enumerate(zip(steps, below, strict=True)):
        if rank % stride == 0:
            yield f"{measure} is at most {value}", having
        if len(places[value]) > 1:
            yield f"{measure} is {value}", _bits(places[value])


def _size_splits(members: Sequence[LeakItem]) -> Splits:
    measures: dict[str, dict[int, int]] = defaultdict(dict)
    for at, item in enumerate(members):
        for measure, value in sizes(item.files):
            measures[measure][at] = value
    return [split for measure, values in measures.items() for split in _cuts(measure, values)]


def _order(order: str, members: Sequence[LeakItem], places: Sequence[int]) -> Iterator[tuple[str, int]]:
    yield from _cuts(f"the place in {order}", {at: place for place, at in enumerate(places, 1)})
    for period in (2, 3, 4):
        for start in range(period):
            yield f"the place in {order} is {start + 1} modulo {period}", _bits(places[start::period])
    after_hole = (at for before, at in pairwise(places) if members[before].hole)
    yield f"the item before, in {order}, is a hole", _bits(after_hole)


@lru_cache(maxsize=1024)
def _p_values(n: int, holes: int, having: int) -> dict[int, float]:
    """Fisher's two-sided p, for each possible number of holes among the items that have a feature."""

    def log_choose(total: int, chosen: int) -> float:
        return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)

    counts = range(max(0, having - (n - holes)), min(having, holes) + 1)
    ways = log_choose(n, having)
    chances = [exp(log_choose(holes, k) + log_choose(n - holes, having - k) - ways) for k in counts]
    tails = zip(accumulate(chances), reversed(list(accumulate(reversed(chances)))), strict=True)
    return {k: min(1.0, 2 * min(tail)) for k, tail in zip(counts, tails, strict=True)}


def _significant(group: str, kind: str, members: Sequence[LeakItem], splits: Splits, level: float) -> list[Leak]:
    n, labels = len(members), _bits(at for at, item in enumerate(members) if item.hole)
    holes, everyone = labels.bit_count(), (1 << n) - 1
    distinct: dict[int, tuple[str, int]] = {}
    for feature, having in sorted(splits, key=lambda split: (len(split[0]), split[0])):
        distinct.setdefault(min(having, everyone ^ having), (feature, having))
    supports = Counter(having.bit_count() for _, having in distinct.values())
    floors = sorted((min(_p_values(n, holes, size).values()), count) for size, count in supports.items())
    found = []
    for feature, having in sorted(distinct.values(), key=lambda split: split[1].bit_count()):
        holes_with, size = (having & labels).bit_count(), having.bit_count()
        p = _p_values(n, holes, size)[holes_with]
        if p <= level and p * sum(count for floor, count in floors if floor <= p * 1.001) <= level:
            agree = n - (having ^ labels).bit_count()
            counts = (max(agree, n - agree), n, max(holes, n - holes), holes_with, holes, size - holes_with)
            found.append((p, feature, Leak(group, kind, feature, *counts)))
    return [leak for *_, leak in sorted(found, key=lambda entry: entry[:2])[:SHOWN_PER_KIND]]
