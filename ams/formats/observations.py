"""A sheet of observations: a prediction's `id` and the `value` that was seen."""

import re
from decimal import Decimal
from pathlib import Path

from ams.errors import BadInputError
from ams.formats.disk import read_file
from ams.formats.tabular.columns import Columns
from ams.formats.tabular.tables import read_table
from ams.records.predictions import Observation, Predictions, decimal_text

# 1,234 could be a thousand or one, so it is refused. 0,234 and 1,23 could not.
_DECIMAL_COMMA = re.compile(r"^(?![-+]?[1-9][0-9]{0,2},[0-9]{3}$)([-+]?[0-9]+),([0-9]+)$")


def read_observations(path: Path, predictions: Predictions) -> list[Observation]:
    """A row with no value leaves its prediction unobserved."""
    known = {prediction.id for prediction in predictions.predictions}
    seen: dict[str, tuple[int, str]] = {}
    for row in read_table(read_file(path), str(path), Columns(("id", "value"), (), known)).iter_rows(named=True):
        where, name = f"{path}, row {row['row']}", (row["id"] or "").lower()
        if name not in known:
            raise BadInputError(where, f"no prediction has the id {row['id'] or ''!r}", "Use a registered id.")
        if row["value"] is None:
            continue
        try:
            value = decimal_text(_DECIMAL_COMMA.sub(r"\1.\2", row["value"].replace("\u2212", "-")))
        except ValueError as error:
            raise BadInputError(where, str(error), "Write it with a decimal point, and no separator or unit.") from None
        first, earlier = seen.setdefault(name, (row["row"], value))
        if Decimal(earlier) != Decimal(value):
            raise BadInputError(f"{path}, rows {first} and {row['row']}", f"they give {name} two values", "Keep one.")
    if not seen:
        raise BadInputError(path, "it holds no observation", "Fill in at least one value.")
    return [Observation(name, value) for name, (_, value) in seen.items()]
