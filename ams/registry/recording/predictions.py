"""Record a prediction study: its predictions, then the start of observing, then what was observed."""

from collections.abc import Sequence

import msgspec

from ams.errors import BadInputError
from ams.formats.toml import parse_toml
from ams.records.entry import Entry
from ams.records.kinds import Observe, Register, Start
from ams.records.predictions import Exhibit, Observation, Predictions
from ams.registry.recording.registry import Registry
from ams.registry.recording.stamping import clear_to_begin, future_round, stamp_rule, witness_result
from ams.registry.storing.home import file_hash
from ams.scoring.predictions import METHOD, judge


def register_predictions(registry: Registry, document: bytes, file_name: str) -> Entry[Register]:
    predictions = parse_toml(document, Predictions, file_name)
    digest, named = file_hash(document), future_round(registry)
    body = Register(predictions.study, predictions.title, "predictions", digest, file_name, round=named)
    entry = registry.record(body, [document])
    stamp_rule(registry)
    return entry


def registered_predictions(registry: Registry, study: str) -> Predictions:
    rule = registry.state.study(study).rule
    if rule.body.form != "predictions":
        raise BadInputError(study, "it registers no predictions", "Register a file with [[predictions]] tables.")
    return registry.ledger.predictions(rule)


def start_observing(registry: Registry, study: str, *, unstamped: bool = False) -> Entry[Start]:
    registered_predictions(registry, study)
    rule = registry.state.study(study).rule
    beacon = clear_to_begin(registry, rule, unstamped=unstamped, needs_beacon=False)
    return registry.record(Start(study, rule.id, beacon, "observation"))


def record_observations(
    registry: Registry,
    study: str,
    observations: Sequence[Observation],
    exhibit: Exhibit | None = None,
    *,
    unstamped: bool = False,
) -> Entry[Observe]:
    """Ends the observing that `start_observing` began; if none did, it is begun here."""
    predictions, so_far = registered_predictions(registry, study), registry.state.study(study)
    earlier = [each for entry in so_far.all(Observe) for each in entry.body.observations]
    known = {prediction.id for prediction in predictions.predictions}
    judge(predictions, [*(each for each in earlier if each.id in known), *observations])  # Refuses a second try.
    begun = [run for run in so_far.outstanding if run.body.rule == so_far.rule.id]
    run = begun[-1] if begun else start_observing(registry, study, unstamped=unstamped)
    files = [msgspec.json.encode(exhibit)] if exhibit else []
    shown = file_hash(files[0]) if files else None
    body = Observe(study, run.id, tuple(observations), METHOD, judge(predictions, observations), shown)
    entry = registry.record(body, files)
    witness_result(registry)
    return entry
