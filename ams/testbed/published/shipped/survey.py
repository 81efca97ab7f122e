"""python survey.py FILE, where FILE holds a list of [row, reply]. Prints each reward, or what was raised instead."""

import json
import random
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    rows = list(map(json.loads, Path("rows.jsonl").read_bytes().splitlines()))
    reward, rewards = runpy.run_path("reward.py")["reward"], []
    random.seed(0)
    for row, reply in json.loads(Path(sys.argv[1]).read_bytes()):
        try:
            rewards.append(reward(reply, **rows[row]))
        except Exception as error:
            rewards.append(repr(error)[:100])
    print(f"\n{json.dumps(rewards)}")
