"""Make a new registry."""

import json
import re
from collections.abc import Mapping
from functools import partial
from importlib.resources import files
from pathlib import Path

import tomli_w

from ams.errors import BadInputError
from ams.formats.disk import write_file
from ams.records.kinds import Open
from ams.records.state import State
from ams.registry.recording.registry import Publisher
from ams.registry.storing import home, vcs
from ams.registry.storing.batch import Batch
from ams.registry.storing.gate import Gate
from ams.registry.storing.identities import Keyring
from ams.registry.storing.journal import git_folder
from ams.registry.storing.ledger import Ledger
from ams.registry.storing.reading import root_within
from ams.registry.storing.signed import SignedCopy
from ams.registry.storing.source import CHECKPOINT
from ams.tlog.merkle import Tree

_ORIGIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9._~:/-]{0,199}")
_BUILT = ("/site/", "/docs/generated/")


def create_registry(
    root: Path,
    origin: str,
    *,
    offline: bool = False,
    notice: str = "",
    tool: str = "",
    scaffold: Mapping[str, bytes] | None = None,
    identity: str | None = None,
    keyring: Keyring | None = None,
) -> Publisher:
    """`scaffold` is further files to start with. A file that is there already is left alone."""
    if (
        not _ORIGIN.fullmatch(origin)
        or "://" in origin
        or origin.startswith(("ams-entry/", "ams-rotate/", "cosignature/"))
    ):
        remedy = "Use an address that you control, without its scheme, such as example.org/audits."
        raise BadInputError(origin, "it cannot be an origin", remedy)
    if (root / "ledger" / CHECKPOINT).exists() or any(path.is_file() for path in root.glob("ledger/**/*")):
        raise BadInputError(root, "it holds a ledger already", "Choose another folder.")
    if root.is_file():
        raise BadInputError(root, "it is a file", "Name a folder.")
    home.require_outside(root)
    keyring = keyring or Keyring()
    author = keyring.get(identity)

    (root / "ledger").mkdir(parents=True, exist_ok=True)
    if not git_folder(root):
        vcs.Repository(root).create()
    template = (files("ams.registry") / "starters").joinpath
    settings = (
        tomli_w.dumps({"title": origin, "tool": tool or _installed_from()}).encode() + template("ams.toml").read_bytes()
    )
    starters = {"ams.toml": settings, "protocol.example.toml": template("protocol.toml").read_bytes()}
    fresh = {name: data for name, data in {**starters, **(scaffold or {})}.items() if not (root / name).exists()}
    vcs.add_lines(root / ".gitignore", _BUILT)
    for name, data in fresh.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        write_file(root / name, data)

    with Publisher(root, identity=identity, keyring=keyring) as registry, registry.journal.locked():
        tree = Tree()
        ledger = Ledger(registry.source, State(origin), b"", partial(root_within, tree))
        batch = Batch(ledger, tree, author, Gate(ledger, registry.settings))
        copy = SignedCopy(batch.add(Open(offline, notice)).id).made()
        registry.journal.note_uncommitted([*fresh, ".gitignore"])
        with copy.journal.locked():
            registry.write(batch, copy)
    return registry


def _installed_from() -> str:
    """The pinned git URL of this very ams, if pip recorded one (PEP 610) that a workflow could install."""
    from importlib.metadata import distribution

    record = json.loads(distribution("ams").read_text("direct_url.json") or "{}")
    url, commit = record.get("url", ""), record.get("vcs_info", {}).get("commit_id")
    return f"git+{url}@{commit}" if commit and url.startswith("https://") and "@" not in url else ""
