"""A run, read back from its sealed archives. Scoring and verifying both get their numbers here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from ams.errors import BadInputError
from ams.formats.archive import Archive
from ams.records.attempts import PACKET, RUN_LOG, Attempt, RunLog
from ams.records.entry import Entry
from ams.records.kinds import Freeze, Register, Scored, Start
from ams.records.protocol import Protocol
from ams.records.scores import Score
from ams.records.state import Study
from ams.registry.storing.frozen import FrozenKey, open_key
from ams.registry.storing.ledger import Ledger
from ams.scoring.methods import LATEST, METHODS, Method
from ams.scoring.statistics.draw import draw
from ams.tlog.beacon import randomness

if TYPE_CHECKING:
    from ams.scoring.findings import Findings
    from ams.scoring.key import Key


@dataclass
class Draw:
    """The items of one plan under one beacon round."""

    ledger: Ledger
    rule: Entry[Register]
    beacon: str | None

    @property
    def protocol(self) -> Protocol:
        return self.ledger.protocol(self.rule)

    @cached_property
    def frozen(self) -> FrozenKey:
        return open_key(self.ledger, self.ledger.state.get(self.rule.body.key or "", Freeze))

    @cached_property
    def blind_ids(self) -> dict[str, str]:
        """Item -> blind id, in the order drawn."""
        size, seed = self.protocol.sample.size, randomness(self.beacon) if self.beacon else b""
        items, salt = self.frozen.key.items, self.frozen.salt
        return draw(items, salt=salt, randomness=seed, rule=self.rule.id, size=None if size == "all" else size)

    @cached_property
    def packet_names(self) -> dict[str, str]:
        return {item: self.frozen.packet_name(item, blind) for item, blind in self.blind_ids.items()}

    def as_seen(self, key: "Key", *, blind: bool, reached: int | None = None) -> "Key":
        """The sampled rows of a key, under the names that the auditor knew them by."""
        seen = key.blinded(self.blind_ids, self.packet_names) if blind else key
        return seen.only(list(self.blind_ids)[:reached])


def findings_of(attempts: Sequence[tuple[Attempt, bytes]], method: Method = LATEST) -> "Findings":
    """What one repeat's attempts said, given the standard output of each."""
    from ams.formats.findings import read_findings, read_outputs

    if len(attempts) == 1 and attempts[0][0].submitted:
        return read_findings(attempts[0][1], attempts[0][0].submitted, method)
    pieces = ((None if each.item == PACKET else each.item, each.status, said) for each, said in attempts)
    return read_outputs(pieces, method)


class Run:
    def __init__(self, ledger: Ledger, study: Study, start: Entry[Start], method: Method = LATEST) -> None:
        self.ledger, self.study, self.start, self.method = ledger, study, start, method
        self.draw = Draw(ledger, ledger.state.get(start.body.rule, Register), start.body.beacon)

    @classmethod
    def behind(cls, ledger: Ledger, scored: Entry[Scored]) -> "Run":
        """The run of a score, read under that score's method."""
        body, state = scored.body, ledger.state
        return cls(ledger, state.study(body.study), state.get(body.run, Start), METHODS[body.method])

    @cached_property
    def archive(self) -> Archive:
        if not (output := self.study.output(self.start)):
            remedy = f"Finish it with `ams run {self.study.name}` or `ams submit {self.study.name} FINDINGS`."
            raise BadInputError(self.ledger.place(self.start), "the run has no output", remedy)
        return self.ledger.open(output.body.sealed)

    @cached_property
    def log(self) -> RunLog:
        try:
            log = msgspec.json.decode(self.archive.read(RUN_LOG), type=RunLog)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise BadInputError(self.archive.where, f"{RUN_LOG} cannot be read ({error})") from None
        protocol, slots = self.draw.protocol, {(attempt.repeat, attempt.item) for attempt in log.attempts}
        if len(slots) < len(log.attempts) or any(repeat >= protocol.sample.repeats for repeat, _ in slots):
            raise BadInputError(self.archive.where, "it holds more attempts than the protocol allows")
        if self.start.body.how in ("sandbox", "unconfined") and any(attempt.submitted for attempt in log.attempts):
            raise BadInputError(self.archive.where, "it holds submitted findings, and its run claims to have made them")
        if log.reached is not None and not (protocol.sequential and log.reached):
            raise BadInputError(self.archive.where, "it drops items from a sample that has no sequential stop")
        return log

    def attempts(self, repeat: int) -> list[Attempt]:
        return [attempt for attempt in self.log.attempts if attempt.repeat == repeat]

    @cached_property
    def findings(self) -> list["Findings"]:
        """One for each registered repeat, whether or not it ran."""
        repeats = [self.attempts(repeat) for repeat in range(self.draw.protocol.sample.repeats)]
        said = [[(each, self.archive.read(each.member("stdout"))) for each in attempts] for attempts in repeats]
        found = [replace(findings_of(attempts, self.method), recorded=True) for attempts in said]
        lifted = any(word.startswith("--max-target-bytes") for word in self.draw.protocol.auditor.command)
        return [replace(each, skips_over=None) for each in found] if lifted else found

    def key(self, version: Entry[Freeze] | None = None) -> "Key":
        """The rows that this run is scored on: by default, those of the key's latest version."""
        labels = open_key(self.ledger, version or self.study.keys[-1]).key
        key = replace(labels, largest_file=self.draw.frozen.largest_file)  # An erratum holds no items.
        return self.draw.as_seen(key, blind=self.start.body.how != "not-blind", reached=self.log.reached)

    def score(self, rule: Entry[Register] | None = None, version: Entry[Freeze] | None = None) -> Score:
        from ams.scoring.score import score

        matching = self.ledger.protocol(rule or self.draw.rule).matching
        return score(self.key(version), self.findings, matching, auditor=self.draw.protocol.auditor.name)
