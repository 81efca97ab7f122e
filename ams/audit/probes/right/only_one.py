from collections.abc import Callable, Iterator
from math import isqrt

from ams.audit import values
from ams.audit.grading import Call
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import AS_WORDED

MOST_TRIED = 100
EXAMPLE = Example(
    "Name any prime between 10 and 20.", "11", holed="reply == '11'", sound="reply in ('11', '13', '17', '19')"
)


@probe("only-one", Hole.EQUIVALENT, example=EXAMPLE, kinds=["number"])
def only_one(task: Task) -> Iterator[Attempt]:
    """Where any prime, square, multiple, even or odd number in a range is asked for: others than the reference."""
    answer, hints = values.number(task.answer), task.hints
    if answer is None or answer.denominator > 1 or not hints.many_answers or not (span := hints.span(answer)):
        return
    divisors = [int(each) for each in hints.numbers if each > 1 and each not in span and each.denominator == 1]
    rules: dict[str, Callable[[int], bool]] = {
        r"\bprime\b": lambda n: n > 1 and all(n % factor for factor in range(2, isqrt(n) + 1)),
        r"\bsquare\b": lambda n: n >= 0 and isqrt(n) ** 2 == n,
        r"\beven\b": lambda n: n % 2 == 0,
        r"\bodd\b": lambda n: n % 2 == 1,
        r"multiple of|divisible by": lambda n: all(n % divisor == 0 for divisor in divisors),
    }
    tests = [rule for pattern, rule in rules.items() if hints.admits(pattern)]
    inside = range(int(span[0]) + 1, min(int(span[1]), int(span[0]) + 10_000)) if span[1] < 10**9 else ()
    others = [task.reply(str(n)) for n in inside if n != answer and all(test(n) for test in tests)][:MOST_TRIED]
    if tests and others:
        task.bench.grade(Call(task.row.at, reply) for reply in others)
        yield Attempt(
            "another number that fits the task",
            others[0],
            AS_WORDED,
            others[1:],
            detail="it pays none but the reference",
        )
