"""The inputs that a task allows.

Whatever holds for every known input (sorted, never empty, no negative number) may be a precondition, and is kept.
It is dropped where the task's words open it, or where a grader has so few tests that it is likely to be chance and
the task's words do not close it.
"""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations, zip_longest
from math import gcd, inf
from typing import Any

from ams.audit.code import moments
from ams.audit.code.bounds import Span, fitting_span
from ams.audit.code.calls import PROGRAM
from ams.audit.code.cases import Case
from ams.audit.wording import Wording

FEW_TESTS = 10
_PROMISE = (
    r"assum|guarantee|\bpromise|exactly one|there (is|will be) (always )?(a|one)"
    r"|always (be|has|have|contain|exist)|never (?!empty)"
    r"|\bvalid (?!if|when|,)|well[- ]formed|in the form|formatted|of the form|permutation"
    r"|\bheap\b|left out|one (\w+ )?(is )?missing|shuffled|rotated|search tree"
    r"|no ties|is unique|(given|takes?) (a|an) (\w+ )?(roman|date|time)"
)
_POSITIVE = r"positive|natural|(>=?|≥) ?[012]\b|\b[01] ?(<=?|≤)|at least|greater than|(from|between) [01] |1-based"
_ORDERED = (
    r"(?<!return the )(?<!return a )(?<!returns a )sorted|ascending|descending|creasing|ordered|(are|is|given) in order"
    r"|monoton|chronolog|timestamp|binary search|consecutive"
)
_DISTINCT = r"distinct|unique|different|most|frequen|index|position|second|\brank|k-?th|\btop\b|\bset\b|\bids\b"
_OBLONG = r"rectang|\b[mr] ?[x\xd7] ?[nc]\b|\bn ?[x\xd7] ?m\b"
Rule = Callable[[tuple[Any, ...]], bool]


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple | set | dict):
        for each in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _leaves(each)
    else:
        yield value


def _numbers(value: Any) -> list[Any]:
    return list(filter(is_number, _leaves(value)))


def letters(value: Any) -> str:
    return "".join(leaf for leaf in _leaves(value) if isinstance(leaf, str))


def _outline(text: str) -> str:
    return re.sub(r"[A-Za-z]+", "a", re.sub(r"\d", "0", text))


def _balanced(text: str) -> bool:
    brackets = re.sub(r"[^()\[\]{}]", "", text)
    while (shorter := re.sub(r"\(\)|\[\]|\{\}", "", brackets)) != brackets:
        brackets = shorter
    return not brackets


