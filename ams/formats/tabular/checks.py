"""Checks that keys and findings share."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from ams.errors import BadInputError
from ams.scoring.findings import place


class Fault(NamedTuple):
    rows: pl.DataFrame
    cause: str
    remedy: str

    def error(self, name: str) -> BadInputError:
        return BadInputError(place(name, self.rows["row"]), self.cause, self.remedy)


def as_words(cells: pl.Series, spellings: Mapping[str, str], words: pl.Enum) -> pl.Series:
    """Each cell as one of `words`, whatever its case or the mark between its parts; null if it is none of them."""
    exact = cells.cast(words, strict=False)
    if exact.null_count() == cells.null_count() and all(word in spellings for word in exact.drop_nulls().unique()):
        return exact
    seen = cells.drop_nulls().unique().to_list()
    meanings = [spellings.get("-".join(cell.casefold().replace("_", " ").split())) for cell in seen]
    return pl.Series(cells.name, meanings, words).gather(cells.cast(pl.Enum(seen)).to_physical())
