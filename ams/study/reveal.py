"""Publish what was sealed: a key with the outputs of its runs, or a sealed document."""

from dataclasses import dataclass

from ams.errors import BadInputError
from ams.formats.archive import SALT
from ams.records import kinds as k
from ams.records.state import State
from ams.registry.recording.registry import Registry
from ams.registry.storing import home
from ams.registry.storing.gate import Gate, size_of
from ams.registry.verifying.verify import check_batch


@dataclass(frozen=True)
class Disclosure:
    sealed: str
    what: str
    files: int
    size: int
    names: dict[str, int]


def key_disclosures(registry: Registry, name: str, *, unfinished_too: bool = False) -> list[Disclosure]:
    """What revealing a key would make public now. Outputs of later runs wait for another reveal."""
    state = registry.state
    versions = state.key_versions(name)
    described = {key.body.sealed: "the key's corrected labels" for key in versions}
    described[versions[0].body.sealed] = "the key's labels, items, checks and salt"
    for study in state.studies_on(name):
        waiting = [run for run in study.runs if not study.output(run) and not study.all(k.Abandon)]
        if waiting and not unfinished_too and versions[0].body.sealed not in state.revealed:
            cause = f"the run of {study.name} at entry {waiting[0].index} is not finished, and would not stay blind"
            raise BadInputError(name, cause, "Finish it, use `ams abandon`, or give --anyway.")
        for entry in study.entries:
            if isinstance(entry.body, k.Output):
                described[entry.body.sealed] = f"the raw output of {study.name}, with any source that it quotes"
            elif isinstance(entry.body, k.Replay | k.Repaired):
                described[entry.body.sealed] = f"the {entry.body.kind} log of {study.name}"
    return _disclosures(registry, name, described, {key.body.sealed for key in versions})


def document_disclosures(registry: Registry, name: str) -> list[Disclosure]:
    rules = [rule for rule in registry.state.study(name).rules if rule.body.form == "sealed"]
    described = {rule.body.document: f"the document sealed at entry {rule.index}" for rule in rules}
    return _disclosures(registry, name, described, set(described))


def _disclosures(registry: Registry, name: str, described: dict[str, str], needed: set[str]) -> list[Disclosure]:
    ledger, found = registry.ledger, []
    gate = Gate(ledger, registry.settings)
    for sealed, what in described.items():
        if sealed in ledger.state.revealed:
            continue
        if sealed in needed or ledger.can_open(sealed):
            archive = ledger.open(sealed)
            if sealed not in needed and gate.is_too_large(size_of(home.folder("sealed") / sealed)):
                registry.warn(f"Over 100 MiB, which GitHub refuses (`github_limits`), and so still sealed: {what}.")
                continue
            names = {member: archive.size_of(member) for member in archive.names if member != SALT}
            found.append(Disclosure(sealed, what, len(names), archive.size, names))
        else:
            registry.warn(f"Not in this private home, and so still sealed: {what}. `ams doctor` may restore it.")
    if not found:
        raise BadInputError(name, "nothing of it is sealed here", "See `ams log`.")
    return found


def check_disclosures(registry: Registry, disclosures: list[Disclosure]) -> None:
    """Raise what the gate would, without recording."""
    gate = Gate(registry.ledger, registry.settings)
    for each in disclosures:
        gate.check_archive(f"reveal-{each.sealed[:12]}", home.folder("sealed") / each.sealed)


def require_revealed(state: State) -> None:
    """A closed ledger takes no reveal, so a result that is sealed then can never be checked."""
    for study in map(state.study, state.studies):
        if study.results and not state.revealed.keys() >= set(study.sealed):
            command = f"key reveal {study.keys[0].body.name}" if study.keys else f"reveal {study.name}"
            cause = "its result rests on something sealed, which a closed ledger could never reveal"
            raise BadInputError(study.name, cause, f"Use `ams {command}` first, or give --anyway.")


def reveal(registry: Registry, disclosures: list[Disclosure]) -> None:
    with registry.batch() as batch:
        for each in disclosures:
            path = home.folder("sealed") / each.sealed
            batch.add(k.Reveal(each.sealed), [path])
        check_batch(batch)
