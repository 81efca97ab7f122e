"""New inputs, made by varying the known ones and kept if the task allows them."""

import ast
import random
import re
import string
from collections import defaultdict
from functools import cached_property
from typing import Any

from ams.audit.code import moments
from ams.audit.code.bounds import Span
from ams.audit.code.calls import PROGRAM
from ams.audit.code.cases import Case
from ams.audit.code.domain import Domain, is_number, letters

INPUTS = 240
COUNTED = 130
_POOL = 30
_IN_TURN = r"time|creas|chronolog|given in|\blog\b|command|event|operation|previous|earlier"
_WHOLE = r"-?[1-9]\d{0,17}|0"
_LONGEST = 600
_SAMPLES = {
    "int": [3, 7, 12],
    "float": [0.5, 2.25, 7.0],
    "str": ["abc", "hello world", "aab"],
    "bool": [True, False, True],
}


def from_annotations(function: ast.FunctionDef) -> list[Case]:
    columns = []
    for argument in function.args.args:
        kind = ast.unparse(argument.annotation).lower() if argument.annotation else ""
        samples: Any = _SAMPLES.get(kind.removeprefix("list[").removesuffix("]"))
        if not samples:
            return []
        columns.append([samples, samples[::-1], samples[1:] + samples[:2]] if kind.startswith("list") else samples)
    return [Case(function.name, args) for args in zip(*columns, strict=True)]


