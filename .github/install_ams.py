"""Install ams from the `tool` that ams.toml names, in the current folder. With --check, only say what that is.

A bare package name is refused, since a stranger could own that name on a package index. So is a branch or a tag,
which can be moved.
"""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

PINNED = (
    r"git\+https://[^\s#]+@[0-9a-f]{40}",
    r"https://[^\s#]+\.whl#sha256=[0-9a-f]{64}",
    r"\./[\w.+/-]*",
)
REFUSAL = """\
::error file=ams.toml::`tool` in ams.toml is {given}. It must pin one version of ams, in one of these forms:
  tool = "git+https://HOST/OWNER/REPOSITORY@COMMIT"    with all 40 digits of the commit
  tool = "https://HOST/PATH/NAME.whl#sha256=HASH"
  tool = "./PATH/NAME.whl"                             a wheel that is committed to this repository"""

tool = str(tomllib.loads(Path("ams.toml").read_text("utf-8-sig")).get("tool", ""))
if not any(re.fullmatch(form, tool) for form in PINNED):
    sys.exit(REFUSAL.format(given=repr(tool) if tool else "empty"))
print(f"ams comes from {tool}", flush=True)
if "--check" not in sys.argv:
    sys.exit(subprocess.call([sys.executable, "-m", "pip", "install", "--", tool]))
