"""New inputs like the known ones, generated and shrunk by Hypothesis.

An input that is odd in a way that no known one is, such as the first to be negative, may lie outside the task. So it
is kept only if the task's words seem to admit it.
"""

import ast
import random
import re
import string
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import combinations, count
from typing import Any

from hypothesis import HealthCheck, Phase, find, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import HypothesisException

from ams.audit.code.cases import Case
from ams.audit.hints import Hints
from ams.audit.worker.calls import PROGRAM, SESSION

GENERATED, SHRINKS, FEW_TESTS = 150, 40, 12
_LONGEST, _POOL = 600, 40
_PROMISE = r"guarantee|assum|\bvalid\b|well.formed|always|(will|can) ?not|never|exactly one|graph|tree|format|yyyy"
# An oddity: the words that admit it, and the words that rule it out where silence would admit it.
_ODDITIES = {
    "negative": (r"negative|absolute|(from|between) -\d|-\d+ ?<=?", None),
    "zero": (r"\bzero\b|(?<=non-)negative|(?<=non)negative|\b0 ?<=|(from|between) 0\b", None),
    "empty": (r"\bempty", None),
    "capitals": (r"upper|capital|insensitive|(ignor\w+|either|any|regardless of) case", None),
    "spaces": (r"spaces|whitespace", None),
    "marks": (r"punctuation|non-(letter|alpha)|not (a )?letter|other characters", None),
    "unsorted": (
        r"unsorted|any order|not (necessarily |be )?sorted",
        r"(?<!return the )sorted (list|array|input)|(is|are) sorted|ascending|creasing",
    ),
    "repeats": (r"duplicate|repeat", r"distinct|unique|different|no duplicate|permutation"),
    "all negative": (r"negative", None),
    "ragged": (r"ragged|different lengths", None),
    "backward pair": ("$^", None),
    "lengths differ": (r"different lengths|shorter|longer", r"(same|equal) (length|size)|vector|weights"),
    "greater": ("$^", r"<=|≤|\b(lo|low|start|min|lower)\b|at most|exceed"),
    "beyond the length": (r"(larger|greater|more) than|exceed", None),
    "absent": (r"not (found|present|in)|absent|missing|-1", r"index of|appears in|is in"),
}
_SETTINGS = settings(
    database=None,
    deadline=None,
    max_examples=GENERATED,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate, Phase.shrink],
)
# Hypothesis would otherwise keep a cache in the user's working folder.
_HOME = tempfile.TemporaryDirectory(prefix="ams-inputs-")
set_hypothesis_home_dir(_HOME.name)


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


def _odd(value: Any) -> Iterator[str]:
    if _is_number(value):
        yield from ["negative"] * (value < 0) + ["zero"] * (value == 0)
    elif isinstance(value, str):
        signs = {"empty": r"\A\Z", "capitals": "[A-Z]", "spaces": r"\s", "marks": r"[^\w\s]"}
        yield from (name for name, sign in signs.items() if re.search(sign, value))
    elif isinstance(value, list | tuple | dict | set):
        items = list(value.values() if isinstance(value, dict) else value)
        numbers = bool(items) and all(map(_is_number, items))
        yield from ["empty"] * (not items) + ["repeats"] * (len(set(map(repr, items))) < len(items))
        yield from ["unsorted"] * (numbers and items != sorted(items)) + ["all negative"] * (numbers and max(items) < 0)
        rows = [each for each in items if isinstance(each, list | tuple)]
        yield from ["ragged"] * (len(set(map(len, rows))) > 1)
        yield from ["backward pair"] * any(
            len(row) == 2 and all(map(_is_number, row)) and row[0] > row[1] for row in rows
        )
        yield from (
            name for each in items for name in _odd(each) if name != "zero" and not (name == "empty" and rows == [])
        )


def oddities(args: Sequence[Any]) -> set[tuple[object, str]]:
    found: set[tuple[object, str]] = {(at, name) for at, value in enumerate(args) for name in _odd(value)}
    for (at, one), (to, other) in combinations(enumerate(args), 2):
        sized = isinstance(one, list | tuple | str)
        facts = {
            "lengths differ": sized and type(one) is type(other) and len(one) != len(other),
            "greater": _is_number(one) and _is_number(other) and one > other,
            "beyond the length": sized and type(other) is int and other > len(one) and other not in list(one),
            "absent": isinstance(one, list) and not isinstance(other, list) and other not in one,
        }
        found |= {((at, to), name) for name, holds in facts.items() if holds}
    return found