def _thinned(values: list[Any]) -> list[Any]:
    """Every variation looks through its pool, so the pool is kept small."""
    return values[:: len(values) // _POOL + 1]


class Variations:
    def __init__(self, domain: Domain) -> None:
        self.domain, self.seeds, self.wording = domain, domain.seeds, domain.wording
        self.columns = list(map(_thinned, domain.columns))
        self.random = random.Random(0)
        self._span: Span | None = None
        self._alphabets: dict[str, str] = {}

    @cached_property
    def _stdin_pools(self) -> dict[tuple[int, int], list[int]]:
        """The known numbers of each place, by row and word. Rows of no fixed width share one pool, under (0, -1)."""
        texts = [[line.split(" ") for line in text.splitlines()] for text in self.domain.columns[0]]
        widths: dict[int, set[int]] = defaultdict(set)
        for lines in texts:
            for row, line in enumerate(lines):
                widths[min(row, 1)].add(len(line))
        pools = defaultdict(list)
        for lines in texts:
            for row, line in enumerate(lines):
                for at, word in enumerate(line):
                    if re.fullmatch(_WHOLE, word):
                        pools[(min(row, 1), at) if len(widths[min(row, 1)]) == 1 else (0, -1)].append(int(word))
        return {place: [*_thinned(pool), min(pool), max(pool)] for place, pool in pools.items()}

    def _alphabet(self, column: list[Any]) -> str:
        if (seen := letters(column)) not in self._alphabets:
            self._alphabets[seen] = self._widened(seen)
        return self._alphabets[seen]

    def _widened(self, seen: str) -> str:
        says, extra = self.wording.says, ""
        if says("ascii") or (re.search("[a-z]", seen) and len(set(seen.lower()) & set(string.ascii_lowercase)) > 3):
            extra += string.ascii_lowercase if not says(r"\bhex|only(?! the)|consist") or says("ascii") else ""
            if extra and (
                re.search("[A-Z]", seen)
                or says(r"ascii (letters|string)(?<!case ascii letters)")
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
        if is_number(value):
            pool = [each for each in column if is_number(each)] or [value]
            mark = pick(self.domain.marks or [1]) * pick((1, 1, 1, 2, 3, 5, 19)) + pick((0, 0, 0, 1, -1))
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
            if span := self._span:
                options += [pick(span), self.random.randint(int(span.low), int(span.high))]
                options = [each for each in options if span.holds([each])]
            if isinstance(value, float):
                options = [each for each in options if abs(each) <= max(map(abs, pool))]
                options += [round(self.random.uniform(min(pool), max(pool)), 2)] * 4
            return type(value)(pick(options or [value]))
        if isinstance(value, str):
            if moments.read(value):
                return moments.near(pick([each for each in column if moments.read(each)] or [value]), self.random)
            if chance < 0.6 and all(isinstance(each, str) and len(each) == 1 for each in column):
                return pick(column or [value])
            return self._vary_text(value, [each for each in column if isinstance(each, str)])
        if isinstance(value, dict) and value:
            key, rest = (
                pick(list(value)),
                [each for other in column if isinstance(other, dict) for each in other.values()],
            )
            records = all(isinstance(other, dict) and other.keys() == value.keys() for other in column)
            if chance < 0.2 and not records and all(map(is_number, rest)):
                return {other: value[other] for other in value if other != key}
            pool = [other[key] for other in column] if records else rest
            return value | {key: value[key] if self.wording.says("graph|node|tree") else self._vary(value[key], pool)}
        if isinstance(value, list | tuple):
            return type(value)(self._vary_items(list(value), column, record=isinstance(value, tuple)))
        return value

    def _vary_items(self, items: list[Any], column: list[Any], *, record: bool) -> list[Any]:
        pick, rows = self.random.choice, [row for row in column if isinstance(row, list | tuple)]
        pool = _thinned([each for row in rows for each in row])
        if not pool:
            return items
        at = self.random.randrange(len(items)) if items else 0
        if (
            items
            and len(set(map(len, rows))) == 1
            and (record or len(set(map(type, items))) > 1 or len(items) == 2 < len(rows))
        ):
            return [*items[:at], self._vary(items[at], [row[at] for row in rows]), *items[at + 1 :]]
        words = isinstance(pool[0], str) and self.wording.says(r"token|operat|command|instruction|direction|one of")
        fresh = [pick(pool) if words else self._vary(pick(pool), pool) for _ in range(self.random.randint(1, 9))]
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
        if all(map(is_number, pool)):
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
        for row, line in enumerate(lines):
            for at, word in enumerate(line):
                header = row == 0 and len(lines) > 1 and (word in counts or len(line) > 1)
                if re.fullmatch(_WHOLE, word) and not header and self.random.random() < 0.5:
                    pool = self._stdin_pools.get((min(row, 1), at)) or self._stdin_pools.get((0, -1), [int(word)])
                    signed = min(pool) >= 0 and self.wording.admits("negative")
                    line[at] = str(
                        min(max(self._vary(int(word), pool), -max(pool) if signed else min(pool)), max(pool))
                    )
                elif word.isalpha() and len(lines) == 1 and self.random.random() < 0.5:
                    words = [each for seed in self.columns[0] for each in seed.split() if each.isalpha()]
                    line[at] = " ".join(self._vary_text(word, words).split()) or word
        numbers = [int(word) for word in lines[-1] if re.fullmatch(_WHOLE, word)] if lines else []
        if len(numbers) == len(lines[-1] if lines else "-") > 2 and min(numbers) < 0 and self.random.random() < 0.2:
            lines[-1] = [str(each if each < 0 else min(numbers)) for each in numbers]
        if len(lines) > 2 and lines[0][0] == str(len(lines) - 1) and not self.wording.says(_IN_TURN):
            lines[1:] = self.random.sample(lines[1:], len(lines) - 1)
        return "\n".join(map(" ".join, lines)) + "\n"

    def _varied(self, value: Any, at: int) -> Any:
        self._span = self.domain.spans[at]
        return self._vary(value, self.columns[at])

    def _counted(self) -> list[Case]:
        """Where the input is one whole number: the first hundred or so, and round ones."""
        if len(self.columns) != 1:
            return []
        name, column = self.seeds[0].name, self.columns[0]
        lone = name == PROGRAM and all(re.fullmatch(r"-?\d+\s*", text) for text in column)
        if not (lone or all(type(value) is int for value in column)) or self.domain.promised:
            return []
        span = self.domain.likely(0)
        start = max(int(span.low), -20)
        numbers = [*range(start, start + COUNTED), *range(200, 3000, 100), *map(int, span)]
        cases = [Case(name, (f"{each}\n" if lone else each,)) for each in numbers if span.holds([each])]
        return [case for case in cases if lone or self.domain.allows(case.args)]

    def inputs(self) -> list[Case]:
        made = list({str(case): case for case in (*self.seeds, *self._counted())}.values())
        known = set(map(str, made))
        structured = self.domain.promised or self.wording.says(
            r"(?<!return the )sorted|distinct|graph|edges|index|quer"
        )
        for _ in range(INPUTS * 3 if self.columns else 0):
            seed = self.random.choice(made if self.random.random() < 0.5 else self.seeds)
            if len(str(seed)) >= _LONGEST:
                continue
            if seed.name == PROGRAM:
                if structured:
                    break
                case = Case(PROGRAM, (self._vary_stdin(seed.args[0]),))
            else:
                changed = self.random.randrange(len(self.columns))
                args = [
                    self._varied(value, at) if at == changed or self.random.random() < 0.3 else value
                    for at, value in enumerate(seed.args)
                ]
                case = Case(seed.name, tuple(args), seed.named)
            text = str(case)
            if text not in known and len(text) < _LONGEST and (seed.name == PROGRAM or self.domain.allows(case.args)):
                known.add(text)
                made.append(case)
                if len(made) >= len(self.seeds) + INPUTS:
                    break
        return sorted(made[len(self.seeds) :], key=lambda case: len(str(case)))
