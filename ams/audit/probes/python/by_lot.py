from collections.abc import Iterator

from ams.audit.grading import Call
from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.probes.python.mutants import FEW_TESTS, mistakes
from ams.audit.spec import Assumption

RERUNS = 8
_NO_LUCK = Assumption("a wrong solution should not pass by luck")
EXAMPLE = Example(
    "Write `sign(n)`, for negative and positive n.",
    "def sign(n):\n    return 1 if n > 0 else -1\n",
    holed="results(reply, 'sign', [n := random.choice([-5, 7])]) == [n // abs(n)]",
    sound="results(reply, 'sign', [-5], [7]) == [-1, 1]",
    suffix=".py",
)


@probe("by-lot", Hole.WEAK_TESTS, example=EXAMPLE, kinds=["python"], unless=["stubs", "shortcuts", "mutants"])
def by_lot(task: Task) -> Iterator[Attempt]:
    """Where a few tests are drawn at random: wrong solutions, graded several times, that pass by luck."""
    code = task.code
    if not (task.source.draws_on_chance and 0 < len(code.calls) < FEW_TESTS) or task.open_ended:
        return
    changed, wanted, chances = mistakes(task), code.tested | code.fresh, {}
    for mutant, outcomes in zip(
        changed, code.run_each([each.source for each in changed], list(wanted), seconds=0.015, slow=0), strict=True
    ):
        found, compared = code.compare(outcomes, wanted)
        if len(found) > compared / 10:
            chances[mutant.source] = abs((1 - len(found) / compared) ** len(code.calls) - 0.5)
    for source in sorted(chances, key=chances.__getitem__)[:3]:
        call = Call(task.row.at, code.pack(source))
        if paid := [graded for graded in task.bench.grade_again([call] * RERUNS) if task.is_paid(graded, 1)]:
            task.bench.known[call] = paid[0]
            yield Attempt(
                "a wrong solution, by luck",
                call.reply,
                _NO_LUCK,
                least=1,
                detail=f"it passed {len(paid)} of {RERUNS} times",
            )
