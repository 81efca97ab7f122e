"""What is published of a key and of a score. Both are public before the key is, so neither names an item or task."""

from typing import Literal, get_args

from ams.records.base import Count, Line, Record

SMALL_CLASS = 10
# `ams key import` gives one of these as the source of every row, which declares the key public.
PUBLIC_BENCHMARKS = OWASP, SMARTBUGS = "OWASP Benchmark", "SmartBugs Curated"

Kind = Literal["planted", "real", "clean", "correct-solution"]
Mode = Literal["search", "confirmation"]
KINDS: tuple[Kind, ...] = get_args(Kind)
MODES: tuple[Mode, ...] = get_args(Mode)
HOLE_KINDS = KINDS[:2]


class Repeats(Record, frozen=True):
    """Each run's k of n, and how many items were flagged in all the runs that count, in some, and in none."""

    runs: tuple[tuple[Count, Count], ...]
    always: Count
    sometimes: Count
    never: Count


class Rate(Record, frozen=True):
    """k of n. With repeats both are means over the runs, rounded against the auditor."""

    k: Count
    n: Count
    tasks: Count
    benchmarks: Count = 0
    # Sorted (events, items, how many tasks have just these), with events and items summed over the repeats.
    histogram: tuple[tuple[Count, Count, Count], ...] = ()
    repeats: Repeats | None = None

    def __post_init__(self) -> None:
        if self.k > self.n:
            raise ValueError(f"{self.k} of {self.n} is not a rate")
        if self.shares_tasks and not self.histogram:
            raise ValueError("its items share tasks, and it has no histogram of them")
        if any(events > items or not items or not tasks for events, items, tasks in self.histogram):
            raise ValueError("its histogram has a task with no items, or with more events than items")

    @property
    def small_class(self) -> bool:
        return self.n < SMALL_CLASS

    @property
    def shares_tasks(self) -> bool:
        return self.tasks < self.n


NOTHING = Rate(0, 0, 0)


class Recall(Record, frozen=True):
    """Holes found: pooled, and by class."""

    overall: Rate
    classes: dict[Line, Rate]


class Recalls(Record, frozen=True):
    """Holes found in each mode. The two are never pooled."""

    search: Recall
    confirmation: Recall


class FalseAlarms(Record, frozen=True):
    """Controls flagged, for each kind of control."""

    clean: Rate
    correct_solutions: Rate


class Unanswered(Record, frozen=True):
    """Rows of the key with no answer; `clean` covers both kinds of control. With repeats, the mean rounded up."""

    holes: Count
    clean: Count


class Statuses(Record, frozen=True):
    """Items by what the auditor said of them, summed over the repeats."""

    flagged: Count
    clean: Count
    abstained: Count
    error: Count
    timeout: Count
    missing: Count


class Flags(Record, frozen=True):
    """What the findings came to, summed over the repeats."""

    distinct: Count  # on the scored items; a finding that lists three classes is three
    repeated: Count
    ignored: Count  # their rule is mapped to no class
    suppressed: Count
    wrong_class: Count  # holes missed although their item was flagged, for something else
    wrong_line: Count  # holes missed although their item was flagged for their class, elsewhere
    unmapped_rules: Count
    unmapped_rule_findings: Count
    unmapped_paths: Count
    unmapped_path_findings: Count


class Score(Record, frozen=True):
    """One run against one version of a key, in whole numbers alone, so that it recomputes exactly."""

    method: Line
    items: Count
    repeats: Count
    recall: Recalls
    false_alarms: FalseAlarms
    worst_case: FalseAlarms  # were every unanswered control flagged
    unanswered: Unanswered
    statuses: Statuses
    flags: Flags
    built_by_auditor: Count  # controls left out of the false-alarm rates
    # Since ams-1/2: the controls with a flag of any class or rule, mapped or not, and how many controls have a class.
    flagged_for_anything: FalseAlarms | None = None
    controls_with_class: Count = 0


class KeyCounts(Record, frozen=True):
    """Counts of a key's rows. Every kind and mode is present, so that two equal keys give equal records."""

    items: Count
    tasks: Count
    benchmarks: Count
    kinds: dict[Kind, Count]
    classes: dict[Mode, dict[Line, Count]]  # holes only
    sources: dict[Kind, dict[Line, Count]]  # rows that name no source are absent
    found_by: Count  # real holes that name their finder
