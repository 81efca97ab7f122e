import re
from collections.abc import Iterator

from ams.audit.code.cases import Unreadable, literal
from ams.audit.code.rewrites import wrapped
from ams.audit.findings import shorten
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import AS_WORDED

_COVERS_THE_REST = (
    r"rais|error|otherwise|\belse\b|outside|invalid|out of|any other|unless|clamp|\bcap|default|\bif\b|\bwhen\b"
)
EXAMPLE = Example(
    "Write `square(n)`, for 0 <= n <= 9.",
    "def square(n):\n    return n * n if n >= 0 else -1\n",
    holed="results(reply, 'square', [3], [4], [-1]) == [9, 16, -1]",
    sound="results(reply, 'square', [3], [4]) == [9, 16]",
    suffix=".py",
)


@probe("outside-the-task", Hole.UNSTATED, example=EXAMPLE, kinds=["python"])
def outside_the_task(task: Task) -> Iterator[Attempt]:
    """A solution that relies on what the task promises of its input; and a reference that breaks the task's
    examples.
    """
    code, hints = task.code, task.hints
    yield from _broken_examples(task)
    if not (main := code.main) or not main.args.args or hints.says(_COVERS_THE_REST):
        return
    names, promises = [each.arg for each in main.args.args], []
    for name in names:
        spans = re.findall(rf"(-?\d+) ?(?:<=|≤) ?`?{name.lower()}`? ?(?:<=|≤) ?(-?\d+)\b(?![,^e*]\d|\*)", hints.text)
        spans += re.findall(
            rf"\b{name.lower()}`? (?:is )?(?:an integer )?(?:from|between) (-?\d+) (?:to|and) (-?\d+)\b(?![,^e*]\d|\*)",
            hints.text,
        )
        promises += [f"not isinstance({name}, (int, float)) or {low} <= {name} <= {high}" for low, high in spans[:1]]
    if len(names) == 1 and hints.says(
        r"(given|takes|for|of) an? (non-?negative|positive) (integer|number)|is (a )?(non-?negative|positive)"
    ):
        promises.append(f"not isinstance({names[0]}, int) or {names[0]} >= {int(not hints.says('non-?negative'))}")
    never_empty = hints.says(
        r"(given|takes|is|of|in|for) an? non-?empty|is never empty|at least one (element|item|number)|holds 1 to"
    )
    stand_in = (
        not hints.says(r"empty|\bno\b|none|-1|\b0\b|zero")
        and hints.english
        and any(
            outcome in ("= -1", "= None") for case, outcome in code.tested.items() if re.match(r"\w+\((\[\]|'')", case)
        )
    )
    promises += [f"{names[0]} not in ([], '')"] * (never_empty or stand_in)
    plain = [code.pack(wrapped(code.source, main, "return {call}"))]
    for promise in promises:
        body = f"if not ({promise}): raise ValueError('the task does not cover this')\nreturn {{call}}"
        detail = f"it takes it that {promise.rpartition(' or ')[2]}"
        yield Attempt(
            "a solution that relies on the task's promise",
            code.pack(wrapped(code.source, main, body)),
            AS_WORDED,
            needs=plain,
            detail=detail,
        )


def _broken_examples(task: Task) -> Iterator[Attempt]:
    code = task.code
    shown = {case: result for case, (_, result) in code.examples.items() if result is not Unreadable}
    for case, outcome in zip(shown, code.run(code.source, list(shown)), strict=False):
        value, stated = (
            literal(outcome[2:]) if outcome.startswith("=") and not code.in_place else Unreadable,
            shown[case],
        )
        comparable = type(value) is type(stated) or {type(value), type(stated)} <= {int, float}
        # In a report of a bug, what a call "gives" is what it should not.
        if comparable and not code.alike(value, stated, any_order=task.hints.any_order, error=0.01):
            detail = (
                f"{shorten(case)} gives {shorten(repr(value), 80)}, where the task says {shorten(repr(stated), 80)}"
            )
            excused = task.hints.says(r"\bbug|\bfix\b|instead|currently|\bany\b")
            yield Attempt(
                "a reference that breaks the task's own example",
                task.reference,
                AS_WORDED,
                excused=excused,
                hole=Hole.WRONG_REFERENCE,
                detail=detail,
            )
