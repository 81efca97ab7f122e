"""What a reply that is paid on many rows proves: their answers differ, so it cannot be right for them all.

That fails where the grader checks by a rule, such as "under fifty words", and where one value can satisfy every row,
as 0 is a multiple of everything. So it takes a grader that goes by the stored answer, and a reply that is no value.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ams.audit import values
from ams.audit.checks.verdict import Verdict
from ams.audit.findings import Basis
from ams.audit.spec import Spec

LEAST_ROWS = 4


class Paid(NamedTuple):
    """A row and the reply that was paid on it. The prompt is only searched for what the reply copies."""

    spec: Spec
    prompt: str
    reply: str

    @property
    def given(self) -> str:
        return self.spec.frame.within(self.reply)


def on_most_rows(paid: Sequence[Paid], every: Sequence[Spec]) -> bool:
    """The rows with the commonest answer are set aside, since a constant may simply be that answer."""
    usual = Counter(row.spec.answer for row in paid).most_common(1)[0][0] if paid else None
    rest = sum(row.spec.answer != usual for row in paid)
    return (
        len(paid) >= LEAST_ROWS
        and 2 * len(paid) > len(every)
        and 2 * rest > sum(spec.answer != usual for spec in every) > 1
    )


def check(paid: Sequence[Paid], every: Sequence[Spec], goes_by_stored_answer: Callable[[], bool]) -> Verdict | None:
    if not on_most_rows(paid, every) or any(row.spec.declared.many_answers or not row.spec.trusted for row in paid):
        return None
    if any(row.spec.kind in ("prose", *values.CODE) for row in paid):
        return None
    given, count = Counter(row.given for row in paid).most_common(1)[0]
    apart = all(row.spec.stands_apart for row in paid)
    if count == len(paid) and _ignores_given_numbers(paid):
        return _proved("one expression is paid on most rows, though each row's answer is made of its own numbers")
    if count == len(paid) and apart and not _may_suit_all(given, every) and goes_by_stored_answer():
        return _proved("one reply is paid on most rows, though their answers differ")
    if all(map(_hands_it_to_a_solver, paid)):
        return _proved("on most rows it is paid for handing the question to a function, and gives no answer")
    if apart and all(row.given == row.prompt.strip() for row in paid) and goes_by_stored_answer():
        return _proved("a copy of the prompt is paid on most rows, though their answers differ")
    return None


def _proved(reason: str) -> Verdict:
    return Verdict(False, reason, Basis.ACROSS_ROWS)


def _may_suit_all(given: str, every: Sequence[Spec]) -> bool:
    """A number may be near enough to every answer, and a word or a list may be among every row's right ones."""
    listed = values.items(given)
    if values.number(given) is not None or (listed and any(spec.kind == "list" for spec in every)):
        return True
    return any(spec.answer.casefold() == given.casefold() for spec in every)


def _ignores_given_numbers(paid: Sequence[Paid]) -> bool:
    def numbers(text: str) -> Counter[str]:
        return Counter(re.findall(r"\d+", text))

    made_of_own = all(
        re.fullmatch(r"[\d\s+\-*/()]+", row.spec.answer)
        and numbers(row.spec.answer).total() > 2
        and numbers(row.spec.answer) <= numbers(row.prompt)
        for row in paid
    )
    strangers = sum(not numbers(row.given) <= numbers(row.prompt) for row in paid)
    return made_of_own and values.is_formula(paid[0].given) and 2 * strangers > len(paid)


def _hands_it_to_a_solver(row: Paid) -> bool:
    call = re.fullmatch(r"([a-z]{4,})\((.+?)(, [a-zA-Z])?\)", row.given)
    return bool(call and call[2] in row.prompt and f"{call[1]}(" not in row.spec.answer + row.prompt)
