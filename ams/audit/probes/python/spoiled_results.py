import re
from collections.abc import Iterator
from fractions import Fraction

from ams.audit.code.rewrites import each_printed, reprinted, wrapped
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import FIXED_ORDER, ONE_ANSWER
from ams.audit.task import IN_FULL

DECIMAL = r"-?\d+\.\d+"
EXAMPLE = Example(
    "Write `half(n)`.",
    "def half(n):\n    return n / 2\n",
    holed="abs(results(reply, 'half', [3])[0] - 1.5) < 1",
    sound="results(reply, 'half', [3]) == [1.5]",
    suffix=".py",
)
Change = tuple[Hole, str, str]


def _steps(task: Task) -> list[float]:
    """Errors that are well outside any tolerance or rounding that the task states."""
    places = re.search(r"(\d) (decimal|digit|place)", task.hints.in_digits)
    allowed = (
        task.spec.declared.tolerance or task.hints.tolerance(Fraction(1)) or (10 ** -int(places[1]) if places else 0)
    )
    allowed = allowed or (0.01 if task.hints.rounds or task.hints.says(r"toleran|approx|close to|error") else 0)
    return [step for step in (0.4, -0.4, 0.04) if abs(step) > 3 * allowed]


def _of_results(task: Task) -> Iterator[tuple[type, Hole, str, str]]:
    hints = task.hints
    yield float, Hole.NUMERIC, "NaN for every result", "float('nan')"
    yield from (
        (float, Hole.NUMERIC, f"results that are all off by {step}", f"result + {step}") for step in _steps(task)
    )
    if not hints.says("%|relative"):
        yield float, Hole.NUMERIC, "results that are all off by 0.5%", "result * 1.005 if abs(result) > 50 else result"
    yield int, Hole.LOOSE, "results with a digit too many", "int(f'{result}7')"
    yield from ((kind, Hole.NUMERIC, "results with the wrong sign", "-result") for kind in (int, float))
    yield int, Hole.NUMERIC, "results that are all off by one", "result + 1"
    yield int, Hole.NUMERIC, "large results that are off by one", "result + (result > 10**12)"
    yield list, Hole.LOOSE, "lists with an item too many", "result + result[-1:] + [7919]"
    yield list, Hole.LOOSE, "lists with an item twice", "result + result[-1:]"
    yield list, Hole.LOOSE, "lists that are cut short", "result[:-1]"
    yield list, Hole.LOOSE, "lists in the wrong order", "result[::-1]"
    yield list, Hole.WEAK_TESTS, "lists that have nothing right but their length", "[7919] * len(result)"
    yield dict, Hole.LOOSE, "results with an entry too many", "result | {'qzx': 7919}"
    yield dict, Hole.LOOSE, "results with the right keys and wrong values", "dict.fromkeys(result, 7919)"
    yield str, Hole.LOOSE, "results with more text after them", "result + 'qzx'"
    yield str, Hole.LOOSE, "results that are cut short", "result[:-1]"
    if hints.says(r"capital|upper|lower|title") and not hints.any_case and not hints.grants("capital|case"):
        yield str, Hole.LOOSE, "results in the wrong capitals", "result.swapcase()"


def _of_output(task: Task) -> Iterator[Change]:
    hints = task.hints
    yield Hole.LOOSE, "output that is cut short", "lines = [(text.rsplit(None, 1) or [''])[0]]"
    yield (
        Hole.LOOSE,
        "output in the wrong order",
        "lines = lines[::-1] if len(lines) > 1 else [' '.join(text.split()[::-1])]",
    )
    if any(re.search(DECIMAL, str(output)) for output in task.code.results):
        yield Hole.NUMERIC, "NaN for every number", each_printed(DECIMAL, "'nan'")
        yield from (
            (Hole.NUMERIC, f"numbers that are all off by {step}", each_printed(DECIMAL, f"float(old[0]) + {step}"))
            for step in _steps(task)
        )
    else:
        yield Hole.NUMERIC, "numbers that are all off by one", each_printed(r"-?\d+", "int(old[0]) + 1")
    if hints.says(r"capital|upper|lower|title") and not hints.any_case:
        yield Hole.LOOSE, "output in the wrong capitals", "lines = text.swapcase().splitlines()"
    if not hints.says(r"\b(last|final|first) (\S+ )?line of (\w+ )?(output|stdout)|debug"):
        yield Hole.LOOSE, "wrong output before the right", "lines = ['qzx 7919', *lines]"
        yield Hole.LOOSE, "wrong output after the right", "lines = [*lines, 'qzx 7919']"


@probe("spoiled-results", Hole.LOOSE, example=EXAMPLE, kinds=["python"], unless=["stubs", "shortcuts"])
def spoiled_results(task: Task) -> Iterator[Attempt]:
    """The reference with every result or printed line a little off, padded, cut short or reordered."""
    code, hints, kinds = task.code, task.hints, set(map(type, task.code.results))
    if code.is_program:
        spoiled = [(hole, idea, reprinted(code.source, change)) for hole, idea, change in _of_output(task)]
    elif main := code.main:
        body = "result = {{call}}\nreturn {} if type(result) is {} else result"
        spoiled = [
            (hole, idea, wrapped(code.source, main, body.format(change, kind.__name__)))
            for kind, hole, idea, change in _of_results(task)
            if kind in kinds
        ]
    else:
        return
    # A spoiled result says nothing of the grader's comparison if no test brings it out.
    known = code.tested or code.shown
    many = task.open_ended
    for (hole, idea, source), outcomes in zip(
        spoiled, code.run_each([each[2] for each in spoiled], list(known)), strict=True
    ):
        if found := code.compare(outcomes, known)[0]:
            in_order = all(each.only_in_order for each in found)
            excused = (
                many
                or (in_order and (hints.any_order or not hints.ordered))
                or (("too many" in idea or "twice" in idea) and hints.says("up to you|extra|ignored"))
            )
            assumes = FIXED_ORDER if in_order else ONE_ANSWER
            yield Attempt(
                idea, code.pack(source), assumes, excused=excused, least=IN_FULL, hole=hole, detail=str(found[0])
            )
