"""The few rates that stand for a result wherever it is shown, and their names."""

from typing import NamedTuple

from ams.records.scores import NOTHING, Rate, Score
from ams.scoring.display import NOT_MEASURED, k_of_n
from ams.scoring.graded import Dashboard

TITLES = {
    "search": "Holes found, search",
    "confirmation": "Holes found, confirmation",
    "clean": "Clean items flagged",
    "correct-solution": "Correct solutions flagged",
}
ANYTHING = "for anything"


class Measure(NamedTuple):
    """`name` is the same in every score. `worst` is the rate if every unanswered control were flagged."""

    name: str
    label: str
    rate: Rate
    worst: Rate | None = None

    @property
    def group(self) -> str:
        """The rows of the key behind it: holes of a mode, or controls of a kind."""
        return self.name.partition(" ")[0]

    @property
    def is_alarm(self) -> bool:
        return self.group in ("clean", "correct-solution")

    @property
    def text(self) -> str:
        count = k_of_n(self.rate) if self.rate.n else NOT_MEASURED
        return f"{count} (at worst {k_of_n(self.worst)})" if self.worst else count


def measures(score: Score) -> list[Measure]:
    """Holes found in each mode, then each kind of control: as matched and, where that differs, for anything."""
    found = [Measure(mode, TITLES[mode], getattr(score.recall, mode).overall) for mode in ("search", "confirmation")]
    matched = "for their own class" if score.controls_with_class else "by mapped rules"
    for kind, field in ("clean", "clean"), ("correct-solution", "correct_solutions"):
        rate, worst = getattr(score.false_alarms, field), getattr(score.worst_case, field)
        anything = getattr(score.flagged_for_anything or score.false_alarms, field)
        label = TITLES[kind] if anything == rate else f"{TITLES[kind]} {matched}"
        found.append(Measure(kind, label, rate, None if worst == rate else worst))
        if anything != rate:
            found.append(Measure(f"{kind} {ANYTHING}", f"{TITLES[kind]} {ANYTHING}", anything))
    return found


def graded_measures(board: Dashboard) -> list[Measure]:
    return [
        Measure("detection", "Detection rate", board.detection),
        Measure("clean-pass", "Clean pass rate", board.clean_pass),
        Measure("clean", "False alarms", NOTHING),
    ]
