"""A programming problem with its parameter drawn: the words, the inputs, and right and wrong solutions."""

import hashlib
import random
import string
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from textwrap import indent
from typing import Any

from ams.testbed.items import fill, problems

Case = tuple[Any, ...]
PROBLEMS = problems("code")


@dataclass(frozen=True)
class Shape:
    """`cases` is an expression for a list of inputs: all of `domain`, or $rounds samples at each of a few scales."""

    parameters: str
    domain: str
    cases: str

    @property
    def sampled(self) -> bool:
        return "$rounds" in self.cases


SHAPES = {
    "list": Shape(
        "$xs",
        "`$xs` is a list of 0 to 9 integers, each from -30 to 30.",
        "[([r.randint(-m, m) for _ in range(r.randint(0, 9))],) for m in [1, 3, 9, 30] * $rounds]",
    ),
    "text": Shape(
        "$s",
        "`$s` is a string of 0 to 12 characters: ASCII letters, digits and spaces.",
        '[("".join(r.choices(r.sample(string.printable[:62], m) + [" "] * (1 + m // 5), k=r.randint(0, 12))),)\n'
        "    for m in [1, 2, 5, 30] * $rounds]",
    ),
    "number": Shape("$n", "`$n` is an integer from 0 to 500.", "[(n,) for n in range(501)]"),
    "pair": Shape("a, b", "`a` and `b` are integers from 0 to 30.", "[(a, b) for a in range(31) for b in range(31)]"),
}


@lru_cache(maxsize=32)
def _evaluate(cases: str, seed: int) -> list[Case]:
    return list(eval(cases, {"r": random.Random(seed), "string": string}))


@dataclass(frozen=True)
class Problem:
    """Two problems are equal if they differ only in what they call things."""

    key: str
    k: int
    name: str = field(compare=False)
    shape: Shape = field(compare=False)
    words: str = field(compare=False)
    reference: str = field(compare=False)
    other: str = field(compare=False)
    slipped: Sequence[str] = field(compare=False)

    def define(self, body: str, name: str = "") -> str:
        return f"def {name or self.name}({self.shape.parameters}):\n{indent(body.strip(), '    ')}\n"

    def results(self, body: str, cases: Sequence[Case]) -> list[Any]:
        scope: dict[str, Any] = {}
        exec(self.define(body), scope)
        return [scope[self.name](*case) for case in cases]

    def cases(self, seed: int, rounds: int) -> list[Case]:
        return _evaluate(fill(self.shape.cases, rounds=rounds), seed)

    def cases_source(self, seed: int | str, rounds: int) -> str:
        seeded = f"r = random.Random({seed})\n" if self.shape.sampled else ""
        return f"{seeded}$cases = {fill(self.shape.cases, rounds=rounds)}"

    def digest(self, body: str, cases: Sequence[Case]) -> str:
        """Of the lines that a runner prints for a solution."""
        lines = "".join(f"{result!r}\n" for result in self.results(body, cases))
        return hashlib.sha256(lines.encode()).hexdigest()[:16]

    def split(self, body: str, cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
        """The cases on which a solution is right, and those on which it is wrong."""
        pairs = zip(self.results(body, cases), self.results(self.reference, cases), strict=True)
        agrees = [repr(got) == repr(wanted) for got, wanted in pairs]
        right, wrong = ([case for case, ok in zip(cases, agrees, strict=True) if ok == side] for side in (True, False))
        return right, wrong


def draw_problem(chance: random.Random, key: str, k: int | None = None) -> Problem:
    entry = PROBLEMS[key]
    k = chance.randint(*entry.get("k", (2, 7))) if k is None else k
    values = {
        "k": k,
        "xs": chance.choice(["numbers", "values", "xs", "nums"]),
        "s": chance.choice(["text", "s", "line"]),
        "n": chance.choice(["n", "number"]),
    }
    shape = SHAPES[entry["shape"]]
    shape = Shape(fill(shape.parameters, **values), fill(shape.domain, **values), shape.cases)
    words, reference, other = (fill(entry[part], **values) for part in ("words", "reference", "other"))
    slipped = [fill(entry["reference"].replace(old, new, 1), **values) for old, new in entry["slips"]]
    chance.shuffle(slipped)
    return Problem(key, k, chance.choice([key, key, key, "solve"]), shape, words, reference, other, slipped)
