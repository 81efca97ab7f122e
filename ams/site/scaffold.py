"""The files with which a new registry gets its site and its workflows."""

import json
from importlib.resources import files

_STARTERS = {
    "mkdocs.yml": "mkdocs.yml",
    "docs/index.md": "index.md",
    ".github/install_ams.py": "install_ams.py",
    ".github/workflows/check.yml": "check.yml",
    ".github/workflows/daily.yml": "daily.yml",
    ".github/workflows/pages.yml": "pages.yml",
}


def scaffold(origin: str) -> dict[str, bytes]:
    starters = files("ams.site") / "starters"
    made = {path: (starters / name).read_bytes() for path, name in _STARTERS.items()}
    return made | {"mkdocs.yml": f"site_name: {json.dumps(origin)}\n".encode() + made["mkdocs.yml"]}
