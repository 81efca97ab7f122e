"""Which of a user's column headings is which of ours."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ams.errors import BadInputError
from ams.scoring.findings import shown

MAX_COLUMNS = 1_000
MAX_TITLE_ROWS = 100


@lru_cache(maxsize=4096)
def _bare(heading: str) -> str:
    """Case, punctuation and a plural do not matter: "End line", "end_line" and "endLines" are one."""
    return re.sub(r"(?<=ss)es$|(?<!s)s$", "", re.sub(r"[\W_]", "", heading.casefold()))


@dataclass(frozen=True)
class Columns:
    """`words` tell a row of data from a title: they are what one of the required columns holds."""

    required: Sequence[str]
    optional: Sequence[str]
    words: Collection[str] = ()

    @property
    def names(self) -> list[str]:
        return [*self.required, *self.optional]

    def positions(self, headings: Sequence[str | None], where: str) -> dict[str, int]:
        """Where each of our columns is. Other columns are ignored."""
        if len(headings) > MAX_COLUMNS:
            raise BadInputError(
                where, f"it has more than {MAX_COLUMNS:,} columns, the limit", "Delete the unused ones."
            )
        ours = {_bare(name): name for name in self.names}
        found: dict[str, int] = {}
        for at, heading in enumerate(headings):
            if (name := ours.get(_bare(heading or ""))) and found.setdefault(name, at) != at:
                raise BadInputError(where, f"it has two `{name}` columns", "Delete or rename one.")
        return found

    def lacking(self, headings: Iterable[str | None]) -> list[str]:
        present = {_bare(heading) for heading in headings if heading and len(heading) < 100}
        return [name for name in self.required if _bare(name) not in present]

    def require_titles(self, above: Iterable[Sequence[str | None]], headings: Sequence[str | None], where: str) -> None:
        """Sorting a file along with its header leaves rows above it, which must not be dropped as titles."""
        words = set(map(_bare, self.words))
        places = [at for name, at in self.positions(headings, where).items() if name in self.required]
        for number, row in enumerate(above, 1):
            if any(_bare(row[at] or "") in words for at in places if at < len(row)):
                raise BadInputError(
                    f"{where}, row {number}", "it is a row of data above the header", "Move the header to the top."
                )

    def no_header(self, rows: Iterable[Sequence[str | None]], where: str) -> BadInputError:
        filled = [cells for row in rows if (cells := [cell for cell in row if cell and cell.strip()])]
        remedy = f"It needs a header with {', '.join(self.required)} after at most {MAX_TITLE_ROWS} title rows."
        if not filled:
            return BadInputError(where, "it is empty", remedy)
        nearest = min(filled, key=lambda row: (len(self.lacking(row)), len(row) == 1))
        lacks = " or ".join(f"`{name}`" for name in self.lacking(nearest))
        return BadInputError(where, f"it has no {lacks} column; the nearest row is {shown(', '.join(nearest))}", remedy)
