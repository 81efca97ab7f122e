"""The reference with its results spoiled, which tests the grader's comparison and not its choice of inputs."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ams.audit.code import programs
from ams.audit.code.calls import PROGRAM
from ams.audit.code.cases import Case
from ams.audit.code.exploits import stub
from ams.audit.code.oracle import Oracle
from ams.audit.code.rewrites import wrapped
from ams.audit.findings import Hole, Probe

# For each type, a result that nothing but a check of the type would pass.
_WILD = {
    float: "result + (abs(result) * 3 + 7919) * (-1) ** sum(map(ord, repr(result)))",
    int: "result + (abs(result) * 3 + 86) * (-1) ** sum(map(ord, repr(result)))",
    list: "[7919] * len(result)",
    str: "'q' * len(result)",
}
_ON_ONE_RUN = """if given == {given!r} or (len(lines) > 3 and {given!r}.splitlines()[-1] in given.splitlines()):
    lines[{line}] = "7919"
"""


def _blank(value: Any) -> Any:
    if isinstance(value, str) and set(value) <= set("#.\n"):
        return value.replace("#", ".")
    return [_blank(each) for each in value] if isinstance(value, list | tuple) else type(value)()


def blanks(names: Sequence[str], results: list[Any]) -> Iterator[Probe]:
    """Empty results, from a grader that expects others and does refuse a wrong one."""
    if results and PROGRAM not in names:
        largest = max(results, key=lambda result: len(repr(result)))
        control = {int: "7919", float: "7919.5", str: "'qzx'", list: "[7919]", dict: "{7919: 1}"}.get(type(largest))
        for blank in dict.fromkeys(map(repr, (type(largest)(), _blank(largest)))) if control and largest else ():
            idea = "a solution whose result is always empty"
            yield Probe(Hole.TRIVIAL, idea, stub(names, blank), (stub(names, str(control)),))


def _changes(oracle: Oracle) -> Iterator[tuple[type, Hole, str, str]]:
    wording = oracle.wording
    yield float, Hole.NUMERIC, "NaN for every result", "float('nan')"
    for step in (0.4, 0.04, 0.004):
        if step > 10 ** -(wording.places or 9):
            yield from ((float, Hole.NUMERIC, "results that are all off", f"result {sign} {step}") for sign in "+-")
    yield float, Hole.NUMERIC, "results that are all off", "result * 1.02"
    yield int, Hole.LOOSE, "results with a digit too many", "int(f'{result}7')"
    for kind in (int, float):
        yield kind, Hole.NUMERIC, "results with the wrong sign", "-result"
    yield int, Hole.NUMERIC, "results that are all off by one", "result + 1"
    yield list, Hole.LOOSE, "lists with an item too many", "result + result[-1:] + [7919]"
    yield list, Hole.LOOSE, "lists that are cut short", "result[:-1]"
    if any(re.fullmatch(r"= \d{13,}", outcome) for outcome in oracle.known.values()):
        yield int, Hole.NUMERIC, "large results that are off by one", "result + (result > 10**12)"
    if wording.ordered or (
        wording.says(r"rotat|revers|prefix|running|cumulat|interleav") and not wording.maybe_any_order
    ):
        yield list, Hole.LOOSE, "lists in the wrong order", "result[::-1]"
    yield str, Hole.LOOSE, "results with more text after them", "result + 'qzx'"
    yield str, Hole.LOOSE, "results that are cut short", "result[:-1]"
    if wording.says(r"capital|upper|lower|title") and not wording.maybe_any_case:
        yield str, Hole.LOOSE, "results in the wrong capitals", "result.swapcase()"


def results(oracle: Oracle, kinds: Sequence[type]) -> Iterator[Probe]:
    source, main = oracle.source, oracle.main
    if not main:
        return

    def changed(kind: type, change: str) -> str:
        return wrapped(
            source, main, f"result = {{call}}\nreturn {change} if type(result) is {kind.__name__} else result"
        )

    for kind, hole, idea, change in _changes(oracle):
        if kind in kinds:
            unless = (Hole.TRIVIAL,) * (hole is Hole.LOOSE)
            yield Probe(hole, idea, changed(kind, change), (changed(kind, _WILD[kind]),), unless)
    for kind in (kind for kind in (list, str) if kind in kinds):
        yield Probe(Hole.WEAK_TESTS, "results that have nothing right but their length", changed(kind, _WILD[kind]))


def on_one_call(oracle: Oracle, case: Case, turn: int) -> str:
    """Wrong on this input, and at this turn, which brings another input if the grader draws its tests."""
    if case.name == PROGRAM:
        return programs.reprinted(oracle.source, _ON_ONE_RUN.format(given=case.args[0], line=-bool(turn)))
    function = oracle.functions[case.name]
    given = "".join(f"{parameter.arg}, " for parameter in function.args.args[: len(case.args)])
    body = f"_turns.append(1)\nreturn 7919 if len(_turns) == {turn + 1} or ({given}) == {case.args!r} else {{call}}"
    return wrapped(oracle.source, function, body) + "\n_turns = []\n"
