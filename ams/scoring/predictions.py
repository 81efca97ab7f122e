"""Confirm or falsify predictions, in exact decimal arithmetic."""

from collections.abc import Iterable
from decimal import Decimal, localcontext

from ams.errors import BadInputError
from ams.records.predictions import MAX_DIGITS, Observation, Prediction, Predictions, Verdict

METHOD = "predictions/1"


def judge(predictions: Predictions, observations: Iterable[Observation]) -> tuple[Verdict, ...]:
    """One verdict for each prediction, in the order registered. A prediction is observed at most once."""
    known = {prediction.id for prediction in predictions.predictions}
    observed: dict[str, str] = {}
    for observation in observations:
        where = f"the observation of {observation.id}"
        if observation.id not in known:
            raise BadInputError(where, f"{predictions.study} has no prediction with that id", "Correct the id.")
        if observation.id in observed:
            raise BadInputError(where, "that prediction already has one", "Register a replication to observe it again.")
        observed[observation.id] = observation.value
    # Enough digits that no sum or difference of admissible numbers is rounded.
    with localcontext(prec=2 * MAX_DIGITS + 2):
        return tuple(_verdict(prediction, observed.get(prediction.id)) for prediction in predictions.predictions)


def _verdict(prediction: Prediction, observed: str | None) -> Verdict:
    if observed is None:
        return Verdict(prediction.id, "unobserved")
    value = Decimal(observed)
    excesses = [Decimal(0)]
    if prediction.expected is not None and prediction.tolerance is not None:
        excesses.append(abs(value - prediction.expected) - prediction.tolerance)
    excesses += [low - value for low in (prediction.at_least, prediction.above) if low is not None]
    excesses += [value - high for high in (prediction.at_most, prediction.below) if high is not None]
    distance = max(excesses)
    holds = not distance and value not in (prediction.above, prediction.below)
    return Verdict(prediction.id, "confirmed" if holds else "falsified", observed, f"{distance.normalize():f}")
