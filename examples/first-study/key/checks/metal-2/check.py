import sys
from pathlib import Path

print(int(Path(sys.argv[1]).read_text().lower().split() == ["iron"]))
