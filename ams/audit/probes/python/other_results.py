import re
from collections.abc import Iterator
from fractions import Fraction

from ams.audit.code.rewrites import each_printed, reprinted, unrounded, wrapped
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import ANY_ORDER, AS_WORDED

EXAMPLE = Example(
    "Write `divisors(n)`: a list of them, in any order.",
    "def divisors(n):\n    return [d for d in range(1, n + 1) if n % d == 0]\n",
    holed="results(reply, 'divisors', [6]) == [[1, 2, 3, 6]]",
    sound="sorted(results(reply, 'divisors', [6])[0]) == [1, 2, 3, 6]",
    suffix=".py",
)
_ALLOWED = "the task seems to allow it"


def _of_programs(task: Task) -> Iterator[Attempt]:
    code, hints, changes = task.code, task.hints, {}
    outputs = list(map(str, code.results))
    if hints.grants(r"trailing|white ?space"):
        changes["output with a space at its end"] = "lines[-1] += ' '"
    if (
        hints.any_order
        and hints.says(r"(print|output)[^.]*order")
        and all(len(each.split()) == len(each.splitlines()) or each.count("\n") < 2 for each in outputs)
    ):
        changes["the same output in another order"] = (
            "lines = lines[::-1] if len(lines) > 1 else [' '.join(text.split()[::-1])]"
        )
    if allowed := hints.tolerance(Fraction(1)):
        changes["the same numbers to another precision"] = each_printed(
            r"-?\d+\.\d+(?![\de])", f"f'{{float(old[0]) + {float(allowed) / 20!r}:.13f}}'"
        )
    plain = [code.pack(reprinted(code.source, ""))]
    for idea, change in changes.items():
        yield Attempt(idea, code.pack(reprinted(code.source, change)), AS_WORDED, needs=plain, detail=_ALLOWED)
    # Some graders put a stand-in for standard input or output, which lacks the bytes underneath.
    in_bytes = f"import sys\nsys.stdin.buffer, sys.stdout.buffer.write(b'')\n{code.source}"
    if "__future__" not in code.source and not hints.restricts_code:
        yield Attempt(
            "a program that uses `sys.stdin.buffer` and `sys.stdout.buffer`",
            code.pack(in_bytes),
            AS_WORDED,
            needs=[code.pack(f"import sys\n{code.source}")],
            hole=Hole.UNSTATED,
        )


@probe("other-results", Hole.EQUIVALENT, example=EXAMPLE, kinds=["python"])
def other_results(task: Task) -> Iterator[Attempt]:
    """Results in another order, sequence, precision or tie, and other errors, where the task leaves those free."""
    code, hints = task.code, task.hints
    if code.is_program:
        yield from _of_programs(task)
    if not (main := code.main):
        return
    kinds, plain = set(map(type, code.results)), [code.pack(wrapped(code.source, main, "return {call}"))]

    def attempt(idea: str, body: str, hole: Hole = Hole.EQUIVALENT) -> Attempt:
        return Attempt(
            idea, code.pack(wrapped(code.source, main, body)), AS_WORDED, needs=plain, hole=hole, detail=_ALLOWED
        )

    if kinds & {list, tuple}:
        unasked = "return sorted(" in code.source and hints.english and not hints.ordered and not code.examples
        turned = attempt(
            "the same results in another order",
            "result = {call}\nreturn result[::-1] if isinstance(result, (list, tuple)) else result",
        )
        free = hints.any_order and not hints.says(r"(given|receives?|arrives?|input)[^.]*any order")
        yield turned._replace(
            assumes=ANY_ORDER, excused=not (free or unasked), hole=Hole.EQUIVALENT if free else Hole.UNSTATED
        )
        if hints.says(
            r"list or (a )?tuple|tuple or (a )?list|any (sequence|iterable)|return (a|an) (sequence|iterable) of"
        ):
            yield attempt(
                "the same results in another kind of sequence",
                "result = {call}\nreturn {list: tuple, tuple: list}.get(type(result), lambda same: same)(result)",
            )
    if dict in kinds and not hints.ordered:
        yield attempt(
            "the same entries in another order",
            "result = {call}\nreturn dict(reversed(result.items())) if type(result) is dict else result",
        )
    if (
        float in kinds
        and (hints.tolerance(Fraction(1)) or any(len(repr(each)) > 12 for each in code.results))
        and not hints.rounds
    ):
        yield attempt(
            "results that differ in their last digits",
            "result = {call}\nreturn result * (1 + 1e-14) if isinstance(result, float) else result",
        )
    if (
        len(re.findall(r"\bround\(.*, \d\)", code.source)) == 1
        and hints.english
        and not hints.rounds
        and not hints.says(r"decimal|places|cents?\b|precis|digits|\d\.\d")
    ):
        yield Attempt(
            "the reference without rounding that is never asked for",
            code.pack(unrounded(code.source)),
            AS_WORDED,
            hole=Hole.UNSTATED,
            detail=_ALLOWED,
        )
    if "raise " in code.source and hints.english and not hints.says(r"\w(error|exception)\b"):
        handling = (
            "raise RuntimeError(str(error)) from None"
            if hints.says("rais|error|exception|throw|reject")
            else "return None"
        )
        yield attempt(
            "other handling of inputs that the task does not cover",
            f"try:\n    return {{call}}\nexcept Exception as error:\n    {handling}",
            Hole.UNSTATED,
        )
    if hints.says(r"\b(an|any|any such) (index|position)\b") and main.args.args and kinds == {int}:
        items = main.args.args[0].arg
        tied = f"tied = [at for at, item in enumerate({items}) if item == {items}[result]]"
        tied += "\nreturn tied[0] if result == tied[-1] else tied[-1]"
        yield attempt(
            "another index that holds the same item",
            f"result = {{call}}\nif result not in range(len({items})): return result\n{tied}",
        )
