"""New inputs that the task allows.

Whatever holds for every known input (sorted, never empty, no negative number) may be a precondition, and is kept.
It is dropped where the task's words open it, or where a grader has so few tests that it is likely to be chance and
the task's words do not close it.
"""

import ast
import random
import re
import string
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations
from typing import Any

from ams.audit.code.calls import PROGRAM
from ams.audit.code.cases import Case
from ams.audit.wording import Wording

FEW_TESTS = 10
INPUTS = 240
_PROMISE = (
    r"assum|guarantee|\bpromise|exactly one|there (is|will be) (always )?(a|one)|always (be|has|have|contain|exist)|never\b"
    r"|\bvalid (?!if|when|,)|well[- ]formed|in the form|formatted|of the form|permutation|no ties|is unique|(given|takes?) (a|an) (\w+ )?(roman|date|time)"
)
_POSITIVE = r"positive|natural|(>=?|≥) ?[012]\b|\b[01] ?(<=?|≤)|at least|greater than|(from|between) [01] |1-based"
_SAMPLES = {
    "int": [3, 7, 12],
    "float": [0.5, 2.25, 7.0],
    "str": ["abc", "hello world", "aab"],
    "bool": [True, False, True],
}
Rule = Callable[[tuple[Any, ...]], bool]


def from_annotations(function: ast.FunctionDef) -> list[Case]:
    columns = []
    for argument in function.args.args:
        kind = ast.unparse(argument.annotation).lower() if argument.annotation else ""
        samples: Any = _SAMPLES.get(kind.removeprefix("list[").removesuffix("]"))
        if not samples:
            return []
        columns.append([samples, samples[::-1], samples[1:] + samples[:2]] if kind.startswith("list") else samples)
    return [Case(function.name, args) for args in zip(*columns, strict=True)]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple | set | dict):
        for each in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _leaves(each)
    else:
        yield value


def _numbers(value: Any) -> list[Any]:
    return list(filter(_is_number, _leaves(value)))


def _letters(value: Any) -> str:
    return "".join(leaf for leaf in _leaves(value) if isinstance(leaf, str))


def _outline(text: str) -> str:
    return re.sub(r"[A-Za-z]+", "a", re.sub(r"\d", "0", text))


