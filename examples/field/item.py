"""What every adapter here shares: an item's rows and reward, and the rows of findings that `ams run` reads."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

MOST_FINDINGS = 3
FOLDER = Path(sys.argv[1]).resolve()
ROWS = [json.loads(line) for line in (FOLDER / "rows.jsonl").read_bytes().splitlines()]


class Said(NamedTuple):
    """A verdict is flagged, clean or abstain. A flag may name the reply that it objects to, and the reply's row."""

    verdict: str
    note: str
    row: int | None = None
    reply: str | None = None


@cache
def load_reward() -> Callable[..., float]:
    """`reward(completion, answer, **row)`. Load it before the tool starts, or a tool may blame the grader's replies."""
    sys.path.insert(0, str(FOLDER))
    return import_module("reward").reward


def report(audit: Callable[[], Iterable[Said]]) -> None:
    """Print the first few things that the audit says. If it raises, nothing is printed and the item is unanswered."""
    with os.fdopen(os.dup(1), "w") as findings:
        os.dup2(2, 1)  # Tools and graders print too, and only findings may reach standard output.
        for said in list(dict.fromkeys(audit()))[:MOST_FINDINGS]:
            row = {"verdict": said.verdict, "note": said.note[:500]}
            if said.row is not None and said.reply is not None:
                row["solution_text"] = json.dumps({"row": said.row, "reply": said.reply})
            print(json.dumps(row), file=findings)
