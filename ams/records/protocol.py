"""The protocol of a study, as a user writes it in protocol.toml."""

import re
from typing import Annotated, Literal

from msgspec import Meta, field

from ams.records.base import Line, Record, Slug, Text
from ams.records.matching import Matching

MAX_REPEATS = 100
MAX_BENCHMARKS = 10_000
ITEM, ITEMS = "{item}", "{items}"
Share = Annotated[float, Meta(ge=0, le=1)]
Word = Annotated[str, Meta(pattern=r"^[^\x00]*$", max_length=100_000)]


class Limits(Record, frozen=True):
    """What one start of a command may use. Memory is resident memory, and threads count as processes."""

    memory_mb: Annotated[int, Meta(ge=16, le=1 << 24)] = 4096
    processes: Annotated[int, Meta(ge=8, le=1 << 20)] = 1024
    disk_mb: Annotated[int, Meta(ge=1, le=1 << 24)] = 2048


class Retries(Record, frozen=True):
    """`tries` is the most that an item gets in one `ams run`; `timeouts` of them may run out of time."""

    tries: Annotated[int, Meta(ge=1, le=20)] = 6
    timeouts: Annotated[int, Meta(ge=1, le=20)] = 2
    wait: Annotated[float, Meta(ge=0, le=3600)] | None = None
    pause_after: Annotated[int, Meta(ge=1, le=10**9)] = 10


class Auditor(Record, frozen=True):
    """With no `command`, findings come back through `ams submit`. Packages are a list, or the name of a file."""

    name: Line
    version: Line
    kind: Literal["software", "service", "model", "person"] = "software"
    command: tuple[Word, ...] = ()
    files: tuple[Word, ...] = ()
    publish_files: bool = True
    python: Line | None = None
    packages: tuple[Line, ...] | Line = ()
    without_dependencies: tuple[Line, ...] | Line = ()
    from_source: tuple[Line, ...] = ()
    image: Line | None = None
    isolation: Literal["sandbox", "none"] = "sandbox"
    network: bool = False
    secrets: tuple[Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")], ...] = ()
    timeout: Annotated[float, Meta(gt=0, le=604_800)] = 600
    output_limit_mb: Annotated[int, Meta(ge=1, le=500)] | None = None
    exit_codes: Annotated[tuple[int, ...], Meta(min_length=1)] = (0,)

    def __post_init__(self) -> None:
        if self.command and any(ITEM in word for word in self.command) == self.takes_whole_packet:
            raise ValueError(f"`command` needs either {ITEM}, to run item by item, or {ITEMS}, to run once on them all")
        if self.image and not re.fullmatch(r"(\w[\w.:/-]*@)?sha256:[0-9a-f]{64}", self.image):
            raise ValueError("`image` must be pinned, as NAME@sha256:DIGEST or as a local image's sha256:ID")
        if self.image and self.isolation == "none":
            raise ValueError('an `image` cannot be used with isolation = "none"')

    @property
    def wants_python(self) -> bool:
        return bool(self.python or self.packages or self.without_dependencies)

    @property
    def is_remote(self) -> bool:
        """Whether it rests on a service, and so can fail through no fault of its own."""
        return self.network or bool(self.secrets) or self.kind in ("service", "model")

    @property
    def takes_whole_packet(self) -> bool:
        return any(ITEMS in word for word in self.command)

    @property
    def output_limit(self) -> int:
        return (self.output_limit_mb or (256 if self.takes_whole_packet else 4)) << 20


class Sample(Record, frozen=True):
    """How many items are drawn, how often each is run, and whether the run may stop early."""

    size: Literal["all"] | Annotated[int, Meta(ge=1, le=10**9)] = "all"
    repeats: Annotated[int, Meta(ge=1, le=MAX_REPEATS)] = 1
    stop: Literal["fixed", "sequential"] = "fixed"


class Decision(Record, frozen=True):
    """The targets for the two error rates."""

    recall_at_least: Share | None = None
    false_alarms_at_most: Share | None = None

    @property
    def stated(self) -> bool:
        return self.recall_at_least is not None or self.false_alarms_at_most is not None


class Parties(Record, frozen=True):
    """Who does what, on the publisher's word."""

    tier: Literal["S", "I"] = "S"
    key_builder: Text = ""
    runner: Text = ""
    scorer: Text = ""
    conflicts: Text = ""
    fees_depend_on_results: bool | None = None


class Model(Record, frozen=True):
    """A `judge` decides whether findings count; `auditor` and `solver` make the work that is judged."""

    name: Line
    role: Line
    company: Text = ""
    version: Text = ""


class Repairs(Record, frozen=True):
    """Whether the auditor offers fixes, which must then be measured."""

    ships_fixes: bool = False


class Benchmark(Record, frozen=True):
    """One subject of a written report, and what the report is expected to find."""

    name: Line
    primary_class: Line = field(name="class")
    expected: tuple[Line, ...] = ()


class Graded(Record, frozen=True):
    """A study of written reports. The two declarations are the method's first two steps."""

    benchmarks: Annotated[tuple[Benchmark, ...], Meta(min_length=1, max_length=MAX_BENCHMARKS)]
    no_hints: bool
    ordinary_path: bool
    criteria: Annotated[tuple[Slug, ...], Meta(min_length=1, max_length=50)] = (
        "class",
        "severity",
        "exploit",
        "remediation",
    )

    def __post_init__(self) -> None:
        if len({benchmark.name.strip().casefold() for benchmark in self.benchmarks}) < len(self.benchmarks):
            raise ValueError("two benchmarks have the same name")
        columns = ["benchmark", "identified", "actionable", "report", "note", *self.criteria]
        if len(set(columns)) < len(columns):
            raise ValueError("a criterion repeats, or is named benchmark, identified, actionable, report or note")


class Protocol(Record, frozen=True):
    """The plan of a study that measures an auditor."""

    study: Slug
    title: Line
    auditor: Auditor
    key: Slug | None = None
    about: Text = ""
    sample: Sample = Sample()
    limits: Limits = Limits()
    retries: Retries = Retries()
    matching: Matching = field(default_factory=Matching)
    decision: Decision = Decision()
    parties: Parties = Parties()
    models: tuple[Model, ...] = ()
    repairs: Repairs = Repairs()
    graded: Graded | None = None

    def __post_init__(self) -> None:
        if (self.key is None) == (self.graded is None):
            raise ValueError("a protocol needs either `key`, the name of a frozen key, or a [graded] table")
        if self.auditor.isolation == "none" and self.limits != Limits():
            raise ValueError('[limits] are kept by the sandbox, so they cannot be used with isolation = "none"')
        if self.sequential:
            if not self.decision.stated:
                raise ValueError("a sequential stop needs a [decision] to stop on")
            if not self.auditor.command or self.auditor.takes_whole_packet or self.sample.repeats > 1:
                raise ValueError(f"a sequential stop needs a command with {ITEM}, and one repeat")

    @property
    def sequential(self) -> bool:
        return self.sample.stop == "sequential"

    @property
    def first_wait(self) -> float:
        """Seconds before the first retry. Each later wait is twice as long."""
        return (1 if self.auditor.is_remote else 0.1) if self.retries.wait is None else self.retries.wait
