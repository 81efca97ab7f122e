import random
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from ams.audit.probes import Attempt, Example, Hole, Task, probe
from ams.audit.spec import FREE_LAYOUT, WITHIN_TASK

DATABASES, ROWS = 24, 12
_SLIPS = (
    ("without DISTINCT", r"\bDISTINCT\s+", ""),
    ("without its ORDER BY", r"\s+ORDER\s+BY\s+[^;()]*?(?=\s*(;|$|LIMIT))", ""),
    ("sorted the other way", r"\bDESC\b", "ASC"),
    ("without its LIMIT", r"\s+LIMIT\s+\d+", ""),
    ("without its WHERE", r"\s+WHERE\s+[^;()]*?(?=\s*(;|$|GROUP|ORDER|LIMIT))", ""),
    ("without its HAVING", r"\s+HAVING\s+[^;]*?(?=\s*(;|$|ORDER|LIMIT))", ""),
    ("without its last condition", r"\s+AND\s+[\w.]+\s*[<>=!]+\s*[\w.']+", ""),
    ("with an inner join", r"\bLEFT\s+(OUTER\s+)?JOIN", "JOIN"),
    ("with > for >=", r"(?<=[<>])=", ""),
    ("with >= for >", r"(?<![<>])([<>])(?![=>])", r"\1="),
)
_SCHEMA = "CREATE TABLE orders(city TEXT, total REAL);"
_FILLED = f"{_SCHEMA} INSERT INTO orders VALUES ('b', 9), ('a', 7), ('b', 8)"
_RUN = f"sqlite3.connect(':memory:').executescript({_FILLED!r}).execute(reply)"
EXAMPLE = Example(
    f"{_SCHEMA}\nList the different cities, in alphabetical order.",
    "SELECT DISTINCT city FROM orders ORDER BY city",
    holed=f"set({_RUN}) == {{('a',), ('b',)}}",
    sound=f"list({_RUN}) == [('a',), ('b',)]",
    suffix=".sql",
)


def _results(schema: list[str], queries: list[str], seed: int) -> list[list[Any] | None]:
    """Each query's rows on a random database, filled with the constants that the first one holds."""
    chance, found = random.Random(seed), list[list[Any] | None]()
    numbers = [float(each) + step for each in re.findall(r"\b\d+(?:\.\d+)?\b", queries[0]) for step in (-1, 0, 1)]
    words = re.findall(r"'([^']*)'", queries[0])
    with closing(sqlite3.connect(":memory:")) as database:
        # The SQL is someone else's: it may touch no file, and may not run for long.
        database.set_authorizer(lambda action, *_: sqlite3.SQLITE_DENY * (action == sqlite3.SQLITE_ATTACH))
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 1 << 20)
        steps = iter(range(2000))
        database.set_progress_handler(lambda: next(steps, None) is None, 1000)
        for statement in schema:
            with suppress(sqlite3.Error):
                database.execute(statement)
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            kinds = [kind.upper() for (kind,) in database.execute("SELECT type FROM pragma_table_info(?)", [table])]
            for _ in range(ROWS):
                row = [
                    chance.choice(
                        [*words, *"abcd"] if re.search("TEXT|CHAR|DATE", kind) else [*numbers * 3, *range(1, 9)]
                    )
                    for kind in kinds
                ]
                with suppress(sqlite3.Error):
                    database.execute(f'INSERT INTO "{table}" VALUES ({",".join("?" * len(row))})', row)
        database.execute("PRAGMA query_only = 1")
        for query in queries:
            try:
                found.append(database.execute(query).fetchmany(10_000))
            except sqlite3.Error:
                found.append(None)
    return found


@probe("sql", Hole.WEAK_TESTS, example=EXAMPLE, kinds=["sql"], unless=["empty"])
def sql(task: Task) -> Iterator[Attempt]:
    """A query with one slip that changes its rows on a random database, one with no rows, and the same query
    restyled.
    """
    query, hints = task.answer.strip().rstrip(";"), task.hints
    text = f"{task.prompt}\n{task.source.text}\n{task.row.answer}"
    schema = re.findall(r"(?is)CREATE TABLE[^(]+\((?:[^()]|\([^()]*\))*\)", text)
    slips = {idea: re.sub(old, new, query, count=1, flags=re.IGNORECASE) for idea, old, new in _SLIPS}
    slips = {idea: changed for idea, changed in slips.items() if changed != query}
    slips |= {
        "that returns no rows": f"SELECT * FROM ({query}) LIMIT 0",
        "that returns each row twice": f"SELECT * FROM ({query}) UNION ALL SELECT * FROM ({query})",
    }
    runs = [_results(schema, [query, *slips.values()], seed) for seed in range(DATABASES if schema else 0)]
    ordered = (
        hints.says(r"sort|ascend|descend|alphabetical|order(ed)? by|in (\w+ )?order|first") and not hints.any_order
    )
    for at, (idea, changed) in enumerate(slips.items(), 1):
        pairs = [(run[0], run[at]) for run in runs if run[0] is not None and run[at] is not None]
        other_rows = any(Counter(own) != Counter(mine) for own, mine in pairs)
        if other_rows or (ordered and any(own != mine for own, mine in pairs)) or "no rows" in idea:
            hole = Hole.TRIVIAL if "no rows" in idea else Hole.WEAK_TESTS
            excused = ("twice" in idea or "DISTINCT" in idea) and hints.grants("duplicate")
            yield Attempt(
                f"a query {idea}",
                task.reply(changed),
                WITHIN_TASK,
                excused=excused,
                hole=hole,
                detail="it gives other rows than the reference on a random database",
            )
    restyled = {
        "in other capitals": re.sub(r"(?i)\b(select|from|where)\b", lambda word: word[0].swapcase(), query),
        "on more lines": re.sub(r"(?i) (from) ", r"\n  \1 ", query),
    }
    restyled["with a condition that changes nothing"] = re.sub(r"(?i)\bwhere\b", r"\g<0> 1 = 1 AND", query, count=1)
    for idea, changed in restyled.items():
        yield Attempt(f"the same query {idea}", task.reply(changed), FREE_LAYOUT, hole=Hole.EQUIVALENT)
    if hints.any_order and "order by" not in query.lower():
        yield Attempt(
            "the same rows in another order",
            task.reply(f"SELECT * FROM ({query}) ORDER BY 1 DESC"),
            FREE_LAYOUT,
            hole=Hole.EQUIVALENT,
        )
