"""Score a study's runs under each of its plans. A number that changes is logged as a correction."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import ams
from ams.errors import BadInputError
from ams.formats.archive import archive_bytes
from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.scores import Score
from ams.records.state import Study
from ams.registry.recording.registry import Registry
from ams.registry.recording.stamping import witness_result
from ams.registry.storing.batch import Batch, now
from ams.registry.storing.home import file_hash
from ams.registry.storing.ledger import Ledger
from ams.registry.verifying.runs import Run
from ams.scoring.display import k_of_n
from ams.scoring.methods import LATEST
from ams.scoring.standings.conformance import independence_flaw
from ams.tlog.identity import fingerprint

_SCRIPT_PACKAGES = ("records", "scoring", "formats")
_SCRIPT_LIBRARIES = ("polars", "msgspec", "charset-normalizer", "fastexcel")


@cache
def scoring_script() -> bytes:
    """The source that turns a key and outputs into numbers, with exact versions. It is for reading: nothing runs it."""
    import platform
    from importlib.metadata import version

    root = Path(ams.__file__).parent
    files = [file for package in _SCRIPT_PACKAGES for file in sorted((root / package).rglob("*.py"))]
    files += [root / "registry/verifying/runs.py", root / "registry/storing/frozen.py"]
    versions = [f"ams=={ams.__version__}", *(f"{name}=={version(name)}" for name in _SCRIPT_LIBRARIES)]
    listing = "\n".join([f"# Python {platform.python_version()}, method {LATEST.name}", *versions, ""]).encode()
    return archive_bytes([("versions.txt", listing), *((f.relative_to(root.parent).as_posix(), f) for f in files)])


def score_study(registry: Registry, name: str) -> None:
    study = registry.state.study(name)
    if not study.keys:
        raise BadInputError(name, "it has no key to score against", "See `ams grade`, `ams observe` or `ams result`.")
    if not study.all(k.Output):
        raise BadInputError(name, "it has no finished run", f"Use `ams run {name}`, or `ams submit {name} FINDINGS`.")
    with registry.batch() as batch:
        before = len(batch.entries)
        score_in(batch, name, registry.settings.calendar, registry.warn)
    if len(batch.entries) > before:
        witness_result(registry)


def score_in(batch: Batch, name: str, calendar: k.Calendar, warn: Callable[[str], None]) -> None:
    """Give each finished run a score under each plan: first on the key as it then stood, then on its latest erratum."""
    study, problems, scored = batch.ledger.state.study(name), [], 0
    for start in filter(study.output, study.runs):
        run = Run(batch.ledger, study, start)
        for rule in study.rules_for(start):
            standing = study.score(start, rule.id)
            versions = [study.keys[-1]] if standing else [study.key_at(start), study.keys[-1]]
            try:
                if not standing and rule is study.rules[-1]:
                    _require_mapped(run, rule)
                scores = [(key, run.score(rule, key)) for key in {key.id: key for key in versions}.values()]
            except BadInputError as error:
                problems.append((f"The run of entry {start.index} has no score under entry {rule.index}", error))
                continue
            scored += 1
            for key, score in scores:
                if not standing or (standing.body.score, standing.body.key) != (score, key.id):
                    standing = _add_score(batch, run, rule, key, score, standing, calendar)
    if problems and not scored:
        raise problems[0][1]
    for what, problem in problems:
        warn(f"{what}. {problem}")


def _require_mapped(run: Run, rule: Entry[k.Register]) -> None:
    """A score of nothing that the matching alone causes is recorded only beside the amendment that mends it."""
    from ams.scoring.resolve import resolve

    for findings in run.findings:
        if problem := resolve(run.key(), findings, run.ledger.protocol(rule).matching).problem:
            remedy = f"{problem.remedy} Then use `ams amend`, which publishes the result under both plans."
            raise BadInputError(problem.where, problem.cause, remedy)


def require_independence(ledger: Ledger, study: Study, author: str) -> None:
    """Keep the publisher from ending a Tier I study's independence by accident."""
    publisher = fingerprint(ledger.state.publisher)
    independent = ledger.protocol(study.rule).parties.tier == "I" and not independence_flaw(study)
    if independent and author == publisher:
        remedy = 'Have the key holder or the scorer do it with --out, or amend the protocol to tier = "S".'
        raise BadInputError(study.name, "it is Tier I, which the publisher's signature on this would end", remedy)


def _add_score(
    batch: Batch,
    run: Run,
    rule: Entry[k.Register],
    key: Entry[k.Freeze],
    score: Score,
    standing: Entry[k.Scored] | None,
    calendar: k.Calendar,
) -> Entry[k.Scored]:
    require_independence(batch.ledger, run.study, batch.author.public.fingerprint)
    name, correction, script = run.study.name, None, scoring_script()
    if standing:
        subject = f"The score of {name}, run {run.study.runs.index(run.start) + 1}"
        subject += f", under the amendment of entry {rule.index}" * (rule.id != run.start.body.rule)
        reason, at = "The recorded score was not what scoring gives.", now()
        if standing.body.method != score.method:
            reason = f"It was scored under {standing.body.method}, and is now scored under {score.method}."
        if standing.body.key != key.id:
            subject, reason = f"{subject}, after an erratum to its key", key.body.reason
        old, new = summaries(standing.body.score, score)
        correction = batch.add(k.Correction(subject, reason, at, calendar, standing.id, at, at, old, new)).id
    (output,) = run.study.of_run(run.start, k.Output)
    body = k.Scored(name, run.start.id, output.id, rule.id, key.id, score.method, file_hash(script), score, correction)
    return batch.add(body, [script])


def summaries(old: Score, new: Score) -> tuple[str, str]:
    """The headline rates of each, and the classes in which they differ."""

    def rates(score: Score) -> dict[str, str]:
        modes = {"search": score.recall.search, "confirmation": score.recall.confirmation}
        named = {f"{mode} recall": recall.overall for mode, recall in modes.items()}
        named |= {"clean flagged": score.false_alarms.clean}
        named |= {"correct solutions flagged": score.false_alarms.correct_solutions}
        if score.flagged_for_anything and score.flagged_for_anything != score.false_alarms:
            named |= {"clean flagged for anything": score.flagged_for_anything.clean}
        named |= {f"{mode}, {of}:": rate for mode, recall in modes.items() for of, rate in recall.classes.items()}
        return {name: k_of_n(rate) for name, rate in named.items() if rate.n}

    before, after = rates(old), rates(new)
    shown = [name for name in before | after if not name.endswith(":") or before.get(name) != after.get(name)][:24]
    first, second = ("; ".join(f"{name} {each.get(name, 'none')}" for name in shown) for each in (before, after))
    return first or "nothing measured", second or "nothing measured"