class Domain:
    def __init__(
        self, seeds: Sequence[Case], wording: Wording, reference: ast.Module, stated: Sequence[Span | None]
    ) -> None:
        self.seeds, self.wording = seeds, wording
        self.few = len(seeds) < FEW_TESTS
        self.promised = wording.says(_PROMISE)
        self.minds_signs = bool(re.search(r"\babs\(|-inf", ast.unparse(reference)))
        constants: list[Any] = [node.value for node in ast.walk(reference) if isinstance(node, ast.Constant)]
        named = [int(digits) for digits in re.findall(r"(?<![\w.])\d{1,4}(?![\w.]\d|\w)", wording.text)]
        self.marks = sorted({value for value in (*constants, *named) if is_number(value) and abs(value) <= 10**4})
        self.columns = [[seed.args[at] for seed in seeds] for at in range(len(seeds[0].args))]
        self.numbers = list(map(self._numbers_in, self.columns))
        self.spans = [
            self._span(span, numbers) for numbers, span in zip_longest(self.numbers, stated[: len(self.columns)])
        ]
        self.rules = [rule for rule in self._rules() if all(self._holds(rule, seed.args) for seed in seeds)]

    def _span(self, stated: Span | None, numbers: list[float]) -> Span | None:
        closed = stated and stated.high < inf and stated.holds(numbers)
        return stated if closed else fitting_span(self.wording, numbers)

    def _numbers_in(self, value: Any) -> list[Any]:
        if self.seeds[0].name == PROGRAM:
            return [int(word) for text in _leaves(value) for word in re.findall(r"(?<!\S)-?\d{1,18}(?!\S)", text)]
        return _numbers(value)

    def ordinary(self, case: Case) -> bool:
        """Whether it has no empty part, and only numbers that are stated or lie among the known ones."""
        if (case.name, len(case.args)) != (self.seeds[0].name, len(self.columns)):
            return False
        return all(
            value not in ("", [], (), {}) and self.likely(at).holds(self._numbers_in(value))
            for at, value in enumerate(case.args)
        )

    def likely(self, at: int) -> Span:
        """The stated range of a parameter, or else the known one, widened if it is a plain count."""
        known = self.numbers[at] or [0]
        if type(self.columns[at][0]) is int and min(known) >= 0:
            return self.spans[at] or Span(min(1, *known), max(100, 2 * max(known)))
        return self.spans[at] or Span(min(known), max(known))

    def allows(self, args: tuple[Any, ...]) -> bool:
        return all(self._holds(rule, args) for rule in self.rules)

    @staticmethod
    def _holds(rule: Rule, args: tuple[Any, ...]) -> bool:
        try:
            return rule(args)
        except (TypeError, ValueError, IndexError, KeyError):
            return False

    def _keeps(self, *, closed: str, opened: str = "$^", usual: bool = False) -> bool:
        """Whether to keep a property of the known inputs. A `usual` one is kept unless the task opens it."""
        if self.wording.admits(opened):
            return False
        return usual or self.promised or not self.few or self.wording.says(closed)

    def _may_ask(self, words: str, *, opened: str) -> bool:
        """For a property that a task would have to hint at, however many tests share it."""
        return not self.wording.admits(opened) and (self.promised or self.wording.says(words))

    def _rules(self) -> Iterator[Rule]:
        for at, column in enumerate(self.columns):
            for test in self._properties(column, self.spans[at]):
                yield lambda args, at=at, test=test: test(args[at])  # type: ignore[misc]
        relations: list[Callable[[Any, Any], bool]] = [lambda a, b: a <= len(b), lambda a, b: a < len(b)]
        if self._keeps(
            closed=r"(same|equal) (length|size)|of length|dimension",
            opened=r"(different|unequal|differ in) length",
            usual=True,
        ):
            relations += [lambda a, b: len(a) == len(b), lambda a, b: a == len(b), lambda a, b: len(a[0]) == len(b)]
        if self.wording.says(r"(greater|larger|longer|more|bigger) than (the )?(len|size|list|number of)|exceed|wrap"):
            del relations[:2]
        if self._keeps(closed=r"<=|≤|range|interval|\blo(w|wer)?\b|start|at most|bound"):
            relations += [lambda a, b: is_number(a) and a <= b, lambda a, b: is_number(a) and a < b]
        relations.append(lambda a, b: bool(moments.read(a)) and a <= b)
        relations.append(lambda a, b: bool(moments.read(a)) and a < b)
        if self._keeps(
            closed=r"occurs|present|appears|\bnode|graph", opened=r"absent|not (\w+ )?(found|present|occur|in)\b|-1"
        ):
            relations.append(lambda a, b: a in b)
        relations.append(
            lambda a, b: (
                isinstance(b, list)
                and all(0 <= each < a for each in _numbers(b))
                and self.wording.says("node|vert|ind")
            )
        )
        for one, other in permutations(range(len(self.columns)), 2):
            for relation in relations:
                yield lambda args, one=one, other=other, relation=relation: relation(args[one], args[other])  # type: ignore[misc]

    def _properties(self, column: list[Any], span: Span | None) -> Iterator[Callable[[Any], bool]]:
        says, scalar = self.wording.says, is_number(column[0])
        numbers = _numbers(column)
        signed = r"negative|any integer|any sign|absolute"
        unsigned = _POSITIVE + "|non-? ?negative|count|price|weight|length|amount|digit"
        if self.minds_signs and not says(_POSITIVE + "|negative"):
            signed += r"|\bint(eger)?s?\b"
        if span:
            yield lambda value: span.holds(_numbers(value))
        elif self._keeps(closed=unsigned, opened=signed, usual=scalar):
            yield lambda value: all(each >= 0 for each in _numbers(value))
            if self._keeps(closed=_POSITIVE, opened=r"non-? ?negative|(>=|≥) ?0|\b0 ?(<=|≤)|\bzero\b", usual=scalar):
                yield lambda value: all(each > 0 for each in _numbers(value))
        if (
            numbers
            and not span
            and says(
                r"between|range|<=|≤|>=|≥|at (most|least)|up to|from \d"
                r"|(less|greater) than|\d ?(\.\.|-|to) ?\d|bit|byte"
            )
        ):
            stated = [mark for mark in self.marks if says(rf"\b{mark}\b")]
            low = max([mark for mark in stated if mark <= min(numbers)], default=min(*numbers, 0) * 2 - 20)
            high = min([mark for mark in stated if mark >= max(numbers)], default=max(numbers) * 2 + 20)
            low, high = (
                min(numbers) if 0 <= min(numbers) <= low + 1 else low,
                max(numbers) if max(numbers) >= high - 1 else high,
            )
            yield lambda value: all(low <= each <= high for each in _numbers(value))
        if says(r"multiples? of|divisible|\b(even|odd)\b|steps? of|increments") and len(set(numbers)) > 2:
            step = gcd(*(int(each - numbers[0]) for each in numbers))
            if step > 1 and (step < 4 or not says(r"whether|\bbool|\btrue\b")):
                yield lambda value: all((each - numbers[0]) % step == 0 for each in _numbers(value))
        if not self.few or says(r"binary|bits?\b|0s? (and|or) 1|grid"):
            yield lambda value: set(_numbers(value)) <= {0, 1}
        if scalar:
            yield (
                lambda value: (
                    value != 0 or (says(r"\bzero\b|\b0\b") and not says(r"(non-? ?|not |never |!= ?)(zero|0)"))
                )
            )
            return
        empty = r"(?<!to )empty|\b0 to \d+ [a-z]+s\b"
        if self._keeps(closed="", opened=empty, usual=True) or says(r"non-? ?empty (list|string|array|seq)"):
            yield lambda value: len(value) > 0
            yield lambda value: all(len(each) > 0 for each in value)
        if self._keeps(
            closed=r"at least|two\b|second|pair",
            opened=r"fewer than|less than (two|2)|single|one element|\b[01] to \d+ [a-z]+s\b",
        ):
            yield lambda value: len(value) > 1
            yield lambda value: len(value) > 2 or not says(r"three|\b3\b")
        if self._may_ask(_ORDERED, opened="unsorted|any order"):
            yield lambda value: list(value) == sorted(value)
            yield lambda value: list(value) == sorted(value, reverse=True)
        if self._may_ask(
            _DISTINCT,
            opened=r"(?<!contain )duplicate|repeat|\bties?\b"
            r"|(est|many|number of) distinct",
        ):
            yield lambda value: len(set(map(repr, value))) == len(value)
        if not self.few or says(r"exactly|-digit|point|vector|pair|tuple|\d ?[x\xd7] ?\d"):
            yield lambda value: len(value) == len(column[0])
        yield (
            lambda value: (
                len({len(row) for row in value}) <= 1
                and all(isinstance(row, list | tuple) or says("grid|same length|rectang|equal length") for row in value)
            )
        )
        yield (
            lambda value: (
                all(len(row) == len(value) for row in value)
                and (says("square|n ?[x\xd7] ?n") or not (self.few or says(_OBLONG)))
            )
        )
        yield lambda value: all(len(row) == 2 and row[0] <= row[1] for row in value)
        yield lambda value: all(len(row) == 2 and row[0] < row[1] for row in value)
        if all(isinstance(value, str) for value in column):
            yield from self._text_properties(column)

    def _text_properties(self, column: list[str]) -> Iterator[Callable[[Any], bool]]:
        if self._keeps(
            closed=r"single space|separated",
            opened=r"(multiple|extra|leading|trailing|repeated|runs? of|any|every) (white)?space|whitespace",
            usual=True,
        ):
            yield lambda value: value == " ".join(value.split())
        if self.wording.says(r"balanced|nested|nesting|match(ed|ing)|well[- ]formed"):
            yield _balanced
        if not column[0][:1].isalnum() or self.wording.says(r"(start|begin)s? with"):
            yield lambda value: value[:1] == column[0][:1]
        if not column[0][-1:].isalnum() or self.wording.says(r"ends? (with|in)"):
            yield lambda value: value[-1:] == column[0][-1:]
        if all(map(moments.read, column)):
            yield lambda value: bool(moments.read(value)) and len(value) == len(column[0])
            return
        if len({_outline(value) for value in column}) == 1 and re.search(r"\d\W+\d", column[0]):
            yield (
                lambda value: (
                    value in column
                    or (
                        _outline(value) == _outline(column[0])
                        and not self.promised
                        and not self.wording.says("date|time|hh|yyyy")
                    )
                )
            )
        plain = self.wording.says(r"lower-?case (\w+ )?letters|any string") and not re.search(
            "[^a-z ]", "".join(column)
        )
        if not plain and (self.promised or self.wording.says(r"roman|expression|encoded|\bdecod|pars(e|ing)")):
            yield lambda value: value in column
