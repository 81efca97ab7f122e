"""A study's runs, with the replays and repairs that their signers attest."""

from typing import NamedTuple

from ams.records import kinds as k
from ams.records.entry import Entry
from ams.records.scores import Rate
from ams.registry.verifying.effort import effort_lines
from ams.scoring.display import counted
from ams.scoring.standings.conformance import replay_summary
from ams.site.rates.measurement import Measurement
from ams.site.rates.plots import Plot, Row


class Execution(NamedTuple):
    """`plot` is None where its counts no longer stand."""

    entry: Entry[k.Replay] | Entry[k.Repaired]
    title: str
    said: str
    plot: Plot | None


class RunView(NamedTuple):
    number: int
    start: Entry[k.Start]
    subject: str
    blindness: str
    output: Entry[k.Output] | None
    effort: list[tuple[str, str]]
    executions: list[Execution]


def runs_of(of: Measurement) -> list[RunView]:
    study, report, runs = of.study, of.view.report, []
    for number, run in enumerate(study.runs, 1):
        auditor, outdated = report.protocols[run.body.rule].auditor, study.keys[-1].index
        executions = [_replay(each, stands=each.index > outdated) for each in study.of_run(run, k.Replay)]
        executions += map(_repairs, study.of_run(run, k.Repaired))
        subject, blindness = f"{auditor.name} {auditor.version}", report.blindness[run.id].phrase
        runs.append(RunView(number, run, subject, blindness, study.output(run), effort_lines(study, run), executions))
    return runs


def _attested(title: str, counts: dict[str, k.KOfN]) -> Plot:
    return Plot(title, "Count", [Row(label, Rate(part, whole, whole)) for label, (part, whole) in counts.items()])


def _replay(entry: Entry[k.Replay], *, stands: bool) -> Execution:
    body = entry.body
    said = [replay_summary(body), "It ran with no sandbox." * (not body.sandboxed)]
    if body.key_faults:
        said.append(f"{counted(body.key_faults, 'proved hole')} lay in items that the key called clean.")
    if not stands:
        said.append("It used the key's labels as they were before an erratum, so its counts of holes no longer stand.")
    counts = {"Claimed solutions that held": (body.proved, body.claimed)}
    counts |= {f"Holes proved, {mode}": pair for mode, pair in body.holes_proved.items()}
    return Execution(entry, "Replay", " ".join(filter(None, said)), _attested("Replay", counts) if stands else None)


def _repairs(entry: Entry[k.Repaired]) -> Execution:
    body = entry.body
    said = [
        counted(body.fixes, "fix", "fixes")
        + f", of which {body.unmeasured:,} could not be measured" * bool(body.unmeasured)
        + ".",
        "They were handed in later, and are not part of the run's output." * (not body.from_run),
        body.locking or "The harness was not locked.",
    ]
    counts = {"Wrong solutions stopped": body.wrong_stopped, "Right solutions rejected": body.right_rejected}
    return Execution(entry, "Repairs", " ".join(filter(None, said)), _attested("Repairs", counts))
