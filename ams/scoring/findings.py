"""What an auditor said in one run, whatever form it came in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from ams.errors import BadInputError
from ams.scoring.methods import LATEST, Method
from ams.scoring.paths import segments

# Of several things said about one item, the last in this list is its status.
STATUSES = ("missing", "silent", "clean", "flagged", "abstained", "timeout", "error")
STATUS = pl.Enum(STATUSES)
SCHEMA = pl.Schema(
    {
        "row": pl.UInt32(),
        "name": pl.String(),  # an item's id, or a path
        "is_path": pl.Boolean(),
        "status": STATUS,
        "rule": pl.String(),  # a class or the auditor's rule id
        "aliases": pl.String(),  # SARIF's other names for the rule, one a line
        "line": pl.Int64(),
        "end_line": pl.Int64(),
        "solution": pl.String(),
        "solution_text": pl.String(),
    }
)


@dataclass(frozen=True, eq=False)
class Findings:
    """`frame` follows SCHEMA. Items that it does not mention have the status `others`.

    `strict` is for a sheet, where an unknown item is the user's mistake; in a program's output it is the auditor's.
    """

    name: str
    frame: pl.DataFrame
    others: str = "silent"
    strict: bool = False
    suppressed: int = 0
    recorded: bool = False  # In a ledger already, and so to be scored even under a matching that maps none of it.
    method: Method = LATEST  # The one that it was read under, and is judged under.
    skips_over: int | None = None  # Its tool passes over files of more bytes than this, and says nothing.

    def solutions(self) -> Iterator[tuple[str, str, str, str]]:
        """(item, class, solution, solution_text) of each flag that offers one, as the auditor wrote them, or ""."""
        offers = pl.col("solution").is_not_null() | pl.col("solution_text").is_not_null()
        flags = self.frame.filter(offers, pl.col("status") == "flagged")
        return flags.select(pl.col("name", "rule", "solution", "solution_text").fill_null("")).iter_rows()

    def check_items(self, known_ids: Iterable[str]) -> None:
        """Refuse a sheet that names an item by anything but a known id, or a path through one."""
        if self.strict:
            known = {name.casefold() for name in known_ids}
            self.refuse_unknown([name for name in self.frame["name"].unique() if not ids_in(name) & known])

    def refuse_unknown(self, names: list[str]) -> None:
        if names:
            rows = self.frame.filter(pl.col("name").is_in(names))
            raise BadInputError(
                place(self.name, rows["row"]),
                f"the item {shown(rows['name'][0])} is unknown",
                "Use the ids of the key, or of the packet in a blind study.",
            )


def contradictions(rows: pl.DataFrame) -> pl.DataFrame:
    """Rows that give an item two verdicts, for one class or for the whole of it."""
    if not may_repeat(rows["name"]):
        return rows.clear()
    differ = pl.col("status").to_physical().min() != pl.col("status").to_physical().max()
    mixed = rows.filter(differ.over("name"))
    whole = pl.col("rule").is_null().any().over("name")
    return mixed.filter(whole | differ.over("name", pl.col("rule").str.to_lowercase()))


def refuse_contradictions(rows: pl.DataFrame, name: str) -> None:
    if (clash := contradictions(rows)).height:
        clash = clash.filter(pl.col("name") == clash["name"][0]).sort("row")
        verdicts = " and ".join(clash["status"].unique(maintain_order=True))
        cause = f"the item {shown(clash['name'][0])} is both {verdicts}"
        raise BadInputError(place(name, clash["row"]), cause, "Keep one verdict.")


def may_repeat(cells: pl.Series) -> bool:
    """False only if all cells differ. Counting hashes is several times as fast as counting text."""
    return cells.hash().n_unique() < cells.len()


def ids_in(name: str) -> set[str]:
    """Every id, case-folded, that a name might stand for: itself, a folder on its path, or its file's stem."""
    parts = segments(name.casefold())
    return {name.casefold(), *parts, *(part.partition(".")[0] for part in parts[-1:])}


def place(name: str, rows: pl.Series) -> str:
    """For example "key.csv, rows 2, 3 and 9"."""
    first = [str(row) for row in rows.unique().sort().head(5)]
    if (more := rows.n_unique() - len(first)) > 0:
        first.append(f"{more:,} more")
    return f"{name}, row {first[0]}" if len(first) == 1 else f"{name}, rows {', '.join(first[:-1])} and {first[-1]}"


def shown(value: object) -> str:
    text = str(value or "")
    return repr(text if len(text) <= 80 else text[:80] + "...")
