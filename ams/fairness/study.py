"""The fairness study. Every part is registered before any of them runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import msgspec
import tomli_w

from ams.errors import BadInputError
from ams.fairness.exhibits import rounded
from ams.fairness.parts import control, five_roms, held_out, sweep
from ams.records.predictions import Exhibit, Observation, Predictions, Verdict
from ams.registry.recording.predictions import record_observations, register_predictions, start_observing
from ams.registry.recording.registry import Registry
from ams.registry.storing.home import file_hash
from ams.scoring.predictions import judge

PARTS = {"five-roms": five_roms, "boundary": sweep, "held-out": held_out, "control": control}


@dataclass(frozen=True)
class PartResult:
    predictions: Predictions
    verdicts: tuple[Verdict, ...]
    exhibit: Exhibit


def document(predictions: Predictions) -> bytes:
    """The same TOML file that a user would write."""
    return tomli_w.dumps(msgspec.to_builtins(predictions, builtin_types=(Decimal,))).encode()


def run_study(
    registry: Registry | None,
    *,
    parts: Sequence[str] = tuple(PARTS),
    unstamped: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[PartResult]:
    """Each part is a prediction study of that name. With no registry, nothing is recorded."""
    if unknown := [name for name in parts if name not in PARTS]:
        raise BadInputError(unknown[0], "the study has no such part", f"Choose from {', '.join(PARTS)}.")
    promised: dict[str, Predictions] = {name: PARTS[name].predictions() for name in parts}
    if registry:
        _preregister(registry, promised)
    results: list[PartResult] = []
    for name, predictions in promised.items():
        progress(len(results), len(promised))
        if registry and not registry.state.study(name).outstanding:
            start_observing(registry, name, unstamped=unstamped)
        values, exhibit = PARTS[name].observe()
        observations = tuple(Observation(key, rounded(value, 6)) for key, value in values.items())
        if registry:
            record_observations(registry, name, observations, exhibit)
        results.append(PartResult(predictions, judge(predictions, observations), exhibit))
    return results


def _preregister(registry: Registry, promised: dict[str, Predictions]) -> None:
    """A part that an interrupted run registered, and did not observe, is taken up where it stopped."""
    documents = {name: document(predictions) for name, predictions in promised.items()}
    earlier = {name: registry.state.study(name) for name in promised if name in registry.state.studies}
    for name, study in earlier.items():
        if study.results or study.rule.body.document != file_hash(documents[name]):
            remedy = "Choose other parts with --part, or run it again with --no-record."
            raise BadInputError(name, "this registry already has a study of that name", remedy)
    for name in promised:
        if name not in earlier:
            register_predictions(registry, documents[name], f"{name}.toml")
