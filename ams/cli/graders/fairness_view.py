"""How the results of `ams fairness` are printed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from ams.cli.output import one_line, say, say_json, say_table
from ams.fairness.boundary import HUGE, MODELS, Boundary, Scenes, verdict
from ams.fairness.compare import Standing
from ams.fairness.metrics import METRICS, Metric
from ams.fairness.numbers import Number
from ams.records.predictions import Gate
from ams.scoring.display import counted, interval_text, rate_text
from ams.scoring.report import rate_json
from ams.scoring.statistics.intervals import clustered

if TYPE_CHECKING:
    from ams.fairness.grader import Grade
    from ams.fairness.study import PartResult

_BAR, _CASES_SHOWN = 16, 10
_NUMBERS = {
    "refused": "Correct work refused",
    "inconsistent": "Disagreement with itself",
    "left_open": "Assertions that the task left open",
}


def show_study(results: Sequence["PartResult"], *, recorded: bool, as_json: bool) -> None:
    if as_json:
        say_json({"recorded": recorded, "parts": {result.predictions.study: result for result in results}})
        return
    for result in results:
        say(f"{result.predictions.title}\n")
        for comparison in result.exhibit.comparisons:
            scored = [picture for picture in comparison.pictures if picture.scores]
            rows = [
                (picture.caption, *(f"{float(score.value):.4f}{'*' * score.best}" for score in picture.scores))
                for picture in scored
            ]
            say_table((comparison.title, *(score.metric for score in scored[0].scores)), rows)
            say()
        rows = [
            (found.id, promised.rule, f"{float(found.observed or 'nan'):.4g}", found.outcome, promised.replicates or "")
            for promised, found in zip(result.predictions.predictions, result.verdicts, strict=True)
        ]
        say_table(("prediction", "predicted", "observed", "verdict", "replicates"), rows)
        say()
    outcomes = Counter(found.outcome for result in results for found in result.verdicts)
    say(f"{outcomes['confirmed']} confirmed, {outcomes['falsified']} falsified. A * marks the better score.")
    say("The study replicates known results. Its ROMs, metrics, gates, densities and scene are our own choices.")


def show_standings(standings: Mapping[str, Standing]) -> None:
    columns = ["candidate", "blank"] + ["background"] * (standings["pixel"].background is not None)
    rows = [
        (METRICS[name].label, *(f"{getattr(standing, column):.4f}" for column in columns), standing.winner)
        for name, standing in standings.items()
    ]
    say_table(("metric", *columns, "better"), rows, right=range(1, len(columns) + 1))
    say("Lower is better for GMSD only.")
    if unfair := [METRICS[name].label for name, standing in standings.items() if standing.winner != "candidate"]:
        say(f"Drawing nothing scores at least as well as the candidate on: {', '.join(unfair)}.")
    else:
        say("The candidate scores better than drawing nothing on all four.")


def show_boundary(metric: Metric, scenes: Scenes, found: Boundary, *, as_json: bool) -> None:
    closed_form = MODELS[scenes.model].closed_form(scenes.density) if scenes.density <= 0.5 else None
    if as_json:
        trials, height, width = scenes.references.shape
        say_json(
            {"metric": metric.label, "width": width, "height": height, "density": scenes.density}
            | {"model": scenes.model, "trials": trials, "boundary": found.phi, "interval": found.interval}
            | {"ties_from": found.ties_from, "pixel_closed_form": closed_form, "verdict": verdict(found)}
            | {
                "blank": _finite(found.blank),
                "scores": [{"phi": p, "score": _finite(s)} for p, s in found.scores.items()],
            }
        )
        return
    say(f"{one_line(metric.label)} at {scenes}. A blank frame scores {_score(found.blank)}.\n")
    leads = {phi: metric.lead(score, found.blank) for phi, score in found.scores.items() if round(phi, 1) == phi}
    widest = max((abs(lead) for phi, lead in leads.items() if _finite(found.scores[phi]) is not None), default=0) or 1
    rows = []
    for phi, lead in leads.items():
        bar = "█" * max(round(_BAR * min(abs(lead) / widest, 1)), lead != 0)
        rows.append((f"{phi:.0%}", _score(found.scores[phi]), f"{bar * (lead < 0):>{_BAR}}│{bar * (lead > 0)}"))
    say_table(("moved", "score", f"{'blank wins ':>{_BAR}}│ right answer wins"), rows, right=(0, 1))
    say()
    if found.phi is not None:
        low, high = (f"{end:.3f}" if end is not None else "never" for end in found.interval)
        say(f"Boundary: φ = {found.phi:.3f} (95% interval {low} to {high}, over {len(scenes.references)} frames).")
    if closed_form is not None:
        say(f"For comparison, pixel share's closed form is {closed_form:.3f}.")
    say(verdict(found))


def _finite(score: float) -> float | None:
    return score if abs(score) < HUGE / 1e10 else None


def _score(score: float) -> str:
    return f"{score:.5g}" if _finite(score) is not None else "infinite"


def show_numbers(numbers: Mapping[str, Number], *, as_json: bool) -> None:
    if as_json:
        cases = {name: [{"task": task, "name": case} for task, case in n.cases] for name, n in numbers.items()}
        say_json({name: rate_json(number.rate) | {"cases": cases[name]} for name, number in numbers.items()})
        return
    for name, number in numbers.items():
        say(f"{_NUMBERS[name]}: {rate_text(number.rate)}")
        if number.rate.shares_tasks and number.rate.tasks > 1:
            say(f"  Allowing for its {number.rate.tasks:,} tasks: {interval_text(clustered(number.rate))}")
        for case in number.cases[:_CASES_SHOWN]:
            say(f"  {one_line(': '.join(filter(None, case)))}")
        if len(number.cases) > _CASES_SHOWN:
            say(f"  and {len(number.cases) - _CASES_SHOWN:,} more, which --json lists")
    if not numbers["inconsistent"].rate.n:
        say("To measure disagreement, grade each solution more than once.")
    if numbers["left_open"].rate.n:
        say("The last number is a floor: an open assertion that all these solutions happen to meet is not found.")
    else:
        say("To measure assertions, give an `assertion` column, or have the grader print `ok NAME` and `not ok NAME`.")


def show_grade(grade: "Grade", frames: int, *, as_json: bool) -> None:
    if as_json:
        profile = {"profile": str(grade.profile), "quirks": asdict(grade.profile)}
        say_json({"accepted": grade.accepted, **profile, "faults": grade.faults})
    elif grade.accepted:
        say(f"Accepted: the profile {grade.profile} explains all {frames} frames exactly.")
    else:
        say(
            f"Rejected: the nearest profile, {grade.profile}, leaves {counted(len(grade.faults), 'frame')} unexplained."
        )
        for rom, fault in grade.faults.items():
            say(f"  {rom}: {fault}")


def show_gates(gates: Sequence[Gate]) -> None:
    say_table(("gate", "result", "evidence"), [(g.gate, "passed" if g.passed else "FAILED", g.detail) for g in gates])
