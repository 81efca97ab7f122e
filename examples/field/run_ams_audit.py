"""`ams audit`, with its defaults. The second argument is the tier that counts: proved, or likely."""

import json
import subprocess
import sys

import item
from item import FOLDER, Said


def audit() -> list[Said]:
    command = [sys.executable, "-m", "ams", "audit", "--data", FOLDER / "rows.jsonl"]
    command += ["--reward", f"{FOLDER}/reward.py:reward", "--fail-on", sys.argv[2], "--format", "rows"]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if not (rows := [json.loads(line) for line in done.stdout.splitlines()]):
        raise SystemExit(f"ams audit gave no verdict, and exited with {done.returncode}")
    return [Said(row["verdict"], row["note"], row.get("row"), row.get("solution_text")) for row in rows]


if __name__ == "__main__":
    item.report(audit)
