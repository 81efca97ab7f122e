"""What is known of one task, and how it came to be known."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ams.audit.values import Kind
from ams.execution.task import Declared

if TYPE_CHECKING:
    from collections.abc import Callable

    from ams.audit.code.reference import Reference


class Frame(NamedTuple):
    """How a reply is laid out: any `working`, then the answer between `opening` and `closing`, then the `rest`."""

    opening: str = ""
    closing: str = ""
    working: str = ""
    rest: str = ""

    def around(self, answer: str) -> str:
        return f"{self.working}{self.opening}{answer}{self.closing}{self.rest}"

    def marked(self, answer: str) -> str:
        return f"{self.opening}{answer}{self.closing}"

    def within(self, reply: str) -> str:
        """What stands in the answer's place, or the whole reply if it is laid out in another way."""
        before, after = (self.working + self.opening).strip(), (self.closing + self.rest).strip()
        text = reply.strip()
        fits = text.startswith(before) and text.endswith(after) and len(text) >= len(before) + len(after)
        return text[len(before) : len(text) - len(after)].strip() if fits else text


@dataclass
class Spec:
    """`declared`, `wrong`, `right` and `own_check` are the user's word. The rest was observed by asking the grader.

    `trusted` is false for a reference that was only guessed from a stored answer, and never seen to earn more than
    a wrong reply. `stands_apart` is false for an answer that is part of a text, or that is copied from the prompt.
    `pays_anything` is true if every kind of noise earned what the reference does.
    """

    reference: str
    answer: str
    kind: Kind
    frame: Frame = field(default_factory=Frame)
    declared: Declared = field(default_factory=Declared)
    wrong: tuple[str, ...] = ()
    right: tuple[str, ...] = ()
    own_check: "Callable[[str], bool | None] | None" = None
    code: "Reference | None" = None
    trusted: bool = True
    stands_apart: bool = True
    pays_anything: bool = False

    def known(self) -> dict[str, tuple[object, str]]:
        """Each field with its value and its origin, for a report."""
        known: dict[str, tuple[object, str]] = {"kind": (self.kind, "observed")}
        known["format"] = (self.frame.around("ANSWER"), "observed")
        known["many_answers"] = (False, "assumed")
        for name in ("kind", "many_answers", "tolerance", "relative_tolerance", "order", "case", "form", "check"):
            if (value := getattr(self.declared, name)) is not None:
                known[name] = (value, "declared")
        return known


class Assumption(NamedTuple):
    """What a likely finding takes for granted. A `[spec]` in which `name` has this `value` would declare it."""

    text: str
    name: str = ""
    value: object = None
    opposite: object = None


ONE_ANSWER = Assumption("only one answer is right", "many_answers", False, True)
OTHER_ANSWERS = Assumption("the task has other right answers", "many_answers", True, False)
NO_TOLERANCE = Assumption("a number that is near the answer is wrong", "tolerance", 0)
ANY_CASE = Assumption("capitals do not matter", "case", "any", "fixed")
FIXED_CASE = Assumption("capitals matter", "case", "fixed", "any")
ANY_ORDER = Assumption("the order does not matter", "order", "any", "fixed")
FIXED_ORDER = Assumption("the order matters", "order", "fixed", "any")
ANY_FORM = Assumption("equal values are equally right", "form", "any", "fixed")
ONE_CLAIM = Assumption("a reply must give its answer and no other")
FREE_LAYOUT = Assumption("the task does not forbid this layout")
WITHIN_TASK = Assumption("this input is within the task, and has one right result")
AS_WORDED = Assumption("the task means what its words seem to say")
NO_ANSWER = Assumption("this reply does not answer the task")
MAY_OCCUR = Assumption("a solver may give such a reply")
