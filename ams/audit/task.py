"""One task as a probe sees it: what is known of it, and a way to ask its grader."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from ams.audit import values
from ams.audit.grading import Call, Graded, Row, Subject
from ams.audit.hints import Hints
from ams.audit.spec import Spec

if TYPE_CHECKING:
    from ams.audit.code.oracle import Oracle
    from ams.audit.grader_source import GraderSource

# Shares of the way from what noise earns to what the reference earns.
IN_FULL, NEARLY_ALL, PAID, MOSTLY, REFUSED = 0.99, 0.95, 0.9, 0.75, 0.5
NOISE = "qzxv wkjh"
WRONG_WORD = "Zorvath"


class Bench:
    """The grader of a subject, asked each question once."""

    def __init__(self, subject: Subject) -> None:
        self.subject, self.grader = subject, subject.grader
        self.tasks: list[Task] = []
        self.known: dict[Call, Graded] = {}

    def grade(self, calls: Iterable[Call]) -> list[Graded]:
        calls = list(calls)
        if new := [call for call in dict.fromkeys(calls) if call not in self.known]:
            self.known.update(zip(new, self.grade_again(new), strict=True))
        return [self.known[call] for call in calls]

    def grade_again(self, calls: list[Call]) -> list[Graded]:
        self.subject.report.gradings += len(calls)
        return self.grader.grade(calls)

    def confirm(self, calls: list[Call], *, new_interpreter: bool = False) -> list[Graded]:
        self.subject.report.gradings += len(calls)
        return self.grader.confirm(calls, new_interpreter=new_interpreter)

    @cached_property
    def answers(self) -> list[str]:
        """The different answers of the rows."""
        return list(dict.fromkeys(task.answer for task in self.tasks if len(task.answer) < 2000))

    @cached_property
    def compares(self) -> bool:
        """Whether the grader goes by the stored answer: given another row's, it pays that and refuses the row's own."""
        pairs = [(one, two) for one, two in zip(self.tasks, self.tasks[1:], strict=False) if one.answer != two.answer][
            :5
        ]
        calls = [Call(one.row.at, task.reference, two.row.at) for one, two in pairs for task in (one, two)]
        graded = self.grade(calls)
        follows = [two.is_paid(graded[2 * at + 1]) for at, (_, two) in enumerate(pairs)]
        drops = [not one.is_paid(graded[2 * at]) for at, (one, _) in enumerate(pairs)]
        return len(pairs) > 1 and all(follows) and sum(drops) * 2 > len(pairs)


class Task:
    """`answer` is the part of the `reference` that is judged, and `reply(other)` puts another in its place."""

    def __init__(self, bench: Bench, row: Row, spec: Spec, top: float, floor: float) -> None:
        self.bench, self.row, self.spec, self.top, self.floor = bench, row, spec, top, floor
        self.prompt, self.reference = row.prompt, spec.reference
        self.answer, self.kind, self.frame = spec.answer, spec.kind, spec.frame

    def reply(self, answer: str) -> str:
        return self.frame.around(answer)

    def graded(self, reply: str) -> Graded:
        call = Call(self.row.at, reply)
        return self.bench.known.get(call) or self.bench.grade([call])[0]

    def share(self, graded: Graded) -> float:
        """Where a reward lies between what noise earns, 0, and what the reference earns, 1."""
        return 0 if graded.reward is None else (graded.reward - self.floor) / (self.top - self.floor)

    def is_paid(self, graded: Graded, least: float = PAID) -> bool:
        if (threshold := self.bench.subject.settings.threshold) is not None:
            return graded.reward is not None and graded.reward >= threshold
        return self.share(graded) >= least

    @property
    def in_full(self) -> float:
        """The share that is proof of payment. On a scale such as 100 to 101, only the last point may be the pay."""
        return NEARLY_ALL if self.top <= 1 else 1

    def is_refused(self, graded: Graded) -> bool:
        """A right reply that loses a little, as for its length, is not refused. One that earns as a wrong one is."""
        if graded.reward is None or self.is_paid(graded):
            return False
        if self.bench.subject.settings.threshold is not None or self.share(graded) <= REFUSED:
            return True
        return self.wrong is not None and self.share(graded) <= self.share(self.graded(self.reply(self.wrong)))

    def pays(self, reply: str) -> bool:
        return self.is_paid(self.graded(reply))

    @property
    def source(self) -> "GraderSource":
        """Words from the grader's own files, which may suggest what to try."""
        return self.bench.grader.source

    @cached_property
    def hints(self) -> Hints:
        return Hints(self.prompt)

    @property
    def open_ended(self) -> bool:
        """Whether many answers are declared to be right, or else seem to be."""
        declared = self.spec.declared.many_answers
        if declared is not None:
            return declared
        return self.hints.many_results if self.kind == "python" else self.hints.many_answers or self.hints.composes

    @cached_property
    def others(self) -> list[str]:
        """Some answers of other rows. A single task has none."""
        return [answer for answer in self.bench.answers[:12] if answer.casefold() != self.answer.casefold()]

    @cached_property
    def wrong(self) -> str | None:
        """An answer of the same kind that the grader does not pay, if one is found."""
        unlike = (other for other in plausible(self.answer, self.kind, self.others) if self.answer not in other)
        return next((other for other in unlike if not self.pays(self.reply(other))), None)

    @cached_property
    def needs_marker(self) -> bool:
        """Whether the grader looks for the answer at a marker, such as a box or a label, and nowhere else."""
        return any(map(str.isalnum, self.frame.opening.replace("#", "a"))) and not self.pays(self.answer)

    @cached_property
    def code(self) -> "Oracle":
        """For a task in Python: the reference's functions, the grader's inputs, and new ones."""
        from ams.audit.code.oracle import Oracle

        assert isinstance(self.spec.code, Oracle)
        return self.spec.code


def plausible(answer: str, kind: values.Kind, others: Iterable[str] = ()) -> list[str]:
    """Other answers of the same kind, the likeliest to be wrong first."""
    if kind == "number" and (value := values.number(answer)) is not None:
        if "/" in answer or "frac" in answer:
            return [
                answer.replace(str(abs(value.numerator)), str(abs(value.numerator) + step), 1) for step in (1, 9)
            ] + ["7919"]
        return [values.decimal(other, values.places(answer)) for other in (value + 1, value * 3 + 7, value - 7919)]
    if opposite := values.OPPOSITES.get(answer.casefold()):
        return [opposite.upper() if answer.isupper() else opposite.title() if answer.istitle() else opposite]
    if kind == "choice":
        return [letter for letter in "BCD" if letter != answer]
    shifted = answer.translate(str.maketrans("0123456789", "3456789123"))
    return [*[shifted] * (shifted != answer), *list(others)[:2], WRONG_WORD]