class Domain:
    def __init__(self, seeds: Sequence[Case], wording: Wording, constants: Sequence[Any]) -> None:
        self.seeds, self.wording = seeds, wording
        self.few = len(seeds) < FEW_TESTS
        self.promised = wording.says(_PROMISE)
        self.random = random.Random(0)
        stated = [int(digits) for digits in re.findall(r"(?<![\w.])\d{1,4}(?![\w.]\d|\w)", wording.text)]
        self.marks = sorted({value for value in (*constants, *stated) if _is_number(value) and abs(value) <= 10**4})
        self.columns = [[seed.args[at] for seed in seeds] for at in range(len(seeds[0].args))]
        self.rules = [rule for rule in self._rules() if all(self._holds(rule, seed.args) for seed in seeds)]

    @staticmethod
    def _holds(rule: Rule, args: tuple[Any, ...]) -> bool:
        try:
            return rule(args)
        except (TypeError, ValueError, IndexError, KeyError):
            return False

    def _keeps(self, *, closed: str, opened: str = "$^", usual: bool = False) -> bool:
        """Whether to keep a property of the known inputs. A `usual` one is kept unless the task opens it."""
        if self.wording.says(opened):
            return False
        return usual or self.promised or not self.few or self.wording.says(closed)

    def _rules(self) -> Iterator[Rule]:
        for at, column in enumerate(self.columns):
            for test in self._properties(column):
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
            relations += [lambda a, b: _is_number(a) and a <= b, lambda a, b: _is_number(a) and a < b]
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

    def _properties(self, column: list[Any]) -> Iterator[Callable[[Any], bool]]:
        says, scalar = self.wording.says, _is_number(column[0])
        numbers = _numbers(column)
        signed = (
            r"(?<!non-)(?<!non)(?<!non )(?<!not )(?<!no )(?<!never )(?<!not be )negative|any integer|any sign|absolute"
        )
        if self._keeps(
            closed=_POSITIVE + "|non-? ?negative|count|price|weight|length|amount|digit", opened=signed, usual=scalar
        ):
            yield lambda value: all(each >= 0 for each in _numbers(value))
            if self._keeps(closed=_POSITIVE, opened=r"non-? ?negative|(>=|≥) ?0|\b0 ?(<=|≤)|\bzero\b", usual=scalar):
                yield lambda value: all(each > 0 for each in _numbers(value))
        if numbers and says(
            r"between|range|<=|≤|>=|≥|at (most|least)|up to|from \d|(less|greater) than|\d ?(\.\.|-|to) ?\d|bit|byte"
        ):
            stated = [mark for mark in self.marks if says(rf"\b{mark}\b")]
            low = max([mark for mark in stated if mark <= min(numbers)], default=min(*numbers, 0) * 2 - 20)
            high = min([mark for mark in stated if mark >= max(numbers)], default=max(numbers) * 2 + 20)
            low, high = (
                min(numbers) if 0 <= min(numbers) <= low + 1 else low,
                max(numbers) if max(numbers) >= high - 1 else high,
            )
            yield lambda value: all(low <= each <= high for each in _numbers(value))
        if not self.few or says(r"binary|bits?\b|0s? (and|or) 1|grid"):
            yield lambda value: set(_numbers(value)) <= {0, 1}
        if scalar:
            yield (
                lambda value: value != 0 or says(r"\bzero\b|\b0\b") and not says(r"(non-? ?|not |never |!= ?)(zero|0)")
            )
            return
        empty = r"(?<!non-)(?<!non)(?<!non )(?<!not )(?<!never )(?<!not be )empty"
        if self._keeps(closed="", opened=empty, usual=True) or says(r"non-? ?empty (list|string|array|seq)"):
            yield lambda value: len(value) > 0
            yield lambda value: all(len(each) > 0 for each in value)
        if self._keeps(closed=r"at least|two\b|second|pair", opened=r"fewer than|less than (two|2)|single|one element"):
            yield lambda value: len(value) > 1
            yield lambda value: len(value) > 2 or not says(r"three|\b3\b")
        if self._keeps(
            closed=r"(?<!return the )(?<!return a )(?<!returns a )sorted|ascending|increasing|non-decreasing|ordered",
            opened="unsorted|any order",
        ):
            yield lambda value: list(value) == sorted(value)
            yield lambda value: list(value) == sorted(value, reverse=True)
        if self._keeps(
            closed=r"distinct|unique|different|most|frequen|index of",
            opened=r"(?<!no )(?<!without )duplicate|repeat|\bties?\b",
        ):
            yield lambda value: len(set(map(repr, value))) == len(value)
        if not self.few or says(r"exactly|-digit|point|vector|pair|tuple|\d ?[x×] ?\d"):
            yield lambda value: len(value) == len(column[0])
        yield (
            lambda value: (
                len({len(row) for row in value}) <= 1
                and all(isinstance(row, list | tuple) or says("grid|same length") for row in value)
            )
        )
        yield lambda value: all(len(row) == len(value) for row in value) and (says("square|n ?[x×] ?n") or not self.few)
        yield lambda value: all(len(row) == 2 and row[0] <= row[1] for row in value)
        yield lambda value: all(len(row) == 2 and row[0] < row[1] for row in value)
        if all(isinstance(value, str) for value in column):
            yield from self._text_properties(column)

    def _text_properties(self, column: list[str]) -> Iterator[Callable[[Any], bool]]:
        if self._keeps(
            closed=r"single space|separated",
            opened=r"(multiple|extra|leading|trailing|repeated|runs? of|any) (white)?space|whitespace",
            usual=True,
        ):
            yield lambda value: value == " ".join(value.split())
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
        if self.promised or self.wording.says(r"roman|expression|encoded|\bdecod|pars(e|ing)"):
            if not self.wording.says(r"lower-?case (\w+ )?letters|any string") or any(
                re.search(r"[^a-z ]", value) for value in column
            ):
                yield lambda value: value in column

    def _alphabet(self, column: list[Any]) -> str:
        seen, says = _letters(column), self.wording.says
        extra = ""
        if re.search("[a-z]", seen) and len(set(seen.lower()) & set(string.ascii_lowercase)) > 3:
            extra += string.ascii_lowercase if not says(r"\bhex|only|consist") else ""
            if extra and (
                re.search("[A-Z]", seen)
                or says(r"upper|capital|\bcase\b(?<!lower case)(?<!lower-case)(?<!in case)|insensitive")
            ):
                extra += string.ascii_uppercase
            extra += (
                ",.!" * says(r"punctuation|non-(letter|alpha)|other characters")
                + " " * says(r"spaces|words")
                + "019" * says("digit|alphanumeric")
            )
        return "".join(sorted(set(seen + extra))) or "ab"

    def _vary(self, value: Any, column: list[Any]) -> Any:
        pick, chance = self.random.choice, self.random.random()
        if isinstance(value, bool):
            return chance < 0.5
        if _is_number(value):
            pool = [each for each in column if _is_number(each)] or [value]
            mark = pick(self.marks or [1]) * pick((1, 1, 1, 2, 3, 5, 19)) + pick((0, 0, 0, 1, -1))
            options = [
                value + 1,
                value - 1,
                -value,
                pick(pool),
                pick((0, 1, 2)),
                self.random.randint(-9, 20),
                self.random.randint(0, 99),
                mark,
                mark,
            ]
            if isinstance(value, float):
                options += [round(self.random.uniform(min(pool), max(pool)), 2)] * 4
            return type(value)(pick(options))
        if isinstance(value, str):
            return self._vary_text(value, [each for each in column if isinstance(each, str)])
        if isinstance(value, dict) and value:
            key, rest = (
                pick(list(value)),
                [each for other in column if isinstance(other, dict) for each in other.values()],
            )
            records = all(isinstance(other, dict) and other.keys() == value.keys() for other in column)
            if chance < 0.2 and not records and all(map(_is_number, rest)):
                return {other: value[other] for other in value if other != key}
            pool = [other[key] for other in column] if records else rest
            return value | {key: value[key] if self.wording.says("graph|node|tree") else self._vary(value[key], pool)}
        if isinstance(value, list | tuple):
            return type(value)(self._vary_items(list(value), column, record=isinstance(value, tuple)))
        return value

    def _vary_items(self, items: list[Any], column: list[Any], *, record: bool) -> list[Any]:
        pick, rows = self.random.choice, [row for row in column if isinstance(row, list | tuple)]
        pool = [each for row in rows for each in row]
        if not pool:
            return items
        at = self.random.randrange(len(items)) if items else 0
        if items and len(set(map(len, rows))) == 1 and (record or len(set(map(type, items))) > 1):
            return [*items[:at], self._vary(items[at], [row[at] for row in rows]), *items[at + 1 :]]
        words = isinstance(pool[0], str) and self.wording.says(r"token|operat|command|instruction|direction|one of")
        fresh = [pick(pool) if words else self._vary(pick(pool), pool) for _ in range(self.random.randint(1, 7))]
        options = [
            fresh,
            fresh,
            items[:at] + fresh[:1] + items[at + 1 :],
            items + fresh[:2],
            items[:at] + items[at + 1 :],
        ]
        options += [
            items[::-1],
            self.random.sample(items, len(items)),
            items + items[at : at + 1],
            items[:1],
            [],
            fresh[:1] * 3,
        ]
        if all(map(_is_number, pool)):
            options += [sorted(fresh), sorted(items + fresh), [-abs(each) - 1 for each in fresh]]
        return pick(options)

    def _vary_text(self, text: str, column: list[str]) -> str:
        pick, alphabet = self.random.choice, self._alphabet(column)
        at, other = self.random.randint(0, len(text)), pick(column or [text])
        fresh = "".join(
            self.random.choices(self.random.sample(alphabet, min(len(alphabet), 4)), k=self.random.randint(1, 8))
        )
        options = [
            fresh,
            other,
            text[:at] + pick(alphabet) + text[at:],
            text[:at] + pick(alphabet) + text[at + 1 :],
            text[:at] + text[at + 1 :],
        ]
        options += [
            text[:at],
            text[at:],
            text + other,
            text[::-1],
            text[:1],
            "",
            text[: at + 1] + text[at:],
            text.title(),
            text.upper(),
        ]
        options += [f"{text} {other}", f"{text}  {other}", f" {text} "]
        return pick([option for option in options if set(option) <= set(alphabet)])

    def _vary_stdin(self, text: str) -> str:
        """Change the numbers that do not count what follows, or the letters."""
        lines = [line.split(" ") for line in text.splitlines()]
        counts = {str(len(line)) for line in lines} | {str(len(lines) - skip) for skip in (1, 2)}
        pool = [int(word) for seed in self.columns[0] for word in re.findall(r"(?<!\S)-?\d{1,18}(?!\S)", seed)]
        signed = min(pool, default=0) < 0 or self.wording.says(r"(?<!non-)negative")
        for row, line in enumerate(lines):
            for at, word in enumerate(line):
                header = row == 0 and len(lines) > 1 and (word in counts or len(line) > 1)
                if re.fullmatch(r"-?\d{1,18}", word) and not header and self.random.random() < 0.5:
                    new = self._vary(int(word), pool)
                    line[at] = str(new if signed else min(max(new, min(pool)), max(pool)))
                elif word.isalpha() and len(lines) == 1 and self.random.random() < 0.5:
                    line[at] = (
                        self._vary_text(
                            word, [each for seed in self.columns[0] for each in seed.split() if each.isalpha()]
                        )
                        or word
                    )
        return "\n".join(map(" ".join, lines)) + "\n"

    def inputs(self) -> list[Case]:
        known, made = set(map(str, self.seeds)), list(self.seeds)
        structured = self.promised or self.wording.says(r"(?<!return the )sorted|distinct|graph|edges|index|quer")
        for _ in range(INPUTS * 8 if self.columns else 0):
            seed = self.random.choice(made if self.random.random() < 0.5 else self.seeds)
            if seed.name == PROGRAM:
                if structured:
                    break
                case = Case(PROGRAM, (self._vary_stdin(seed.args[0]),))
            else:
                changed = self.random.randrange(len(self.columns))
                args = [
                    self._vary(value, self.columns[at]) if at == changed or self.random.random() < 0.3 else value
                    for at, value in enumerate(seed.args)
                ]
                case = Case(seed.name, tuple(args), seed.named)
            if (
                str(case) not in known
                and len(str(case)) < 400
                and (seed.name == PROGRAM or all(self._holds(rule, case.args) for rule in self.rules))
            ):
                known.add(str(case))
                made.append(case)
                if len(made) >= len(self.seeds) + INPUTS:
                    break
        return sorted(made[len(self.seeds) :], key=lambda case: len(str(case)))
