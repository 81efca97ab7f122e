"""What the admitted entries add up to, and views of one study in it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar, cast

import msgspec

from ams.errors import BadInputError
from ams.records.entry import Entry
from ams.records.kinds import (
    AnyBody,
    Body,
    Freeze,
    Grade,
    Observe,
    Open,
    Output,
    Register,
    Repaired,
    Replay,
    Result,
    RuledBody,
    RunBody,
    Scored,
    Start,
)
from ams.tlog.encoding import FormatError

B = TypeVar("B", bound=Body)
R = TypeVar("R", bound=RunBody)


def of_kind(entries: Iterable[Entry[Body]], kind: type[B] | tuple[type[B], ...]) -> list[Entry[B]]:
    """Those entries whose body is of the kind, in their order."""
    return [cast(Entry[B], entry) for entry in entries if isinstance(entry.body, kind)]


class State(msgspec.Struct):
    """Identities go by fingerprint. The public's statements, which may be very many, are kept in brief only."""

    origin: str = ""
    publishers: list[tuple[int, str]] = []
    recovery: str = ""
    closed: bool = False
    roles: dict[str, set[str]] = {}
    revoked: dict[str, int] = {}
    entries: dict[str, Entry[AnyBody]] = {}
    keys: dict[str, list[str]] = {}
    studies: dict[str, list[str]] = {}
    users: dict[str, list[str]] = {}  # A key's entry -> the studies on it.
    standards: list[str] = []
    updated_corrections: set[str] = set()
    # Sealed archive -> the archive that must be revealed first (or itself), and -> the position of its reveal.
    sealed: dict[str, str] = {}
    revealed: dict[str, int] = {}
    sealed_by: dict[str, str] = {}  # Sealed archive -> the entry that commits to it.
    # Comment -> (author, words), and the comments since withdrawn or removed.
    comments: dict[str, tuple[str, str]] = {}
    words: set[str] = set()
    withdrawn: set[str] = set()
    removed: set[str] = set()
    # Identity -> target -> position of the co-signature, or minus that of its withdrawal.
    cosigned: dict[str, dict[str, int]] = {}

    @property
    def publisher(self) -> str:
        return self.publishers[-1][1]

    @property
    def opening(self) -> Entry[Open]:
        return cast(Entry[Open], next(iter(self.entries.values())))

    def get(self, identifier: str, kind: type[B]) -> Entry[B]:
        entry = self.entries.get(identifier)
        if entry is None or not isinstance(entry.body, kind):
            raise FormatError(f"it names {identifier[:12]}, which is no earlier {kind.__name__.lower()} entry")
        return cast(Entry[B], entry)

    def all(self, kind: type[B]) -> list[Entry[B]]:
        return of_kind(self.entries.values(), kind)

    def publisher_at(self, size: int) -> str:
        """The identity that signs the checkpoint of `size` entries."""
        return next((vkey for since, vkey in reversed(self.publishers) if since < size), self.publisher)

    def key_versions(self, name: str) -> list[Entry[Freeze]]:
        """The key as frozen, then its errata."""
        if name not in self.keys:
            raise BadInputError(name, "no key is frozen under this name", _choose(self.keys, "ams key freeze"))
        return [self.get(identifier, Freeze) for identifier in self.keys[name]]

    def studies_on(self, key: str) -> list["Study"]:
        frozen = self.key_versions(key)[0].id
        return [self.study(name) for name in self.users.get(frozen, ())]

    def study(self, name: str) -> "Study":
        if name not in self.studies:
            raise BadInputError(name, "no study has this name", _choose(self.studies, "ams register"))
        return Study(self, name, [self.entries[identifier] for identifier in self.studies[name]])


def _choose(names: Iterable[str], command: str) -> str:
    known = ", ".join(list(names)[-20:])
    return f"Choose from {known}, or use `{command}`." if known else f"Start with `{command}`."


@dataclass(frozen=True)
class Study:
    """One study's entries, in the ledger's order."""

    state: State
    name: str
    entries: list[Entry[AnyBody]]

    def all(self, kind: type[B]) -> list[Entry[B]]:
        return of_kind(self.entries, kind)

    @cached_property
    def rules(self) -> list[Entry[Register]]:
        """The registration, then its amendments."""
        return self.all(Register)

    @property
    def rule(self) -> Entry[Register]:
        return self.rules[-1]

    @property
    def runs(self) -> list[Entry[Start]]:
        return self.all(Start)

    @property
    def keys(self) -> list[Entry[Freeze]]:
        key = self.rule.body.key
        return self.state.key_versions(self.state.get(key, Freeze).body.name) if key else []

    @property
    def revealed(self) -> bool:
        """Whether the key, or the sealed document, is public."""
        return (self.keys[-1].body.sealed if self.keys else self.rule.body.document) in self.state.revealed

    @property
    def results(self) -> list[Entry[Body]]:
        return of_kind(self.entries, (Scored, Observe, Grade, Result))

    @property
    def sealed(self) -> list[str]:
        """Every sealed archive that the study rests on."""
        own = [entry.body.sealed for entry in self.entries if isinstance(entry.body, Output | Replay | Repaired)]
        documents = [rule.body.document for rule in self.rules if rule.body.form == "sealed"]
        return [*(key.body.sealed for key in self.keys), *documents, *own]

    def of_run(self, run: Entry[Start], kind: type[R]) -> list[Entry[R]]:
        return [entry for entry in self.all(kind) if entry.body.run == run.id]

    def output(self, run: Entry[Start]) -> Entry[Output] | None:
        return next(iter(self.of_run(run, Output)), None)

    def score(self, run: Entry[Start], rule: str | None = None) -> Entry[Scored] | None:
        """The latest score of a run: under its own plan, unless another is named, and after any correction."""
        scores = [entry for entry in self.of_run(run, Scored) if entry.body.rule == (rule or run.body.rule)]
        return scores[-1] if scores else None

    def rules_for(self, run: Entry[Start]) -> list[Entry[Register]]:
        """A run is scored under its own plan and under each later amendment."""
        return [rule for rule in self.rules if rule.id == run.body.rule or rule.index > run.index]

    @property
    def first_run(self) -> Entry[Start] | None:
        """The run that finished first, or else the one that started first. No later run takes its place."""
        outputs = self.all(Output)
        return self.state.get(outputs[0].body.run, Start) if outputs else next(iter(self.runs), None)

    @property
    def headline(self) -> Entry[Scored] | None:
        """The result as registered: the first score of the first run, under the plan that it began with."""
        run = self.first_run
        return (
            next((each for each in self.of_run(run, Scored) if each.body.rule == run.body.rule), None) if run else None
        )

    def key_at(self, run: Entry[Start]) -> Entry[Freeze]:
        """The version of the key that stood when a run began."""
        return [key for key in self.keys if key.index < run.index][-1]

    @property
    def first_result(self) -> Entry[Body] | None:
        return self.headline or next(iter(self.results), None)

    @property
    def unscored(self) -> list[Entry[Start]]:
        """Runs that finished, and have no score under their own plan."""
        return [run for run in self.runs if self.output(run) and not self.score(run)]

    @property
    def outstanding(self) -> list[Entry[Start]]:
        """Runs that started and have no result."""
        return [run for run in self.runs if not self.score(run) and not self.of_run(run, Observe)]

    def beginning(self, result: Entry[Body]) -> Entry[RuledBody]:
        """The entry with which the work behind a result began."""
        if isinstance(result.body, RunBody):
            return self.state.get(result.body.run, Start)
        return self.state.get(result.id, RuledBody)
