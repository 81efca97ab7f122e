import sys
from pathlib import Path

reply = Path(sys.argv[1]).read_text().strip()
print(int(reply.lower() == "iron"))