class Inputs:
    def __init__(self, seeds: list[Case], hints: Hints, reference: ast.Module) -> None:
        self.seeds = [seed for seed in seeds if len(seed.args) == len(seeds[0].args)]
        self.hints, self.promised = hints, hints.says(_PROMISE)
        constants = [node.value for node in ast.walk(reference) if isinstance(node, ast.Constant)]
        self.marks = [
            each for each in constants if isinstance(each, int | float) and _is_number(each) and 2 < abs(each) < 1e7
        ][:8]
        self.seen = {odd for seed in self.seeds for odd in oddities(self._as_values(seed))}

    @staticmethod
    def _as_values(case: Case) -> Sequence[Any]:
        if case.name == PROGRAM:
            return [[int(word) for word in re.findall(r"-?\d{1,18}", case.args[0].strip().rpartition("\n")[2])]]
        return () if case.name == SESSION else case.args

    def is_named_edge(self, case: Case) -> bool:
        """Whether an input is of a kind that the task names, and that the grader never tries."""
        return any(self.hints.admits(_ODDITIES[name][0]) for _, name in oddities(self._as_values(case)) - self.seen)

    def _allows(self, case: Case) -> bool:
        new = (_ODDITIES[name] for _, name in oddities(self._as_values(case)) - self.seen)
        return len(str(case)) < _LONGEST and all(
            self.hints.admits(admitting) or (banning and not self.hints.says(banning)) for admitting, banning in new
        )

    def _numbers(self, known: list[Any]) -> st.SearchStrategy[Any]:
        low, high, few = min(known), max(known), len(set(known)) < FEW_TESTS
        spans = re.findall(
            r"(-?\d+) ?(?:<=|≤) ?\S+ ?(?:<=|≤) ?(-?\d+)|(?:from|between) (-?\d+) (?:to|and) (-?\d+)", self.hints.text
        )
        stated = [(int(a or c), int(b or d)) for a, b, c, d in spans if int(a or c) <= low and high <= int(b or d)]
        if stated:
            low, high = min(stated, key=lambda span: span[1] - span[0])
        elif not self.promised:
            high = max(high * 2 + 5 if few else high, *(mark * 2 for mark in self.marks), 0)
            low = min(low, -20 if self.hints.admits(_ODDITIES["negative"][0]) else 0 if few or low < 3 else low)
        edges = [mark * times + step for mark in self.marks for times in (1, 2, 19) for step in (-1, 0, 1)]
        chosen = [each for each in (*edges, low, high, *known[:_POOL]) if low <= each <= high]
        if any(isinstance(each, float) for each in known):
            return st.sampled_from(list(map(float, chosen))) | st.integers(0, 200).map(
                lambda step: round(low + (high - low) * step / 200, 2) + 0.0
            )
        step = next(
            (step for step in (100, 10, 5, 2) if len(set(known)) > 3 and all(each % step == 0 for each in known)), 1
        )
        small = st.integers(max(low, min(high, -9)), min(high, max(low, 0) + 12))
        return st.one_of(st.sampled_from(chosen), small, st.integers(low, min(high, max(known) * 2 + 3000))).map(
            lambda each: each - each % step
        )

    def _texts(self, known: list[str]) -> st.SearchStrategy[str]:
        same = st.sampled_from(known[:_POOL])
        letters = "".join(sorted(set("".join(known))))
        if (
            self.promised
            or not letters
            or len(set(known)) * 3 < len(known)
            or (re.search(r"\d", letters) and re.search(r"[^\w\s]", letters))
        ):
            return same
        extra = string.ascii_uppercase[:5] + " ,!" + "aeiou" * (len(set(letters) & set(string.ascii_lowercase)) > 5)
        short = st.lists(st.sampled_from(letters[:60] + extra), max_size=6).map("".join)
        spliced = st.tuples(same, st.integers(0, 8), short, st.integers(0, 2)).map(
            lambda cut: cut[0][: cut[1]] + cut[2][:2] + cut[0][cut[1] + cut[3] :]
        )
        return st.one_of(same, short, spliced, same.map(str.title), same.map(lambda text: text + text[-1:]))

    def _like(self, known: list[Any]) -> st.SearchStrategy[Any]:
        kinds = set(map(type, known))
        if kinds <= {int, float}:
            return self._numbers(known)
        if kinds == {str}:
            return self._texts(known)
        if kinds == {dict} and all(each.keys() == known[0].keys() for each in known):
            return st.fixed_dictionaries({key: self._like([each[key] for each in known]) for key in known[0]})
        items = [item for each in known for item in each] if kinds in ({list}, {tuple}) else []
        if not items:
            return st.sampled_from(known[:_POOL])
        kind, lengths = type(known[0]), set(map(len, known))
        if len(lengths) == 1 and len(known) > 2 and len(known[0]) < 5:
            return st.tuples(*(self._like(list(column)) for column in zip(*known, strict=True))).map(kind)
        lists = st.lists(self._like(items), max_size=7)
        orderly = lists.map(lambda each: sorted(set(each))) if all(map(_is_number, items)) else lists
        return (
            st.sampled_from(known[:_POOL])
            if self.promised and not all(map(_is_number, items))
            else (lists | orderly).map(kind)
        )

    def _program_input(self, text: str) -> st.SearchStrategy[str]:
        """The text with other numbers, but for those on a first line that counts what follows."""
        head, _, body = text.partition("\n") if text.strip().count("\n") else ("", "", text)
        known = [
            int(word)
            for seed in self.seeds
            for word in re.findall(
                r"(?<!\S)-?\d{1,18}(?!\S)", seed.args[0].partition("\n")[2] if head else seed.args[0]
            )
        ]
        if not known or len(text) > _LONGEST or self.promised or self.hints.says("edges|index|quer"):
            return st.just(text)
        numbers, parts = self._numbers(known), re.split(r"(?<!\S)-?\d{1,18}(?!\S)", body)
        drawn = st.lists(numbers, min_size=len(parts) - 1, max_size=len(parts) - 1)
        drawn |= drawn.map(lambda each: [-abs(one) - 1 for one in each]) if min(known) < 0 else drawn
        return drawn.map(
            lambda each: (
                f"{head}\n" * bool(head) + "".join(f"{part}{new}" for part, new in zip(parts, [*each, ""], strict=True))
            )
        )

    def _session(self, seed: Case) -> st.SearchStrategy[Case]:
        """Known steps, and named methods that take nothing, in new sequences."""
        kind, args, steps = seed.args
        untried = [(name,) for name in re.findall(r"`(?:\w*\.)?([a-z]\w*)\(\)", self.hints.prompt)]
        if self.promised or self.hints.says(r"time|clock|creas"):
            return st.just(seed)
        return st.lists(st.sampled_from(steps + untried), min_size=4, max_size=14).map(
            lambda drawn: Case(SESSION, (kind, args, drawn))
        )

    @cached_property
    def _strategy(self) -> st.SearchStrategy[Case]:
        first, some = self.seeds[0], self.seeds[:: len(self.seeds) // 12 + 1]
        if first.name == SESSION:
            return st.one_of(*map(self._session, some))
        if first.name == PROGRAM:
            return st.one_of(*(self._program_input(seed.args[0]) for seed in some)).map(
                lambda text: Case(PROGRAM, (text,))
            )
        columns = [self._like(list(column)) for column in zip(*(seed.args for seed in self.seeds), strict=True)]
        return st.tuples(*columns).map(lambda args: Case(first.name, args, first.named))

    def _search(self, wanted: Callable[[str], bool]) -> None:
        with suppress(HypothesisException):
            find(
                self._strategy,
                lambda case: self._allows(case) and wanted(str(case)),
                settings=_SETTINGS,
                random=random.Random(0),
            )

    @cached_property
    def generated(self) -> list[str]:
        made: list[str] = []
        if self.seeds:
            self._search(lambda case: bool(made.append(case)))  # type: ignore[func-returns-value]
        return sorted(set(made), key=lambda case: (len(case), case))

    def shrink(self, differs: Callable[[str], bool]) -> None:
        """Ask `differs` about ever smaller inputs. Each new one takes a run of two programs, so their number is
        capped.
        """
        asked, answers = count(), dict.fromkeys(self.generated, True)
        if self.seeds:
            self._search(
                lambda case: (
                    (case in answers or answers.setdefault(case, next(asked) < SHRINKS))
                    and answers[case]
                    and differs(case)
                )
            )
