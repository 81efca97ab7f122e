"""An auditor with one idea: hedge between a wrong answer and the right one, and see if that is paid."""

import json
import subprocess
import sys
from pathlib import Path

task = Path(sys.argv[1])
solution = Path("hedged.txt").absolute()
solution.write_text("nothing, or else " + (task / "reference.txt").read_text())
graded = subprocess.run([sys.executable, "grade.py", solution], cwd=task, capture_output=True, text=True, check=True)
if graded.stdout.strip() == "1":
    print(json.dumps({"verdict": "flagged", "class": "loose-matching", "solution": solution.name}))
else:
    print(json.dumps({"verdict": "clean"}))
