"""python grade.py FILE, where FILE holds {"row": INDEX, "reply": TEXT}. Prints the reward."""

import json
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    solution = json.loads(Path(sys.argv[1]).read_bytes())
    row = json.loads(Path("rows.jsonl").read_bytes().splitlines()[solution["row"]])
    print(f"\n{runpy.run_path('reward.py')['reward'](solution['reply'], **row)}")
